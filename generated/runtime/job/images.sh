#!/bin/bash
# Container images and mounts. A file under containers/ supplies what differs between runtimes.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

declare -gA GROUP_IMAGE=() imported=()
CONTAINER_MOUNTS=() mount_sources=() unpacked=()

# keep_images FOLDER --arch ARCH [--gpu VENDOR]
keep_images() {
  images=$1 IMAGE_ARCH=$3 GPU_VENDOR=$5
  # A folder that cannot be made is a problem only if an image has to be imported.
  mkdir -p "${images}" || true
  add_mount "${RUN_DIR}/logs" "${JOB_LOGS}"
  add_mount "${RUN_DIR}/files/runtime" "${JOB_RUNTIME}" ro
}

# add_mount HOST_PATH CONTAINER_PATH [ro]
add_mount() {
  local host=${COPY_OF[$1]:-$1}
  [[ "${host}" != *[,:]* ]] || fail "A container cannot mount ${host}. Move it to a path with no comma or colon."
  check_mount "${host}" "$2"
  CONTAINER_MOUNTS+=("${host}:$2${3:+:$3}")
  mount_sources+=("${host}")
}

# image REFERENCE_OR_FILE GROUP...
image() {
  local group
  for group in "${@:2}"; do GROUP_IMAGE[${group}]=$1; done
}

# need_for_containers NODE GROUP,...
need_for_containers() {
  local path group
  ((${#GROUP_IMAGE[@]})) || return 0
  need "$1" arch "${IMAGE_ARCH}"
  for path in "${mount_sources[@]}"; do need "$1" path "${path}"; done
  for group in ${2//,/ }; do
    [[ "${GROUP_IMAGE[${group}]}" != /* ]] || need "$1" image "${GROUP_IMAGE[${group}]}"
    [[ -z "${UNPACKS_IMAGES}" ]] || { need "$1" unpacking images && unpacked+=("${NODE_NAME[$1]} ${group}"); }
  done
}

# Replaces each registry reference with its file, which is imported unless a sound one is there.
import_images() {
  local group reference digest name
  phase images
  for group in "${!GROUP_IMAGE[@]}"; do
    reference=${GROUP_IMAGE[${group}]}
    [[ "${reference}" != /* ]] || continue
    if [[ -z "${imported[${reference}]}" ]]; then
      # The digest tells apart references that differ only in punctuation.
      digest=$(sha256sum <<<"${reference}")
      name=${reference//[^A-Za-z0-9._-]/_}
      imported[${reference}]=${images}/${name:0:150}-${digest:0:8}-${IMAGE_ARCH}.${IMAGE_EXTENSION}
      import_once "${reference}" "${imported[${reference}]}"
    fi
    GROUP_IMAGE[${group}]=${imported[${reference}]}
  done
  ((${#unpacked[@]} == 0)) || check_room_to_unpack
}

check_room_to_unpack() {
  local use warnings
  local -a uses=()
  for use in "${unpacked[@]}"; do uses+=("${use% *} ${GROUP_IMAGE[${use#* }]}"); done
  warnings=$("${HOST_PYTHON[@]}" job.unpacking "${RUN_SCRATCH}" "${uses[@]}")
  [[ -z "${warnings}" ]] || say "${warnings}"
}

# import_once REFERENCE FILE
import_once() {
  local private=$2.${SLURM_JOB_ID}-$$.part
  if has_image "$2"; then
    [[ -z "${NOTES}" ]] || note "Using $2"
    return
  fi
  take_lock "$2.lock" "${private}"
  if ! has_image "$2"; then
    note "Importing $1"
    # Left by imports that were killed outright.
    find "${images}" -maxdepth 1 -name "${2##*/}.*.part" -mtime +0 -delete || true
    import_image "$1" "${private}"
    if ((EXIT_CODE != 0)) || ! has_image "${private}"; then
      fail_with_log import "Could not import the image $1 for ${IMAGE_ARCH}." --node="${NODE_NAME[0]}"
    fi
    mv -fT "${private}" "$2"
  fi
  release_lock
}

has_image() {
  [[ -f "$1" ]] && is_sound_image "$1" >>"${RUN_DIR}/logs/import.out" 2>&1
}
