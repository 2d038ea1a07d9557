#!/bin/bash
# A real HTCondor pool in a Debian root, with a second schedd as the remote queue. Needs root.
#
#   pool.sh build ROOT SUITE [KEYRING]    make the root (needs debootstrap and the network)
#   pool.sh start ROOT                    run the pool until this process is killed
#
# The pool has its own mount, PID, UTS and network namespaces and no bind mounts,
# so it reaches nothing outside ROOT, and it ends with its parent.
set -euo pipefail

usage() {
    echo "usage: $0 build ROOT SUITE [KEYRING] | start ROOT" >&2
    exit 2
}
[ $# -ge 2 ] || usage
root=$(realpath -m "$2") suite=${3:-} keyring=${4:-}
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

inside() {
    unshare --mount --pid --fork --kill-child --mount-proc="$root/proc" \
        chroot "$root" env -i PATH="$PATH" DEBIAN_FRONTEND=noninteractive "$@"
}

# Copies of HTCondor's tools that find their loader and libraries in the root, so they need no chroot.
tools_for_outside() {
    local tool loader libraries
    loader=$(inside realpath "$(inside patchelf --print-interpreter /usr/bin/condor_submit)")
    libraries=$root$(dirname "$loader"):$root/usr/lib
    mkdir "$root/opt/outside"
    for tool in condor_{submit,submit_dag,config_val,transform_ads,version}; do
        inside cp "/usr/bin/$tool" /opt/outside/
        inside patchelf --set-interpreter "$root$loader" --force-rpath --set-rpath "$libraries" "/opt/outside/$tool"
    done
}

build() {
    debootstrap --variant=minbase ${keyring:+--keyring="$keyring"} "$suite" "$root"
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" # packages start no daemons
    chmod +x "$root/usr/sbin/policy-rc.d"
    local install=(inside apt-get install -y --no-install-recommends
        condor minicondor python3 python3-yaml python3-structlog iproute2 procps)
    if [ "$suite" = testing ]; then
        # Its index expires in a week, and a mirror may be older. The signature is still checked.
        inside apt-get -o Acquire::Check-Valid-Until=false update
        "${install[@]}" patchelf
        tools_for_outside
    else
        inside apt-get update
        "${install[@]}" libglobus-rsl2 rpm groff-base bash-completion rsyslog systemd logrotate ansible-core python3-apt promtool
        inside sh -c 'mkdir /srv/debs && cd /srv/debs && apt-get download condor'
    fi
    inside apt-get clean

    inside groupadd physics
    inside groupadd render
    inside useradd -m -g physics alice
    inside useradd -m -g physics -G render bob
    inside useradd -m -g render --badname carol.jones

    printf '127.0.0.1 ap1.example.org ap1 localhost\n' >"$root/etc/hosts"
    cat >"$root/etc/condor/config.d/50-test-pool.conf" <<'CONFIG'
# Without these two, every job in a chroot is held with errno 22.
MOUNT_UNDER_SCRATCH =
MOUNT_PRIVATE_DEV_SHM = false

# Leave the machine's kernel alone.
BASE_CGROUP =
ENABLE_KERNEL_TUNING = false
DISCARD_SESSION_KEYRING_ON_STARTUP = false
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE

# The newest bindings cannot prove to this older schedd who they are.
SEC_DEFAULT_AUTHENTICATION_METHODS = FS, CLAIMTOBE

RUNBENCHMARKS = false
NUM_CPUS = 16
MEMORY = 65536
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
SCHEDD_INTERVAL = 5
SCHEDD_MIN_INTERVAL = 1
DAGMAN_USER_LOG_SCAN_INTERVAL = 1
CONDOR_JOB_POLL_INTERVAL = 2
GRIDMANAGER_CONTACT_SCHEDD_DELAY = 1
GRIDMANAGER_JOB_PROBE_INTERVAL = 2
C_GAHP_CONTACT_SCHEDD_DELAY = 1

SCHEDD2 = $(SCHEDD)
SCHEDD2_ARGS = -local-name schedd2
SCHEDD2.SCHEDD_NAME = remote@$(FULL_HOSTNAME)
SCHEDD2.SCHEDD_LOG = $(LOG)/SchedLog2
SCHEDD2.SPOOL = /var/spool/condor2
SCHEDD2.SCHEDD_ADDRESS_FILE = /var/spool/condor2/.schedd_address
SCHEDD2.SCHEDD_DAEMON_AD_FILE = /var/spool/condor2/.schedd_classad
DAEMON_LIST = $(DAEMON_LIST) SCHEDD2
DC_DAEMON_LIST = + SCHEDD2
CONFIG
}

start() {
    exec setpriv --pdeathsig KILL \
        unshare --mount --pid --net --uts --fork --kill-child --mount-proc="$root/proc" \
        chroot "$root" env -i PATH="$PATH" sh -ec '
            hostname ap1.example.org
            ip link set lo up
            install -d -o condor -g condor /run/condor /run/lock/condor /var/spool/condor2
            condor_master
            while :; do sleep 3600; done'
}

case $1 in
build | start) "$1" ;;
*) usage ;;
esac
