#!/bin/bash
# Wraps every task, inside its container.
# task.sh --open-files N [--env-on HOST NAME=VALUE]... [--setup SCRIPT] [--once PREFIX] [--temp FOLDER]
#   [NAME=VALUE]... COMMAND...
set -eo pipefail

# These names are unusual because assigning to one that the task inherited would change its environment.
task_env=() task_node_env=() task_setup='' task_once='' task_temp=''
while [[ "$1" == --* ]]; do
  case $1 in
    --open-files) task_files=$2 ;;
    --setup) task_setup=$2 ;;
    --temp) task_temp=$2 ;;
    --once) task_once=$2-${SLURMD_NODENAME} ;;
    --env-on)
      [[ "$2" != "${SLURMD_NODENAME}" ]] || task_node_env+=("$3")
      shift
      ;;
    --packages) task_packages=$2 ;;
  esac
  shift 2
done
while [[ "$1" =~ ^[A-Za-z_][A-Za-z0-9_]*= ]]; do
  task_env+=("$1")
  shift
done
task_env+=("${task_node_env[@]}")
[[ -z "${task_packages}" ]] || set -- "${BASH}" "${0%/*/*}/packages/use.sh" "${task_packages}" "$@"

raise_open_files() {
  ulimit -Sn 1048576 2>/dev/null || ulimit -Sn hard
  ((SLURM_LOCALID == 0)) || return 0
  echo "benchsmith: on ${SLURMD_NODENAME}, with a limit of $(ulimit -Sn) open files"
  (($(ulimit -Sn) >= task_files)) ||
    echo "benchsmith: Warning: ${SLURMD_NODENAME} allows $(ulimit -Sn) open files," \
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
[[ -z "${task_setup}" ]] || set_up
if [[ -n "${task_temp}" ]]; then
  mkdir -m 700 "${task_temp}"
  trap 'rm -rf "${task_temp}"' EXIT
fi

# shellcheck disable=SC2317 # A trap calls it.
stop_task() {
  kill -TERM -- "-${task_pid}" 2>/dev/null || true
  [[ -n "${task_temp}" ]] || return 0
  # The job soon kills a step that lingers, this shell included, and nothing would be left to remove the folder.
  for _ in {1..20}; do
    kill -0 "${task_pid}" 2>/dev/null || return 0
    sleep 0.1
  done
  kill -KILL -- "-${task_pid}" 2>/dev/null || true
}

# In a process group of its own, so that what it leaves behind can be found even where Slurm has no cgroups.
set -m
env "${task_env[@]}" "$@" &
task_pid=$!
set +m
trap stop_task TERM INT HUP
task_status=0
wait "${task_pid}" || task_status=$?
while kill -0 "${task_pid}" 2>/dev/null; do
  wait "${task_pid}" || task_status=$?
done
kill -KILL -- "-${task_pid}" 2>/dev/null || true
exit "${task_status}"
