#!/bin/bash
# Wraps every task, inside its container.
# task.sh --open-files N [--env-on HOST NAME=VALUE]... [--setup SCRIPT] [--once PREFIX] [--temp FOLDER]
#   [--rank true] [--compile-cache FOLDER CACHES] [NAME=VALUE]... COMMAND...
# A line on standard input asks it to stop.
set -eo pipefail

# These names are unusual because assigning to one that the task inherited would change its environment.
task_env=() task_node_env=() task_caches=() task_setup='' task_once='' task_temp='' task_is_rank=false
while [[ "$1" == --* ]]; do
  case $1 in
    --open-files) task_files=$2 ;;
    --setup) task_setup=$2 ;;
    --rank) task_is_rank=$2 ;;
    --temp) task_temp=$2 ;;
    --once) task_once=$2-${SLURMD_NODENAME} ;;
    --env-on)
      [[ "$2" != "${SLURMD_NODENAME}" ]] || task_node_env+=("$3")
      shift
      ;;
    --packages) task_packages=$2 ;;
    --compile-cache) task_caches=("$2" "$3") && shift ;;
  esac
  shift 2
done
while [[ "$1" =~ ^[A-Za-z_][A-Za-z0-9_]*= ]]; do
  task_env+=("$1")
  shift
done
task_env+=("${task_node_env[@]}")
((${#task_caches[@]} == 0)) || set -- "${BASH}" "${0%/*/*}/compile_cache/use.sh" "${task_caches[@]}" "$@"
[[ -z "${task_packages}" ]] || set -- "${BASH}" "${0%/*/*}/packages/use.sh" "${task_packages}" "$@"

raise_open_files() {
  ulimit -Sn 1048576 2>/dev/null || ulimit -Sn hard
  ((SLURM_LOCALID == 0)) || return 0
  echo "benchsmith: on ${SLURMD_NODENAME:-${HOSTNAME}}, with a limit of $(ulimit -Sn) open files"
  (($(ulimit -Sn) >= task_files)) ||
    echo "benchsmith: Warning: ${SLURMD_NODENAME:-${HOSTNAME}} allows $(ulimit -Sn) open files," \
      "and the top concurrency may need ${task_files}."
}

# Of the tasks that share a file system, the first runs the setup. If it fails, the job's teardown ends the others.
set_up() {
  if [[ -z "${task_once}" ]] || mkdir "${task_once}" 2>/dev/null; then
    env "${task_env[@]}" "${BASH}" -ec "${task_setup}"
    [[ -z "${task_once}" ]] || : >"${task_once}/done"
  else
    until [[ -e "${task_once}/done" ]]; do
      [[ -d "${task_once}" ]] || exit 1
      sleep 0.2
    done
  fi
}

# A container inherits the host's variable without its folder.
[[ -w "${TMPDIR}" ]] || unset TMPDIR
raise_open_files
# RDMA pins memory, and Slurm hands down the submitter's soft limit.
ulimit -Sl hard
[[ -z "${task_temp}" ]] || mkdir -m 700 "${task_temp}"

# shellcheck disable=SC2317 # A trap calls it.
clean_up() {
  # Slurm signals every process of a step, so this one's signal may come after its command has died.
  trap '' TERM INT HUP RTMIN EXIT
  kill -KILL -- "-${task_pid}" ${task_listener:+"${task_listener}"} 2>/dev/null || true
  [[ -z "${task_temp}" ]] || rm -rf "${task_temp}"
}

# stop_task STATUS. A stubborn process is killed here, because killing the step would stop its container's clean-up too.
# shellcheck disable=SC2317 # A trap calls it.
stop_task() {
  trap '' TERM INT HUP RTMIN
  kill -TERM -- "-${task_pid}" 2>/dev/null || true
  for _ in {1..100}; do
    kill -0 "${task_pid}" 2>/dev/null || break
    sleep 0.05 || true
  done
  # This may have interrupted the exit trap, which does not run again.
  clean_up
  exit "$1"
}

# In a process group of its own, so that what it leaves behind can be found even where Slurm has no cgroups.
set -m
{
  [[ -z "${task_setup}" ]] || set_up
  exec env "${task_env[@]}" "$@"
} </dev/null &
task_pid=$! task_listener=''
set +m
trap clean_up EXIT
trap 'stop_task 143' TERM INT HUP
# After any other status, srun would kill the step on its other nodes.
# The signal is one that nothing else sends, or a stage that was cut short would pass.
trap 'stop_task 0' RTMIN
{ read -r _ && kill -RTMIN $$; } <&0 &
task_listener=$!
disown
wait "${task_pid}"
if [[ "${task_is_rank}" == true ]]; then
  echo "benchsmith: Error: rank ${SLURM_PROCID} exited with code 0, though the job still needs it."
  exit 1
fi
