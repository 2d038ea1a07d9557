#!/bin/bash
# Adds Slurm, Grid Engine, ARC and an LDAP directory to a copy of the pool's root. Needs root and the network.
# services.sh configures and starts them.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: $0 ROOT" >&2 && exit 2; }
root=$(realpath "$1")
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

packages="
    slurmctld slurmd slurm-client munge slurmdbd slurm-wlm-mysql-plugin mariadb-server
    gridengine-master gridengine-exec gridengine-client
    nordugrid-arc-arex nordugrid-arc-arcctl-service nordugrid-arc-client
    slapd nslcd libnss-ldapd"
install="apt-get install -y --no-install-recommends $(echo $packages)"
inside=(--mount --pid --uts --fork --kill-child --mount-proc="$root/proc"
    chroot "$root" env -i PATH="$PATH" DEBIAN_FRONTEND=noninteractive sh -ec)

unshare "${inside[@]}" "apt-get update; $install --download-only"
# Some of them note the host's name, or run a server for a moment, as they are installed.
unshare --net "${inside[@]}" "hostname ap1.example.org; ip link set lo up; $install; apt-get clean"
