#!/bin/bash
# Every way that a job ends: it names the cause, stops all processes in bounded time, and writes the last status.

PASSED=false
failure=() excerpts='' ENDING_SIGNAL=''
# The servers that a failed wait was for.
SUSPECTS=''
TIME_REMEDY='Raise the limit, or run fewer points.'

catch_every_ending() {
  trap finish EXIT
  # `supervise` does the exiting. From inside `read -t`, bash would abandon the exit trap when the read times out.
  trap 'ENDING_SIGNAL=TERM' TERM INT HUP
  # The script asks Slurm for this signal shortly before the time limit.
  trap 'ENDING_SIGNAL=USR1' USR1
}

# fail CAUSE [--fault=node|slurm] [--node=HOSTS] [--process=NAME] [--role=ROLE] [--exit-code=N]
fail() {
  failure=("--cause=$1" "${@:2}")
  hold_after_failure
  exit 1
}

# fail_with_log LOG CAUSE [OPTION]...
fail_with_log() {
  fail "${@:2}" --log="logs/$1.out"
}

# fail_step NAME WHAT_HAPPENED [OPTION]...
fail_step() {
  fail_if_unstarted "$1"
  fail_with_log "$1" "$1 (${STEP_ROLE[$1]}) on ${STEP_NODE[$1]} $2" \
    --process="$1" --role="${STEP_ROLE[$1]}" --node="${STEP_NODE[$1]}" "${@:3}"
}

finish() {
  local status=$? state=passed summary
  trap '' TERM INT HUP USR1
  set +e
  [[ "${PASSED}" == true ]] || find_cause "${status}"
  end_run "${state}" "${failure[@]}"
  [[ "${FAILURE_STANDS}" == false ]] || state=failed failure=()
  timeout 5 rm -f "${RUN_SCRATCH}/reserve"
  # Recorded now, in case Slurm kills the job before the teardown is over.
  record_progress phase teardown "${failure[@]}"
  settle_siblings
  stop_everything
  release_lock
  [[ "${PASSED}" == true ]] || judge_power
  timeout 5 rm -rf "${RUN_SCRATCH}"
  redact
  show_logs
  summary=$(record end "${state}") || PASSED=false
  say "${summary}"
  await_clean_up
  [[ "${PASSED}" == true ]] && exit 0
  exit 1
}

# Sets the caller's `state`. Slurm signals the steps too when it ends a job, so a step's exit may be only a symptom.
find_cause() {
  local job refusal
  [[ -n "${CANCEL_FILE}" ]] && find_run_cause && return
  [[ -z "${JOB_FACTS}" ]] || job=$(timeout 5 scontrol show job "${SLURM_JOB_ID}")
  state=failed
  if [[ "${ENDING_SIGNAL}" == USR1 || "${job}" == *Reason=TimeLimit* ]]; then
    state=timeout failure=("--cause=The job reached its time limit. ${TIME_REMEDY}")
  elif [[ "${job}" =~ Reason=NodeDown|JobState=NODE_FAIL ]]; then
    failure=('--cause=Slurm lost one of the nodes.' --fault=node --node="$(lost_nodes)")
  elif [[ "${ENDING_SIGNAL}" == TERM || "${job}" =~ JobState=(CANCELLED|COMPLETING|PREEMPTED) ]]; then
    state=cancelled failure=('--cause=The job was cancelled.' --fault=none)
  elif refusal=$(disk_refusal); then
    # Whatever failed is a symptom, and its log may be cut short.
    failure=("--cause=Cannot write to ${RUN_DIR}: ${refusal}. Free some space there, or change the cluster's paths.runs.")
    return
  elif ((${#failure[@]} == 0)); then
    failure=("--cause=The script stopped with code $1: $(tail -n 1 "${RUN_DIR}/job.log")")
  fi
  [[ "${state}" != failed ]] || explain_failure
}

# Succeeds if the run folder's disk or quota is full, and says which.
disk_refusal() {
  local said
  said=$(LC_ALL=C timeout 5 dd if=/dev/urandom of="${RUN_SCRATCH}/room" bs=64k count=1 2>&1)
  [[ "${said}" =~ No\ space\ left\ on\ device|Disk\ quota\ exceeded ]] && echo "${BASH_REMATCH[0]}"
}

# Before the teardown, which fills every log with errors of its own.
explain_failure() {
  local name
  local -a servers=() explained
  for name in "${!STEP_PID[@]}" "${!HELD_PID[@]}"; do
    servers+=(--server "${name}" "${STEP_ROLE[${name}]}" "${STEP_NODE[${name}]}")
  done
  mapfile -d '' explained < <(
    timeout 40 "${HOST_PYTHON[@]}" job.explain "${failure[@]}" --suspects="${SUSPECTS}" "${servers[@]}"
  )
  # On a file server that hangs, the bare cause is still worth recording.
  ((${#explained[@]} == 0)) || excerpts=${explained[0]} failure=("${explained[@]:1}")
}

# The job's record does not say which, but srun does.
lost_nodes() {
  tail -qn 5 "${RUN_DIR}"/logs/*.out | sed -n 's/^srun: error: Node failure on //p' | sort -u | paste -sd ,
}

# Each step is a `launch`, which asks its tasks to stop. They are killed within the wait, though a container may outlast it.
stop_everything() {
  local -a children
  await_recorder
  mapfile -t children < <(jobs -rp)
  ((${#children[@]})) || return
  kill "${children[@]}" 2>/dev/null
  outwait 10 "${children[@]}"
}

# Comes last, since Slurm may not leave the job this long.
await_clean_up() {
  local -a children
  mapfile -t children < <(jobs -rp)
  ((${#children[@]})) || return
  say 'Waiting for the last steps to clean up'
  outwait "${STOP_SECONDS}" "${children[@]}"
  mapfile -t children < <(jobs -rp)
  ((${#children[@]} == 0)) || kill -KILL "${children[@]}"
}

# outwait SECONDS PID...
outwait() {
  local ticks=$(($1 * 50)) pid
  for pid in "${@:2}"; do
    while is_running "${pid}" && ((ticks-- > 0)); do nap 0.02; done
  done
}

show_logs() {
  local warnings
  warnings=$(head -qn 3 "${RUN_DIR}"/logs/*.out 2>/dev/null | sed -n 's/^benchsmith: \(Warning: \)/\1/p' | sort -u)
  [[ -z "${warnings}" ]] || say "${warnings}"
  [[ -n "${excerpts}" ]] || return
  say "${excerpts}"
  [[ -n "${JOB_FACTS}" ]] || return
  # A process that was killed says nothing itself. Not every site has accounting.
  local steps columns=JobID%-16,JobName%-24,State%-14,ExitCode,NodeList
  steps=$(timeout 3 sacct --jobs="${SLURM_JOB_ID}" --format="${columns}" 2>/dev/null) &&
    say "Slurm's accounting:"$'\n'"${steps}"
}
