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

# node INDEX [--runs GROUP,...] [--ports PORT,...] [--worker] [--gpus COUNT] [--idle VENDOR:GPU,...]
node() {
  local index=$1
  [[ -n "${NODE_NAME[index]}" ]] ||
    fail "The job has ${#NODE_NAME[@]} nodes and needs more. Leave --nodes as generated."
  while shift && (($#)); do
    case $1 in
      --runs) need_for_containers "${index}" "$2" && shift ;;
      --ports) need "${index}" ports "$2" && shift ;;
      --gpus) need "${index}" gpus "$2" && need "${index}" cpus "$2" && shift ;;
      --idle) need "${index}" idle "$2" && shift ;;
      --worker) workers+=("${index}") ;;
    esac
  done
}

# need INDEX KIND VALUE, where job/node.py knows the kinds.
need() {
  needs+=("${NODE_NAME[$1]} $2 $3")
}

# check_nodes [--interface NAME] [--rdma DEVICE,...] [--offload GB] [--weights PATH]. All but the first are asked only of workers.
check_nodes() {
  local index component name
  local -a step asked sizes=() checks=() report
  phase nodes
  list_grants
  while (($#)); do
    [[ "$1" == --interface ]] && asked=("${!NODE_NAME[@]}") || asked=("${workers[@]}")
    for index in "${asked[@]}"; do need "${index}" "${1#--}" "$2"; done
    shift 2
  done
  for index in "${!NODE_NAME[@]}"; do ((++sizes[NODE_COMPONENT[index]])); done
  for component in "${!sizes[@]}"; do
    name=nodes${component#0}
    : >"${RUN_SCRATCH}/${name}.checked"
    srun_for nodes "${component}"
    # These tasks stay, so one that exits has failed. The others then have 30 seconds to report.
    launch "${name}" 2 "${step[@]}" --nodes="${sizes[component]}" --ntasks="${sizes[component]}" --ntasks-per-node=1 \
      --kill-on-bad-exit=0 --wait=30 "${HOST_PYTHON[@]}" job.node "${RUN_SCRATCH}" "${needs[@]}" \
      >>"${RUN_SCRATCH}/${name}.checked" 3>&- &
    checks[component]=$!
  done
  for component in "${!sizes[@]}"; do await_reports "nodes${component#0}" "${sizes[component]}" "${checks[component]}"; done
  if "${HOST_PYTHON[@]}" job.survey "${RUN_SCRATCH}" "${NODE_NAME[@]}" >"${RUN_SCRATCH}/survey"; then
    mapfile -t NODE_IP <"${RUN_SCRATCH}/survey"
  else
    mapfile -t report <"${RUN_SCRATCH}/survey"
    for component in "${!sizes[@]}"; do
      [[ ! -s "${RUN_DIR}/logs/nodes${component#0}.out" ]] || fail_with_log "nodes${component#0}" "${report[@]}"
    done
    fail "${report[@]}"
  fi
}

# await_reports STEP COUNT PID. A node that hangs, as on a stale mount, gives no report and is named for that.
await_reports() {
  local host deadline=$((SECONDS + 300))
  local -A reported=()
  while ((${#reported[@]} < $2 && SECONDS < deadline)) && is_running "$3"; do
    nap 0.02
    supervise
    while read -r host; do reported[${host}]=1; done <"${RUN_SCRATCH}/$1.checked"
    # Time spent waiting for Slurm is not the node's.
    [[ ! -f "${RUN_SCRATCH}/$1.retried" ]] || { rm "${RUN_SCRATCH}/$1.retried" && deadline=$((SECONDS + 300)); }
  done
  fail_if_unstarted "$1"
}

# What Slurm says of each node, for the check to compare and record.
list_grants() {
  local index line host
  for index in "${!NODE_NAME[@]}"; do
    [[ ! "${DIRECTIVES[NODE_COMPONENT[index]]}" =~ $'\n'--(gpus[a-z-]*=|gres=[^$'\n']*gpu) ]] || need "${index}" asked gpus
  done
  while read -r line; do
    [[ "${line}" =~ ^Nodes=([^\ ]+)\ CPU_IDs=[^\ ]*\ Mem=([1-9][0-9]*) ]] || continue
    for host in $(scontrol show hostnames "${BASH_REMATCH[1]}"); do needs+=("${host} memory ${BASH_REMATCH[2]}"); done
  done <<<"${JOB_FACTS}"
}
