#!/bin/bash
# A run: stages alone, in a run folder of their own, against servers that it did not start.
# shellcheck disable=SC2034,SC2154 # Variables are shared with the library's other files.

# The file that cancels a run, and the folder of the job that holds its servers. A job has neither.
CANCEL_FILE='' HOLDER=''
declare -gA HELD_PID=()

# run_request ID REQUEST, where the request is a link to a script in a snapshot.
run_request() {
  RUN_ID=$1 CANCEL_FILE=$2.cancel run_script=$(readlink "$2")
  GENERATED=${run_script%/*/*}
  JOB_PROJECT=$(<"${GENERATED}/project-root")
  # shellcheck source=/dev/null
  source "${run_script}"
}

# Run this in the background. It keeps what the job knows of its nodes, images and variables, and none of its work.
run_held() {
  local name
  HOLDER=${RUN_DIR}
  for name in "${!STEP_PID[@]}"; do
    [[ "${STEP_ROLE[${name}]}" == power ]] || HELD_PID[${name}]=${STEP_PID[${name}]}
  done
  STEP_PID=() LOG_WATCHER=() COPY_OF=() CONTAINER_MOUNTS=() unpacked=() POWER_ENV=() TOOLS_ENV=() power_devices=() power_tools=()
  failure=() FAILURE_STANDS=false recorder='' recorded_outcomes=''
  run_request "$@"
  # Bash 4.4 skips the exit trap of a background function that only returns.
  exit
}

# begin_run --name NAME --containers RUNTIME --open-files N [--secret NAME]... [--pass NAME]...
begin_run() {
  local name containers server file
  read_options "$@"
  make_run_folder "${GENERATED%/*/*}/${RUN_ID}-${name}"
  cp "${run_script}" files/
  # shellcheck source=/dev/null
  source "${RUN_DIR}/files/runtime/job/containers/${containers}.sh"
  if [[ -n "${HOLDER}" ]]; then
    for server in "${!HELD_PID[@]}"; do ln -s "../../${HOLDER##*/}/logs/${server}.out" logs/; done
    for file in "${HOLDER}"/logs/.scratch/{granted,compile-cache}.json; do [[ ! -f "${file}" ]] || cp "${file}" "${RUN_SCRATCH}"; done
  else
    sort_variables "${SITE_NAMES[@]}"
  fi
  open_record Run "${RUN_ID}" "${name}" ''
  ((${#MODEL_ENV[@]} == 0)) || record_progress model "${MODEL_ENV[0]#*=}"
  [[ -n "${HOLDER}" ]] || say_what_is_withheld
  redact check
}

# Held servers write their traces in their own job's folder. This gives the client the same path to it as they have.
reach_traces() {
  local folder=${HOLDER}/logs/.traces
  mkdir -p "${folder}"
  if ((${#CONTAINER_MOUNTS[@]})); then
    mkdir -p "${RUN_DIR}/logs/.traces"
    add_mount "${folder}" "${JOB_LOGS}/.traces"
  else
    ln -s "../../${HOLDER##*/}/logs/.traces" "${RUN_DIR}/logs/"
  fi
}

# Sets the caller's `state`, unless the run has failed by itself.
find_run_cause() {
  local ending=${HOLDER}/logs/.scratch/ending ticks=900
  if [[ -e "${CANCEL_FILE}" || (-z "${HOLDER}" && -n "${ENDING_SIGNAL}") ]]; then
    state=cancelled failure=('--cause=The run was cancelled.' --fault=none)
    return 0
  fi
  [[ -n "${HOLDER}" ]] && { [[ -n "${ENDING_SIGNAL}" ]] || ! servers_are_up; } || return 1
  # The job is ending, and only it can tell why.
  while [[ ! -f "${ending}" ]] && is_running $$ && ((ticks-- > 0)); do nap 0.05; done
  [[ -f "${ending}" ]] || return 1
  mapfile -d '' failure <"${ending}"
  state=${failure[0]} failure=("${failure[@]:1}")
}
