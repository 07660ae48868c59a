#!/bin/bash
# Downloads a model from the Hub once, however many workers and jobs want it.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

MODEL_ENV=()

# fetch_model ID --group GROUP --node INDEX [--cache HOST_FOLDER] [NAME=VALUE]...
# The download runs in a worker's container, which has the Hub client. The variables are that worker's.
fetch_model() {
  local id=$1 group=$3 node=$5 cache
  shift 5
  phase model
  if [[ "$1" == --cache ]]; then
    cache=$2
    shift 2
  else
    cache=$(env "$@" "${HOST_PYTHON[@]}" job.hub cache)
  fi
  if pin_model "${id}" "${cache}"; then
    [[ -z "${NOTES}" ]] || note "Using ${id} in ${cache}"
    return
  fi
  if [[ "${cache}" == */hub ]] && "${HOST_PYTHON[@]}" job.hub has "${id}" "${cache%/hub}" >/dev/null; then
    fail "${id} is directly in ${cache%/hub}, and the job would download it again into ${cache}. Name ${cache%/hub} as the cluster's paths.bareHubCache, in the place of paths.hubCache."
  fi
  mkdir -p "${cache}"
  take_lock "${cache}/.${id//\//--}.lock"
  if ! pin_model "${id}" "${cache}"; then
    note "Downloading ${id} to ${cache}"
    run download --group "${group}" --node "${node}" "$@" HF_HUB_OFFLINE=0 "PYTHONPATH=${JOB_RUNTIME}" \
      python3 -B -m job.hub download "${id}"
    # A file server may not show the new files here yet. The client then finds the snapshot by itself.
    pin_model "${id}" "${cache}" || true
  fi
  release_lock
}

# pin_model ID CACHE records the commit that the workers are about to load, and gives it to the client.
pin_model() {
  local commit
  commit=$("${HOST_PYTHON[@]}" job.hub has "$1" "$2") || return 1
  MODEL_ENV=("MODEL_COMMIT=${commit}")
  record_progress model "${commit}"
}
