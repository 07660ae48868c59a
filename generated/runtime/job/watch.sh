#!/bin/bash
# Waiting, while watching the job's own children. None of this asks the Slurm controller anything.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

declare -gA STEP_PID=() STEP_ROLE=() STEP_NODE=() LOG_WATCHER=()
# Nothing is ever written to this pipe: reading it with a timeout sleeps without starting a process.
exec {silent}<> <(:)
next_chores=0 recorded_outcomes=''

nap() {
  # Before Bash 5.2 the timeout is an alarm. On a busy node it can ring before the read starts, which then never ends.
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 502)); then
    sleep "$1" || true
  else
    read -rt "$1" -u "${silent}" || true
  fi
}

is_running() {
  kill -0 "$1" 2>/dev/null
}

servers_are_up() {
  local pid
  for pid in "${STEP_PID[@]}" "${HELD_PID[@]}" "${LOG_WATCHER[@]}"; do is_running "${pid}" || return 1; done
}

# Ends the job if it was signalled, or if a server has exited or logged a line that means it will never answer.
supervise() {
  local name status=0
  [[ -z "${ENDING_SIGNAL}" && ! -e "${CANCEL_FILE}" ]] || exit 1
  for name in "${!STEP_PID[@]}"; do
    is_running "${STEP_PID[${name}]}" && continue
    wait "${STEP_PID[${name}]}" || status=$?
    fail_step "${name}" "exited with code ${status}" --exit-code="${status}"
  done
  for name in "${!LOG_WATCHER[@]}"; do
    is_running "${LOG_WATCHER[${name}]}" ||
      fail_step "${name}" "logged a fatal error: $(<"${RUN_SCRATCH}/${name}.fatal")"
  done
  ((SECONDS < next_chores)) || do_chores
}

do_chores() {
  local outcomes
  next_chores=$((SECONDS + 2))
  refresh_lock
  outcomes=$(<"${RUN_DIR}/logs/outcomes.jsonl")
  [[ "${outcomes}" == "${recorded_outcomes}" ]] || record_progress points
  recorded_outcomes=${outcomes}
  tend_siblings "${outcomes}"
}

# pause SECONDS
pause() {
  local tick
  for ((tick = 0; tick < $1 * 20; tick++)); do
    supervise
    nap 0.05
  done
}

# await OUTPUT COMMAND...: runs the command under supervision, and sets EXIT_CODE. A signal interrupts it at once.
await() {
  "${@:2}" </dev/null >>"$1" 2>&1 3>&- &
  local pid=$!
  while is_running "${pid}"; do
    supervise
    nap 0.02
  done
  EXIT_CODE=0
  wait "${pid}" || EXIT_CODE=$?
  # A server that has just died is the likelier cause, and srun takes a moment to report it.
  ((EXIT_CODE == 0 || ${#STEP_PID[@]} + ${#HELD_PID[@]} == 0)) || pause 1
  supervise
}

# check MODULE ARGUMENT...: runs one of the library's Python checks, whose last line is the cause if it fails.
check() {
  local cause
  : >"${RUN_SCRATCH}/check"
  await "${RUN_SCRATCH}/check" "${HOST_PYTHON[@]}" "$@"
  ((EXIT_CODE != 0)) || return 0
  cause=$(tail -n 1 "${RUN_SCRATCH}/check")
  fail "${cause:-"The check $1 exited with code ${EXIT_CODE}, and said nothing."}"
}
