#!/bin/bash
# The job's nodes: their names and addresses, and a check of all of them at once before anything loads.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files and with the script.

NODE_NAME=() NODE_IP=()
# Each node's part of a heterogeneous job.
NODE_COMPONENT=()
workers=() needs=()

list_nodes() {
  local component list names name
  if [[ -z "${SLURM_HET_SIZE}" ]]; then
    names=$(scontrol show hostnames "${SLURM_JOB_NODELIST}")
    mapfile -t NODE_NAME <<<"${names}"
  fi
  for ((component = 0; component < SLURM_HET_SIZE; component++)); do
    list=SLURM_JOB_NODELIST_HET_GROUP_${component}
    names=$(scontrol show hostnames "${!list}")
    for name in ${names}; do
      NODE_NAME+=("${name}")
      NODE_COMPONENT+=("${component}")
    done
  done
}

# node INDEX [--runs GROUP,...] [--ports PORT,...] [--worker] [--gpus COUNT]
node() {
  local index=$1
  [[ -n "${NODE_NAME[index]}" ]] ||
    fail "The job has ${#NODE_NAME[@]} nodes and needs more. Leave --nodes as generated."
  while shift && (($#)); do
    case $1 in
      --runs) need_for_containers "${index}" "$2" && shift ;;
      --ports) need "${index}" ports "$2" && shift ;;
      --gpus) need "${index}" cpus "$2" && shift ;;
      --worker) workers+=("${index}") ;;
    esac
  done
}

# need INDEX KIND VALUE, where job/node.py knows the kinds.
need() {
  needs+=("${NODE_NAME[$1]} $2 $3")
}

# check_nodes [--interface NAME] [--rdma DEVICE,...] [--weights PATH], of which the last two are asked only of workers.
check_nodes() {
  local index component
  local -a step asked sizes=() checks=() report
  phase nodes
  while (($#)); do
    [[ "$1" == --interface ]] && asked=("${!NODE_NAME[@]}") || asked=("${workers[@]}")
    for index in "${asked[@]}"; do need "${index}" "${1#--}" "$2"; done
    shift 2
  done
  for index in "${!NODE_NAME[@]}"; do ((++sizes[NODE_COMPONENT[index]])); done
  for component in "${!sizes[@]}"; do
    : >"${RUN_SCRATCH}/checked-${component}"
    srun_for nodes "${component}"
    # These tasks stay, so one that exits has failed. The others then have 30 seconds to report.
    "${step[@]}" --nodes="${sizes[component]}" --ntasks="${sizes[component]}" --ntasks-per-node=1 \
      --kill-on-bad-exit=0 --wait=30 "${HOST_PYTHON[@]}" job.node "${RUN_SCRATCH}" "${needs[@]}" \
      </dev/null >>"${RUN_SCRATCH}/checked-${component}" 2>>"${RUN_DIR}/logs/nodes.out" 3>&- &
    checks[component]=$!
  done
  # A node that hangs, as on a stale mount, gives no report and is named for that.
  local deadline=$((SECONDS + 300))
  for component in "${!sizes[@]}"; do
    report=()
    while ((${#report[@]} < sizes[component] && SECONDS < deadline)) && is_running "${checks[component]}"; do
      nap 0.02
      supervise
      mapfile -t report <"${RUN_SCRATCH}/checked-${component}"
    done
  done
  if "${HOST_PYTHON[@]}" job.survey "${RUN_SCRATCH}" "${NODE_NAME[@]}" >"${RUN_SCRATCH}/survey"; then
    mapfile -t NODE_IP <"${RUN_SCRATCH}/survey"
  else
    mapfile -t report <"${RUN_SCRATCH}/survey"
    [[ -s "${RUN_DIR}/logs/nodes.out" ]] || fail "${report[@]}"
    fail_with_log nodes "${report[@]}"
  fi
}
