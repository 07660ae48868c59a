#!/bin/bash
# Keeps ready servers up, and runs on them what `benchsmith run --on` asks for, one request at a time.
# Request N is the link requests/N to a script of stages. The file requests/N.cancel takes it back,
# and requests/N.done says that the job has finished with it.
# shellcheck disable=SC2034,SC2154 # Variables are shared with the library's other files.

failure_hold=() run_pid='' use_watcher=''
# Set once a failure is on record that no later ending may replace.
FAILURE_STANDS=false

# hold_servers --for SECONDS --idle SECONDS --endpoint URL --counters URL[,URL]... [NAME=VALUE]...
# The variables name the workers' counters, which show the requests that come straight to the endpoint.
hold_servers() {
  local idle_seconds=$4 endpoint=$6 counters=$8 next=1 request idle_until reason
  local -a counter_env=("${@:9}")
  hold_until=$((SECONDS + $2))
  # The time limit ends a hold as its own time does.
  trap 'hold_until=0' USR1
  # A request is code that runs as this user.
  mkdir -m 700 "${RUN_DIR}/requests"
  say "Holding the servers at ${endpoint}"
  record hold "${endpoint}" "$2" "${idle_seconds}"
  restart_idle_time
  while ((SECONDS < hold_until)); do
    supervise
    # A network file system shows a new name in a listing, where it would remember that a lookup failed.
    : "${RUN_DIR}"/requests/*
    if [[ -n "${run_pid}" ]]; then
      is_running "${run_pid}" || { run_pid='' && : >"${request}.done" && restart_idle_time; }
    elif [[ -L "${RUN_DIR}/requests/${next}" ]]; then
      request=${RUN_DIR}/requests/$((next++))
      take_request
    elif has_seen_use; then
      restart_idle_time
    # The watcher has the last word, and the clock covers for one that crashed.
    elif [[ -z "${use_watcher}" ]] && ((SECONDS > idle_until)); then
      reason="The servers lay idle for ${idle_seconds} seconds."
      break
    fi
    nap 0.1
  done
  end_run timeout "--cause=The hold of job ${SLURM_JOB_ID} ran out. Hold servers for longer, and go on with --resume."
  say "${reason:="The hold's time was up."}"
  record released "${reason}"
}

restart_idle_time() {
  idle_until=$((SECONDS + idle_seconds))
  record_progress idle
  env "${counter_env[@]}" "${HOST_PYTHON[@]}" job.in_use "${idle_seconds}" "${counters}" 3>&- &
  use_watcher=$!
}

has_seen_use() {
  local pid=${use_watcher}
  [[ -n "${pid}" ]] && ! is_running "${pid}" || return
  use_watcher=''
  wait "${pid}"
}

take_request() {
  local id=${SLURM_JOB_ID}.${request##*/} script
  script=$(readlink "${request}")
  [[ ! -e "${request}.cancel" && -f "${script}" ]] || { : >"${request}.done" && return; }
  # Its polling would weigh on the measurement.
  [[ -z "${use_watcher}" ]] || kill "${use_watcher}" 2>/dev/null || true
  use_watcher=''
  say "Running ${id}: ${script}"
  record_progress busy "${id}"
  run_held "${id}" "${request}" >"${script%/*/*}/run.out" 2>&1 &
  run_pid=$!
}

# end_run STATE OPTION...: stops the run in progress, if there is one, with these options of `fail` as its own cause.
end_run() {
  [[ -n "${run_pid}" ]] || return 0
  printf '%s\0' "$@" >"${RUN_SCRATCH}/ending.part" && mv "${RUN_SCRATCH}/ending.part" "${RUN_SCRATCH}/ending"
  kill "${run_pid}" 2>/dev/null || true
  outwait 20 "${run_pid}"
  run_pid=''
}

# Takes the options of `hold_servers`, for use if a stage fails.
hold_on_failure() {
  failure_hold=("$@")
}

hold_after_failure() {
  local state
  local -a options=("${failure_hold[@]}")
  ((${#options[@]})) && servers_are_up || return 0
  failure_hold=()
  find_cause 1 || true
  [[ "${state}" == failed ]] || exit 1
  judge_power || true
  record points "${failure[@]}"
  show_logs || true
  FAILURE_STANDS=true excerpts=''
  hold_servers "${options[@]}"
  # The real cause is on record, and is not to be explained again.
  failure=('--cause=The hold is over.')
}
