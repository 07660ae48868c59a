#!/usr/bin/env bash
# Process 1 of the test cluster: the login node and controller. Prints its id on the host once every node is idle.
set -euo pipefail

here="$(cd "$(dirname "$0")" && pwd)"
# shellcheck source=test/cluster/support/site/root.sh
source "${here}/root.sh"

root="$1" nodes="$2" accounting="$3" newer_slurm="$4" older_bash="$5"
shift 5
export SLURM_CONF=/slurm/slurm.conf
read -r host_pid _ </proc/self/stat

# The second mount hides the plugins of the machine's own Slurm.
lay_over_usr() {
  local plugins
  plugins="lib/$(uname -m)-linux-gnu/slurm-wlm"
  mount -t overlay -o "lowerdir=${newer_slurm}:/usr" overlay "${root}/usr"
  bind "${newer_slurm}/${plugins}" "${root}/usr/${plugins}"
}

# A root of its own lets a test make /it-share or change /etc/hosts with no effect on the machine.
enter_root() {
  local gpu
  mount --bind "${root}" "${root}"
  mount --make-unbindable "${root}"
  share_system "${root}"
  [[ -z "${newer_slurm}" ]] || lay_over_usr
  [[ -z "${older_bash}" ]] || bind "${older_bash}" "${root}/usr/bin/bash"
  share "${root}" /dev/{null,zero,full,random,urandom,tty,fuse,fd,stdin,stdout,stderr} "$@"
  mount --make-private "${root}"
  mkdir -p "${root}"/{dev/pts,dev/shm,host,local,run,var/tmp,slurm/state,stand-ins}
  mount -t proc proc "${root}/proc"
  mount -t tmpfs tmpfs "${root}/dev/shm"
  mount --mkdir -t tmpfs -o size=16M tmpfs "${root}/scratch"
  mount -t devpts -o newinstance,ptmxmode=666 devpts "${root}/dev/pts"
  ln -s pts/ptmx "${root}/dev/ptmx"
  for gpu in {1..8}; do ln -s /dev/null "${root}/slurm/gpu${gpu}"; done
  # A link, as on a real machine: UCX skips an interface that is a plain folder.
  mkdir "${root}/slurm/sys-class/net"
  ln -s ../devices/eth0 "${root}/slurm/sys-class/net/eth0"
  bind "${root}/slurm/sys-class" "${root}/sys/class"
  bind "${root}/slurm/hosts" "${root}/etc/hosts"
  [[ ! -e "${root}/etc/resolv.conf" ]] || bind /dev/null "${root}/etc/resolv.conf"
  cd "${root}"
  pivot_root . host
  umount --lazy /host
  cd /
}

start_network() {
  hostname login
  ip -batch - <<END
link set lo up
link add eth0 type bridge
address add 10.77.0.254/24 dev eth0
link set eth0 up
END
  # There is no way out, and as a router this host says so at once.
  echo 1 >/proc/sys/net/ipv4/ip_forward
}

# Usage: await WHAT COMMAND...
await() {
  local what="$1" deadline=$((SECONDS + 180))
  shift
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      echo "Gave up waiting for ${what}." >&2
      tail -n 20 /slurm/*.log >&2
      exit 1
    fi
    sleep 0.05
  done
}

listens() { : <"/dev/tcp/127.0.0.1/$1"; }
all_idle() { [[ "$(sinfo --noheader --partition=main --format='%t %D')" == "idle ${nodes}" ]]; }

start_munge() {
  (umask 077 && head -c 128 /dev/urandom >/slurm/munge.key)
  munged --force --key-file=/slurm/munge.key --socket=/slurm/munge.socket --pid-file=/slurm/munge.pid \
    --log-file=/slurm/munge.log --seed-file=/slurm/munge.seed
}

start_accounting() {
  mkdir /slurm/database
  mariadbd --no-defaults --user="$(id -un)" --datadir=/slurm/database --socket=/slurm/database.socket --tmpdir=/var/tmp \
    --skip-grant-tables --bind-address=127.0.0.1 --innodb-log-file-size=16M --debug-no-sync >/slurm/database.log 2>&1 &
  await "the database" listens 3306
  chmod 600 /slurm/slurmdbd.conf
  # Debian 13's database client would insist on TLS, and slurmdbd would try again only after five seconds.
  MARIADB_TLS_DISABLE_PEER_VERIFICATION=1 slurmdbd
  await slurmdbd listens 6819
}

enter_root "$@"
start_network
start_munge
[[ "${accounting}" != true ]] || start_accounting
slurmctld
await slurmctld listens 6817
for ((node = 1; node <= nodes; node++)); do
  unshare --net --uts --mount bash "${here}/compute-node.sh" "${node}" &
done
await "the nodes" all_idle
echo "${host_pid}"
# Bash reaps the namespace's orphans while it waits for a child.
cat >/dev/null
