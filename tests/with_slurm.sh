#!/usr/bin/env bash
# Runs a command beside a real one-node SLURM: tests/with_slurm.sh COMMAND...
#
# Needs root on Debian or Ubuntu, and installs the packages if they are missing. The cluster has its
# own network, host name, /run and processes, so it meets no other and ends with the command.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
  if ! type slurmctld slurmd sbatch munged ip >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      slurmctld slurmd slurm-client munge iproute2
  fi
  exec unshare --net --uts --mount --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

hostname node
ip link set lo up
# Name look-ups fail on a host whose only address is the loopback's.
ip link add near type veth peer name far
ip address add 192.0.2.1/24 dev near
ip link set near up
ip link set far up

mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs -o mode=755 tmpfs /etc/slurm
mkdir -p /run/munge /run/slurm/{state,spool}
printf '127.0.0.1 localhost\n192.0.2.1 node\n' >/run/hosts
mount --bind /run/hosts /etc/hosts

cat >/etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=node
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600
NodeName=node CPUs=4 RealMemory=16000
PartitionName=main Nodes=node Default=YES State=UP
END

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
for _ in $(seq 60); do
  if [ "$(sinfo --noheader --format %T)" = idle ]; then
    "$@"
    exit
  fi
  sleep 1
done
cat /run/slurm/*.log >&2
exit 1
