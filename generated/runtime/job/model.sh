#!/bin/bash
# Downloads a model from the Hub once, however many workers and jobs want it.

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
  "${HOST_PYTHON[@]}" job.hub has "${id}" "${cache}" && return
  if [[ "${cache}" == */hub ]] && "${HOST_PYTHON[@]}" job.hub has "${id}" "${cache%/hub}"; then
    fail "${id} is directly in ${cache%/hub}, and the job would download it again into ${cache}. Name ${cache%/hub} as the cluster's paths.bareHubCache, in the place of paths.hubCache."
  fi
  mkdir -p "${cache}"
  take_lock "${cache}/.${id//\//--}.lock"
  if ! "${HOST_PYTHON[@]}" job.hub has "${id}" "${cache}"; then
    say "Downloading ${id} to ${cache}"
    run download --group "${group}" --node "${node}" "$@" HF_HUB_OFFLINE=0 "PYTHONPATH=${JOB_RUNTIME}" \
      python3 -B -m job.hub download "${id}"
  fi
  release_lock
}
