#!/bin/bash
# Configures and starts one service of the root that batch.sh made. It runs inside that root, beside the pool.
#
#   services.sh slurm|sge|arc|ldap
set -euo pipefail

host=$(hostname)
[ "$host" = ap1.example.org ] && [ -d /var/spool/condor2 ] || { echo "$0: not in the test pool" >&2 && exit 2; }

retry() {
    until "$@"; do
        ((SECONDS < 100)) || return 1
        sleep 0.3
    done
}

slurm() {
    cat >/etc/slurm/slurm.conf <<CONFIG
ClusterName=north
SlurmctldHost=ap1(127.0.0.1)
SlurmUser=root
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldLogFile=/var/log/slurm/slurmctld.log
SlurmdLogFile=/var/log/slurm/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoreFlags=job_comment
MinJobAge=3600
NodeName=ap1 NodeAddr=127.0.0.1 CPUs=16 RealMemory=65536
PartitionName=main Nodes=ap1 Default=YES
PartitionName=closed Nodes=ap1 State=DOWN
CONFIG
    sed -i 's/\.readfp(/.read_file(/' /usr/libexec/blahp/blah.py # this blahp is older than its Python
    echo CgroupPlugin=disabled >/etc/slurm/cgroup.conf
    install -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<CONFIG
DbdHost=localhost
SlurmUser=root
LogFile=/var/log/slurm/slurmdbd.log
StorageType=accounting_storage/mysql
StorageUser=root
CONFIG
    install -d -o munge -g munge /run/munge
    install -d -o mysql -g mysql /run/mysqld
    setpriv --reuid munge --regid munge --clear-groups munged
    setsid -f mariadbd --user=mysql --skip-networking --innodb-use-native-aio=0 --innodb-flush-log-at-trx-commit=0
    retry mariadb-admin ping
    LD_LIBRARY_PATH=/opt/mariadb-client/lib/mariadb MYSQL_UNIX_PORT=/run/mysqld/mysqld.sock slurmdbd
    retry sacctmgr show cluster
    slurmctld
    slurmd
    retry sh -c 'sinfo -h -p main -o %T | grep -x idle'
}

sge() {
    install -d -o sgeadmin -g sgeadmin /run/gridengine
    printf 'sge_rootpath=/var/lib/gridengine\nsge_cellname=default\n' >>/etc/blah.config
    export SGE_ROOT=/var/lib/gridengine SGE_CELL=default
    echo "$host" >$SGE_ROOT/default/common/act_qmaster
    sge_qmaster
    retry qconf -sh
    qconf -as "$host"
    qconf -sq | sed -E "s/^(qname +).*/\1main/; s/^(hostlist +).*/\1$host/; s/^(slots +).*/\116/
        s/^(load_thresholds +).*/\1NONE/; s/^(pe_list +).*/\1NONE/; s|^(shell +).*|\1/bin/sh|" >/tmp/main
    qconf -Aq /tmp/main
    qconf -ssconf | sed -E 's/^(schedule_interval +).*/\10:0:1/; s/^(schedd_job_info +).*/\1true/' >/tmp/scheduler
    qconf -Msconf /tmp/scheduler
    qconf -sconf | sed -E '1d; s/flush_time=[0-9:]+/flush_time=00:00:01/; s/^(load_report_time +).*/\10:0:2/' >/tmp/global
    qconf -Mconf /tmp/global
    sge_execd
}

arc() {
    # The package's certificates last some weeks, and the root is kept for longer.
    arcctl test-ca init --force
    arcctl test-ca hostcert --force
    arcctl test-ca usercert --install-user alice --force
    sed -i 's/nobody:nobody/bob:physics/' /etc/arc.conf.d/10-testCA-access.conf
    printf '[arex]\nwakeupperiod = 2\n' >/etc/arc.conf.d/20-quick.conf
    mkdir -p /var/spool/arc/jobstatus/{accepting,finished,processing,restarting}
    # Or it spends minutes of a core on making its own.
    openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe4096 -out /var/spool/arc/jobstatus/dhparam.pem
    /usr/share/arc/arc-arex-start
    /usr/share/arc/arc-arex-ws-start
    retry bash -c '</dev/tcp/127.0.0.1/443'
    runuser -u alice -- arcproxy
}

ldap() {
    slapadd <<ENTRIES
dn: cn=telescope,dc=example,dc=org
objectClass: posixGroup
cn: telescope
gidNumber: 70001
memberUid: alice
ENTRIES
    install -d -o nslcd -g nslcd /run/nslcd
    install -d /run/slapd
    slapd -h ldap://127.0.0.1/
    echo 'nss_disable_enumeration yes' >>/etc/nslcd.conf
    nslcd
    sed -i 's/^group:.*/& ldap/' /etc/nsswitch.conf
    retry getent group telescope
}

# With 127.0.0.1 alone, the C library takes it that there is no IPv4, and resolves no name.
ip address replace 127.0.0.2/8 dev lo
"$1"
