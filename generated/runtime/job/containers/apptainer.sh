#!/bin/bash
# Containers through Apptainer.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files and with the script.

JOB_LOGS=/logs JOB_RUNTIME=/benchsmith IMAGE_EXTENSION=sif
# Every task has a container of its own.
SETUP_ONCE_PER=task
STOP_SECONDS=10
# The submitter's variables that say where Apptainer works, and how. None of them sets a variable in the container.
RUNTIME_VARIABLES=('APPTAINER_(BIND|BINDPATH|(CACHE|CONFIG|TMP|WORK)DIR|CONFIG_FILE|NO_MOUNT|NVCCLI|UNSQUASH|USERNS)')

# Apptainer takes any path that its list of mounts can hold.
check_mount() { :; }

# Starting it proves that it is whole, and built for this architecture.
is_sound_image() {
  apptainer exec --no-home "$1" true
}

# import_image REFERENCE FILE
import_image() {
  local -A names=([x86_64]=amd64 [aarch64]=arm64)
  local uri=${1/'#'//}
  [[ "${uri}" == *://* ]] || uri=docker://${uri}
  await "${RUN_DIR}/logs/import.out" apptainer build --arch "${names[${IMAGE_ARCH}]}" "$2" "${uri}"
}

# container_for IMAGE root|'': sets CONTAINER_WORDS to what goes between srun's own options and the command.
container_for() {
  local IFS=, name
  # A variable that the image sets would otherwise beat the submitter's.
  for name in "${SECRET_NAMES[@]}" "${SITE_NAMES[@]}"; do
    [[ -n "${!name}" && "${name}" != APPTAINER* ]] || continue
    export "APPTAINERENV_${name}=${!name}"
    unset 'WITHHELD[APPTAINERENV_${name}]'
  done
  # The user's real home would bring its own Python packages, and engines need one that can hold their caches.
  mkdir -p "${RUN_SCRATCH}/home"
  CONTAINER_WORDS=(apptainer exec --writable-tmpfs --no-eval --home "${RUN_SCRATCH}/home:/benchsmith-home")
  # Around a bare Hub cache, the Hugging Face home would be in the overlay, which is too small for data sets.
  if [[ ",${CONTAINER_MOUNTS[*]}," == *:/hf_hub_cache/hub,* && ",${CONTAINER_MOUNTS[*]}," != *:/hf_hub_cache[,:]* ]]; then
    mkdir -p "${RUN_SCRATCH}/hf-home/hub"
    CONTAINER_WORDS+=(--bind "${RUN_SCRATCH}/hf-home:/hf_hub_cache")
  fi
  CONTAINER_WORDS+=(--no-mount cwd --pwd "${JOB_LOGS}" --bind "${CONTAINER_MOUNTS[*]}")
  case ${GPU_VENDOR} in
    nvidia) CONTAINER_WORDS+=(--nv) ;;
    amd) CONTAINER_WORDS+=(--rocm) ;;
  esac
  CONTAINER_WORDS+=(${2:+--fakeroot} "$1")
}
