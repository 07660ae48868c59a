#!/usr/bin/env bash
# The container that the stand-in for Pyxis starts. Its root holds this machine's programs in place of the image's,
# the requested mounts, and nothing else, so a path that was not mounted is missing as it would be on a real cluster.
set -euo pipefail

# shellcheck source=test/cluster/support/site/root.sh
source "${0%/*}/../support/site/root.sh"

fail() {
  echo "slurmstepd: error: pyxis: $1" >&2
  exit 1
}

image='' workdir=/ kept=, mounts=()
while (($# > 0)); do
  option="$1"
  shift
  case "${option}" in
    --container-image=*) image="${option#*=}" ;;
    --container-workdir=*) workdir="${option#*=}" ;;
    --container-env=*) kept+="${option#*=}," ;;
    --container-mounts=*) IFS=, read -ra more <<<"${option#*=}" && mounts+=("${more[@]}") ;;
    --) break ;;
  esac
done

# A variable that the image sets beats the host's, unless --container-env names it.
load_image() {
  local variables variable
  [[ -n "${image}" ]] || fail "no --container-image was given"
  if [[ "${image}" == [./]* ]]; then
    variables="$(unsquashfs -processors 1 -cat "${image}" etc/environment)" || fail "failed to open image ${image}"
  else
    variables="STAND_IN_IMAGE=${image}"
  fi
  while IFS= read -r variable; do
    [[ "${kept}" == *",${variable%%=*},"* ]] || export "${variable?}"
  done <<<"${variables}"
}

build_root() {
  local entry source target flags
  local -a programs
  IFS=: read -ra programs <<<"${STAND_IN_PROGRAMS:?}"
  mount --no-mtab -t tmpfs tmpfs "${root}"
  mkdir -p "${root}/tmp" "${root}/var/tmp" "${root}${HOME}"
  share_system "${root}"
  share "${root}" /dev /stand-ins "${programs[@]}"
  for entry in "${mounts[@]}"; do
    IFS=: read -r source target flags <<<"${entry}"
    [[ -e "${source}" ]] || fail "failed to mount ${source}: No such file or directory"
    target="${root}${target:-${source}}"
    # The machine's own folders are never changed to make room for a mount.
    [[ -e "${target}" || ! "${target#"${root}"}" =~ ^/(usr|etc|dev|sys|bin|lib)/ ]] || continue
    bind "${source}" "${target}"
    [[ "+${flags}+" != *+ro+* ]] || mount --no-mtab -o remount,bind,ro "${target}"
  done
}

root=/run
load_image
build_root
exec unshare --root "${root}" --wd "${workdir}" -- "$@"
