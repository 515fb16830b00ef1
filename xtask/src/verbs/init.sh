#!/busybox sh
# The guest's first process: enters the host's files, runs the words in /job there, and switches off.
(
    set -e
    for module in /modules/*.ko; do /busybox insmod "$module"; done
    /busybox mkdir /host
    /busybox mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=262144 host /host
    /busybox mount -t proc proc /host/proc
    /busybox mount -t sysfs sysfs /host/sys
    /busybox mount -t devtmpfs devtmpfs /host/dev
    /busybox mkdir /host/dev/shm
    /busybox mount -t tmpfs tmpfs /host/dev/shm
    /busybox mount -t tmpfs tmpfs /host/run
    /busybox hostname guest
    export PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/run
    /busybox xargs -0 /busybox chroot /host /usr/bin/env </job
)
/busybox dmesg -n 1
/busybox poweroff -f
