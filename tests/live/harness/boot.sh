#!/bin/sh
# Becomes a test host's init. Runs as PID 1 of new namespaces, so none of these mounts shows on the controller.
set -eu
lower=$1 folder=$2 name=$3
root=$folder/root

mount -t overlay overlay -o "lowerdir=$lower,upperdir=$folder/upper,workdir=$folder/work,volatile" "$root"
# Docker and Podman cannot put their overlays on top of another.
for path in home var/lib/docker var/lib/containerd var/lib/containers; do
    mkdir -p "$root/$path" "$folder/disk/$path"
    mount --bind "$folder/disk/$path" "$root/$path"
done

cd "$root"
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
mkdir dev/pts dev/shm dev/net dev/.proc dev/.sys
for device in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0 net/tun:10:200 fuse:10:229; do
    numbers=${device#*:}
    mknod -m 666 "dev/${device%%:*}" c "${numbers%:*}" "${numbers#*:}"
done
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
ln -s pts/ptmx dev/ptmx

# The kernel's settings are the controller's, so only those of the host's own network can be written.
mount -t proc proc proc
mount -t proc proc dev/.proc # a rootless container may mount /proc only if one mount of it is uncovered
mount --bind -o ro proc/sys proc/sys
mount --bind dev/.proc/sys/net proc/sys/net
mount -t sysfs -o ro sysfs sys
mount -t sysfs -o ro sysfs dev/.sys
mount -t cgroup2 cgroup2 sys/fs/cgroup

echo "$name" >dev/.proc/sys/kernel/hostname
pivot_root . mnt
umount --lazy /mnt
mount --make-rshared /
exec env -i container=nemoclaw-lab setpriv --bounding-set -sys_module,-sys_time /sbin/init
