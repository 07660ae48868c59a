#!/usr/bin/env bash
# The container that the stand-in for Pyxis starts for each task, in a mount namespace of its own. Its root is a folder
# of /local/enroot, which holds the image. This machine's programs, read-only, play the image's. Beside them are only
# the requested mounts, so a path that was not mounted is missing as it would be on a real cluster.
# Unpacking takes STAND_IN_UNPACK_SECONDS. container-exit.sh removes the root.
#
# It follows the source of Pyxis 0.24 and Enroot 4.1, and test-cluster.test.ts holds it to these rules:
# - The root is read-only without --container-writable or ENROOT_ROOTFS_WRITABLE, except for /tmp.
# - The user is an ordinary one, or root with --container-remap-root. $HOME is a folder of the root, unless mounted.
# - A task starts in /workspace with the image's PATH. It has no LANG, LANGUAGE or LC_ALL unless --container-env names them.
# - A step's root is unpacked once on each node. --container-name keeps it for later steps and jobs.
# Enroot's hooks, which bring in GPUs and network devices, and images' entry points are not played.
set -euo pipefail

here="${0%/*}"

fail() {
  echo "slurmstepd: error: pyxis: $1" >&2
  exit 1
}

step="${SLURM_JOB_ID}.${SLURM_STEP_ID}"
image='' name="${step}" workdir=/workspace kept=, mounts=()
writable="${ENROOT_ROOTFS_WRITABLE:-}" remap_root="${ENROOT_REMAP_ROOT:-}" mount_home="${ENROOT_MOUNT_HOME:-}"
while (($# > 0)); do
  option="$1"
  shift
  case "${option}" in
    --container-image=*) image="${option#*=}" ;;
    --container-name=*) name="${option#*=}" ;;
    --container-workdir=*) workdir="${option#*=}" ;;
    --container-env=*) kept+="${option#*=}," ;;
    --container-mounts=*) IFS=, read -ra more <<<"${option#*=}" && mounts+=("${more[@]}") ;;
    --container-writable) writable=y ;;
    --container-readonly) writable=n ;;
    --container-remap-root) remap_root=y ;;
    --no-container-remap-root) remap_root=n ;;
    --container-mount-home) mount_home=y ;;
    --no-container-mount-home) mount_home=n ;;
    --) break ;;
  esac
done
root="/local/enroot/pyxis_${name}" state="/run/pyxis/${name}"

is_on() { [[ "${1,,}" =~ ^(y|yes|true|1)$ ]]; }

unpack() {
  [[ -n "${image}" ]] || fail "a container with name \"pyxis_${name}\" does not exist, and --container-image is not set"
  if [[ "${image}" != [./]* ]]; then
    "${here}/bin/enroot" import --output "${state}/image.sqsh" "docker://${image#docker://}" ||
      fail "failed to import docker image: ${image}"
    image="${state}/image.sqsh"
  fi
  unsquashfs -quiet -no-progress -processors 1 -dest "${root}" "${image}" || fail "failed to open image ${image}"
  [[ -z "${STAND_IN_UNPACK_SECONDS:-}" ]] || sleep "${STAND_IN_UNPACK_SECONDS}"
}

# Usage: plan_mount SOURCE TARGET [ro]
plan_mount() {
  local source="${1//\\/\\134}" target="${root}${2//\\/\\134}"
  echo "${source// /\\040} ${target// /\\040} none rbind,X-mount.mkdir${3:+,ro}"
}

# For a file. `mount` makes those for folders.
make_mount_point() {
  local file="${root}$1"
  [[ "$1" != /tmp/* ]] || file="${state}$1"
  mkdir -p "${file%/*}" && : >>"${file}"
}

plan_mounts() {
  local path entry source target flags
  local -a programs
  IFS=: read -ra programs <<<"${STAND_IN_PROGRAMS:?}"
  plan_mount "${state}/tmp" /tmp
  ! is_on "${mount_home}" || plan_mount "${HOME}" "${HOME}"
  for path in /dev /proc /sys /stand-ins; do plan_mount "${path}" "${path}"; done
  for path in /usr /etc "${programs[@]}"; do plan_mount "${path}" "${path}" ro; done
  plan_mount "${state}/passwd" /etc/passwd ro
  for entry in "${mounts[@]}"; do
    IFS=: read -r source target flags <<<"${entry}"
    target="${target:-${source}}"
    [[ -e "${source}" ]] || fail "failed to mount ${source}: No such file or directory"
    # The machine's own folders are never changed to make room for a mount.
    [[ -e "${target}" || ! "${target}" =~ ^/(usr|etc|dev|sys|bin|lib)/ ]] || continue
    [[ -d "${source}" ]] || make_mount_point "${target}"
    [[ "+${flags}+" == *+ro+* ]] || flags=''
    plan_mount "${source}" "${target}" "${flags}"
  done
}

# The first task on a node decides what is mounted. A step that joins a running container has no say.
start_or_join() {
  local first_step='' first_task=''
  [[ ! -f "${state}/started" ]] || read -r first_step first_task <"${state}/started"
  [[ "${first_step}" != "${step}" && ! -d "/proc/${first_task:-none}" ]] || return 0
  [[ -d "${root}" ]] || unpack
  [[ -z "${first_step}" ]] || rm -rf "${state}/tmp"
  mkdir -p "${state}/tmp" "${root}${HOME}"
  printf '%s\n' "root:x:0:0::${HOME}:/bin/bash" "user:x:1000:1000::${HOME}:/bin/bash" >"${state}/passwd"
  plan_mounts >"${state}/fstab"
  echo "${step} $$" >"${state}/started"
}

# A variable that the image sets beats the host's, unless --container-env names it.
load_environment() {
  local variable
  for variable in LANG LANGUAGE LC_ALL; do [[ "${kept}" == *",${variable},"* ]] || unset "${variable}"; done
  [[ "${kept}" == *,PATH,* ]] || PATH="${STAND_IN_COMMANDS}:${here}/bin:${STAND_IN_PYTHON%/*}:/usr/sbin:/usr/bin"
  while IFS= read -r variable; do
    [[ "${kept}" == *",${variable%%=*},"* ]] || export "${variable?}"
  done <"${root}/.environment"
}

mkdir -p "${state}" /local/enroot
{
  flock 9
  [[ -f "${state}/tasks" ]] || echo "${SLURM_GTIDS}" >"${state}/tasks"
  start_or_join
} 9>"${state}/lock"
[[ ! -e "${root}/.foreign" ]] || fail "container start failed: /bin/sh: Exec format error"
mount --no-mtab --bind "${root}" "${root}"
mount --no-mtab --all --fstab "${state}/fstab" || fail "container start failed"
is_on "${writable}" || mount --no-mtab -o remount,bind,ro "${root}"
load_environment
is_on "${remap_root}" && user=0 || user=1000
exec /usr/bin/unshare --map-user="${user}" --map-group="${user}" --root "${root}" --wd "${workdir}" -- "$@"
