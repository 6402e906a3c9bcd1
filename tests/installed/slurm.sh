#!/usr/bin/env bash
# Runs the demo on a real one-node SLURM, and compares its estimates with a local run's.
#   tests/installed/slurm.sh VENV LOCAL_ESTIMATES [flags for crossward run]
# VENV has crossward[slurm]. Needs root, and Debian's slurm-wlm, munge and iproute2.
# The cluster lives in network and mount namespaces of its own, with only a loopback.
set -euo pipefail

if [ -z "${INSIDE:-}" ]; then
  if ! command -v slurmctld >/dev/null || ! unshare -n -m true 2>/dev/null; then
    echo "skipped: SLURM needs root, slurm-wlm and namespaces"
    exit 0
  fi
  INSIDE=1 exec unshare -n -m bash "$0" "$@"
fi

bin=$(realpath "$1")/bin
expected=$(realpath "$2")
shift 2
work=$(mktemp -d)
chmod 755 "$work"
trap 'kill $(jobs -p); wait; rm -rf "$work"' EXIT
cd "$work"
mkdir etc state spool run

ip link set lo up
ip address add 127.0.0.2/8 dev lo # without a second address, the resolver finds no IPv4
host=$(hostname -s)
cat >etc/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF
mount --bind etc /etc/slurm

head -c 1024 /dev/urandom >munge.key
chmod 400 munge.key
munged --foreground --force --key-file munge.key --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>munge.log &
sleep 1
slurmctld -D 2>slurmctld.log &
slurmd -D 2>slurmd.log &
for _ in $(seq 30); do
  [ "$(sinfo -h -o %t 2>/dev/null)" = idle ] && break
  sleep 1
done

cd run
PATH="$bin:$PATH" crossward run "$@" --profile slurm --cores 2 --retries 0 \
  --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 \
  --seconds-between-status-checks 2 --slurm-no-account >../run.log 2>&1 ||
  { tail -n 60 ../run.log ../slurm*.log; exit 1; }

jobs=$(squeue -h --states=COMPLETED | wc -l)
[ "$jobs" -gt 0 ]
cmp results/*/estimates.csv "$expected"
echo "$jobs SLURM jobs in $SECONDS s gave the estimates of the local run"
