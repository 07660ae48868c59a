#!/usr/bin/env bash
# One host of the test cluster, with its own name, address, ports, /local and /dev/shm. Usage: compute-node.sh NUMBER
set -euo pipefail

name="node$1"
hostname "${name}"
ip -batch - <<END
link set lo up
link add eth0 type veth peer name ${name} netns 1
address add 10.77.0.$1/24 dev eth0
link set eth0 up
route add default via 10.77.0.254
END
nsenter --target 1 --net ip link set "${name}" master eth0 up
mkdir -p "/nodes/${name}"
mount --bind "/nodes/${name}" /local
# Ranks that find each other's shared memory take themselves for neighbours on one node.
mount -t tmpfs tmpfs /dev/shm
mount --mkdir -t tmpfs tmpfs /run/pyxis
echo "$$" >"/slurm/${name}.host"
exec slurmd -D -N "${name}" >/dev/null 2>&1
