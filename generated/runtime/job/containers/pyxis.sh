#!/bin/bash
# Containers through Pyxis, srun's plugin for Enroot.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files and with the script.

JOB_LOGS=/logs JOB_RUNTIME=/benchsmith IMAGE_EXTENSION=sqsh UNPACKS_IMAGES=true
# The tasks of a step share one container on each node.
SETUP_ONCE_PER=step
# Pyxis removes the unpacked image inside the step, and nothing does if the step is killed.
STOP_SECONDS=300
# The submitter's variables that say where Enroot works, and how. Pyxis keeps the other ENROOT_*_PATH from it.
RUNTIME_VARIABLES=('ENROOT_(CONFIG_PATH|MAX_PROCESSORS|ROOTFS_WRITABLE)')

# Pyxis writes both paths of a mount between double quotes in a shell file.
check_mount() {
  [[ "$1$2" != *[\$\"\`\\]* ]] ||
    fail "Pyxis cannot mount $1 at $2. Use paths with no dollar sign, double quote, backtick or backslash."
}

is_sound_image() {
  unsquashfs -l "$1" >/dev/null
}

# Enroot writes `registry#path`, and takes a digest in the place of the tag.
enroot_uri() {
  local path=${1#docker://} first
  first=${path%%/*}
  if [[ "${path}" != *'#'* && "${path}" == */* && ("${first}" == *[.:]* || "${first}" == localhost) ]]; then
    path="${first}#${path#*/}"
  fi
  path=${path#docker.io#}
  if [[ "${path}" =~ ^(.*[/#])?([^/#:]+)(:[^/#]+)?@(sha256:.*)$ ]]; then
    path=${BASH_REMATCH[1]}${BASH_REMATCH[2]}:${BASH_REMATCH[4]}
    # InferenceX, which imports by digest this way, also spells out Docker Hub's defaults.
    [[ "${path}" == *[/#]* ]] || path=library/${path}
    [[ "${path}" == *'#'* ]] || path="registry-1.docker.io#${path}"
  fi
  echo "docker://${path}"
}

# import_image REFERENCE FILE
import_image() {
  await "${RUN_DIR}/logs/import.out" enroot import --arch "${IMAGE_ARCH}" --output "$2" "$(enroot_uri "$1")"
  # Enroot only warns of this, and the file would fail every later job.
  ! grep -q "Image architecture doesn't match" "${RUN_DIR}/logs/import.out" || EXIT_CODE=1
}

# container_for IMAGE root|'' [NAME=VALUE]... COMMAND...
# Sets CONTAINER_WORDS to what goes between srun's own options and the command, and CONTAINER_ENV to variables for srun.
container_for() {
  local IFS=, word
  local -a names=("${SECRET_NAMES[@]}" "${SITE_NAMES[@]}")
  # Enroot and its hooks read these before the container exists.
  for word in "${@:3}"; do
    [[ "${word}" =~ ^[A-Za-z_][A-Za-z0-9_]*= ]] || break
    [[ "${word}" =~ ^(ENROOT_|NVIDIA_|MELLANOX_|AMD_VISIBLE_DEVICES=) ]] || continue
    CONTAINER_ENV+=("${word}") names+=("${word%%=*}")
  done
  CONTAINER_WORDS=(--container-image="$1" --container-mounts="${CONTAINER_MOUNTS[*]}")
  CONTAINER_WORDS+=(--no-container-entrypoint --no-container-mount-home)
  # Engines keep compiled kernels under a home that is not mounted, and Enroot's root is read-only by default.
  [[ "${SRUN_OPTIONS[*]}" =~ --container-(readonly|writable) ]] || CONTAINER_WORDS+=(--container-writable)
  # Root inside is the user outside, so nothing that it writes is owned by root.
  [[ -z "$2" ]] || CONTAINER_WORDS+=(--container-remap-root)
  # A variable that the image sets would otherwise beat these.
  ((${#names[@]} == 0)) || CONTAINER_WORDS+=(--container-env="${names[*]}")
}
