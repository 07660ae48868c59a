#!/bin/bash
# Job steps: servers that must stay up, the probes that say they are ready, and stages that run to an end.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

declare -gA group_setup=()
probes=() health_options=() ready_deadline=''

# setup GROUP COMMAND...: runs in the container of each of the group's processes, before the process does.
setup() {
  local -a command=("${@:2}")
  # In a container, it is the mount that leads to a script's copy.
  ((${#GROUP_IMAGE[@]})) || command[-1]=${COPY_OF[${command[-1]}]:-${command[-1]}}
  group_setup[$1]+="${command[*]@Q}"$'\n'
}

# Sets the caller's `step` to an srun command, and its `fatal` to log patterns.
# prepare_step NAME --group GROUP --node INDEX[,INDEX]... [--mpi] [--root] [--env-on INDEX NAME=VALUE]...
#   [--fatal-log REGEX]... [--temp FOLDER] [NAME=VALUE]... COMMAND...
# Under --mpi, --node names the node of each task in turn.
prepare_step() {
  local name=$1 group index root=''
  local -a indices task=(--open-files "${OPEN_FILES}") options=() hosts=() nodes=()
  shift
  while [[ "$1" == --* ]]; do
    case $1 in
      --group) group=$2 && shift ;;
      --node) IFS=, read -ra indices <<<"$2" && shift ;;
      --mpi) options+=(--mpi=pmix --oversubscribe) task+=(--rank true) ;;
      --root) root=root ;;
      --env-on) task+=(--env-on "${NODE_NAME[$2]}" "$3") && shift 2 ;;
      --temp) task+=(--temp "$2") && shift ;;
      --fatal-log) fatal+=("$2") && shift ;;
    esac
    shift
  done
  for index in "${indices[@]}"; do
    hosts+=("${NODE_NAME[index]}")
    nodes[index]=${NODE_NAME[index]}
  done
  [[ -z "${group_setup[${group}]}" ]] || task+=(--setup "${group_setup[${group}]}")
  [[ -z "${GROUP_PACKAGES[${group}]}" ]] || task+=(--packages "${GROUP_PACKAGES[${group}]}")
  # In two steps, because Bash 4.4 hides the job's array before it expands the local one's value.
  local -a job_mounts=("${CONTAINER_MOUNTS[@]}")
  local -a CONTAINER_MOUNTS=("${job_mounts[@]}")
  use_caches "${group}"
  case ${SETUP_ONCE_PER} in
    step) task+=(--once "${JOB_LOGS}/.scratch/setup-${name}") ;;
    node) task+=(--once "${JOB_LOGS}/.scratch/setup-${group}") ;;
  esac
  task=(bash "${JOB_RUNTIME}/job/task.sh" "${task[@]}" "$@")
  CONTAINER_ENV=()
  container_for "${GROUP_IMAGE[${group}]}" "${root}" "$@"
  srun_for "${name}" "${NODE_COMPONENT[indices[0]]}" "${CONTAINER_ENV[@]}"

  local IFS=,
  STEP_ROLE["${name}"]=${group} STEP_NODE["${name}"]=${nodes[*]}
  if ((${#nodes[@]} == 1)); then
    options+=(--nodes=1 --nodelist="${nodes[*]}" --ntasks-per-node="${#hosts[@]}")
  else
    options+=(--distribution=arbitrary --nodelist="${hosts[*]}")
  fi
  IFS=' '
  # Slurm would hold back a progress bar, which ends no line. The lines of several tasks are better kept whole.
  ((${#hosts[@]} > 1)) || options+=(--unbuffered)
  # The command travels as one word, because srun reads a lone ":" among its arguments as the start of another step.
  # Under --unbuffered, standard output is a terminal, which would change what programs print.
  step+=(--kill-on-bad-exit=1 --ntasks="${#hosts[@]}" "${options[@]}" "${SRUN_OPTIONS[@]}" "${CONTAINER_WORDS[@]}"
    bash -c "exec ${task[*]@Q} >&2")
}

# Starts a server. Logs are written here rather than on its node, so a file server cannot delay its last words.
start() {
  local -a step fatal=()
  prepare_step "$@"
  : >"${RUN_DIR}/logs/$1.out"
  launch "$1" "${STOP_SECONDS}" "${step[@]}" >>"${RUN_DIR}/logs/$1.out" 2>&1 3>&- &
  STEP_PID["$1"]=$!
  ((${#fatal[@]})) || return 0
  "${HOST_PYTHON[@]}" job.fatal_log "${RUN_DIR}/logs/$1.out" "${fatal[@]}" >"${RUN_SCRATCH}/$1.fatal" 2>&1 3>&- &
  LOG_WATCHER["$1"]=$!
}

# Runs a step to its end, which must be a good one.
run() {
  attempt "$@"
  ((EXIT_CODE == 0)) || fail_step "$1" "exited with code ${EXIT_CODE}" --exit-code="${EXIT_CODE}"
}

# Runs a step to its end, and sets EXIT_CODE.
attempt() {
  local -a step fatal=()
  prepare_step "$@"
  : >"${RUN_DIR}/logs/$1.out"
  await "${RUN_DIR}/logs/$1.out" launch "$1" "${STOP_SECONDS}" "${step[@]}"
  fail_if_unstarted "$1"
}

# stage NAME --node INDEX [NAME=VALUE]... COMMAND...
stage() {
  phase "$1"
  # Bytecode written from a container could land in a mounted checkout, owned by root.
  run "$1" --group client "$2" "$3" PYTHONDONTWRITEBYTECODE=1 "${POWER_ENV[@]}" "${MODEL_ENV[@]}" "${COMPILE_ENV[@]}" \
    "${TOOLS_ENV[@]}" "${@:4}"
}

# probe LABEL URL --of SERVER[,SERVER]... [JSON]
# The first server is the one asked. The JSON holds the request's body and what to expect of the answer.
probe() {
  probes+=(--probe "$1" "$2" "$4" "$5")
}

# health_pages [WORKER URL]...
# A health page answers if its worker is well. It is asked only when a wait from here on has failed.
health_pages() {
  while (($#)); do
    health_options+=(--health-page "$1" "$2")
    shift 2
  done
}

# wait_until_ready [--generate URL [--models-at URL] [--worker-generation 'METHOD PATH']]
# One deadline covers all phases.
wait_until_ready() {
  local -a report
  [[ -n "${ready_deadline}" ]] || ready_deadline=$((SECONDS + READY_SECONDS))
  : >"${RUN_SCRATCH}/ready"
  await "${RUN_SCRATCH}/ready" "${HOST_PYTHON[@]}" job.ready --timeout $((ready_deadline - SECONDS)) \
    --stall-seconds "${LOAD_STALL_SECONDS}" --servers "${!STEP_PID[@]}" "${probes[@]}" "${health_options[@]}" "$@"
  probes=()
  ((EXIT_CODE != 0)) || return 0
  mapfile -t report < <(tail -n 2 "${RUN_SCRATCH}/ready")
  SUSPECTS=${report[0]}
  fail "${report[1]}"
}
