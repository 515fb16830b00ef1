#!/bin/sh
# In the guest: jobs.sh OSHRUN PROGRAM... makes a Soft-RoCE device and runs each program over both transports.
set -eu
oshrun=$1
shift

add_adapter() {
    ip address add "192.0.2.$(($1 + 1))/24" dev "dummy$1"
    ip link set "dummy$1" up
    rdma link add "rxe$1" type rxe netdev "dummy$1"
}
ip link set lo up
add_adapter 0

# Registering a heap pins it, and the guest has 2 GiB. The rest are limits of Soft-RoCE: without them, UCX 1.13
# never connects and libfabric cannot make its completion queue.
export SHMEM_SYMMETRIC_SIZE="${SHMEM_SYMMETRIC_SIZE:-32M}" FI_UNIVERSE_SIZE="${FI_UNIVERSE_SIZE:-4}"
export UCX_UD_VERBS_ETH_DGID_CHECK=n UCX_WARN_UNUSED_ENV_VARS=n

packets() { cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts; }

# Root is exempt from `ulimit -l`, unless it gives up this capability.
as_a_user="setpriv --bounding-set -ipc_lock --inh-caps -ipc_lock"

failed=0
job() {
    before=$(packets) status=0
    timeout -k 5 300 prlimit --memlock=unlimited $as_a_user "$oshrun" -np 3 --no-shm "$@" >/run/output 2>&1 || status=$?
    sent=$(($(packets) - before))
    # A job that sent no packet found some other way between its PEs.
    if [ "$status" = 0 ] && [ "$sent" -gt 0 ]; then
        echo "ok, $sent packets: $*"
    else
        echo "FAILED with status $status, $sent packets: $*"
        tail -n 40 /run/output
        failed=1
    fi
}

for program; do
    job -x SHMEM_DEBUG=1 "$program"
    # Left to choose, a job takes UCX, and not its TCP transport.
    grep 'network: UCX' /run/output | grep -qv tcp || { echo "FAILED to choose UCX without TCP" && failed=1; }
    job --spml ofi -x 'SHMEM_OFI_PROVIDER=verbs;ofi_rxm' "$program"
done

# Short of pinned memory, a job must end and say so. UCX 1.13 would try for ever.
for spml in ucx ofi; do
    timeout -k 5 60 "$oshrun" -np 2 --no-shm --spml "$spml" prlimit --memlock=65536 $as_a_user "$1" >/run/output 2>&1 || true
    if grep -q 'ulimit -l' /run/output; then
        echo "ok, a low ulimit -l is named: --spml $spml"
    else
        echo "FAILED to name a low ulimit -l: --spml $spml"
        failed=1
    fi
    tail -n 5 /run/output
done

# On a host with two adapters, each quiet and fence ends with a read. Those of Soft-RoCE do not reach each other here.
ip link add dummy1 type dummy
add_adapter 1
job -x UCX_NET_DEVICES=rxe0:1 "$1"
job --spml ofi -x FI_VERBS_IFACE=dummy0 "$1"
[ "$failed" = 0 ] && echo "every job passed"
