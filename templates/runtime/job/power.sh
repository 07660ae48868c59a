#!/bin/bash
# GPU power, sampled on each worker node outside any container.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files.

POWER_ENV=()
power_devices=() power_tools=()

# power_of NODE TOOL ROLE GPU,...
power_of() {
  power_tools[$1]=$2
  power_devices+=(--gpus "${NODE_NAME[$1]}" "$3" "$4")
}

# sample_power INTERVAL_MS [--required]
sample_power() {
  local index name folder=${RUN_DIR}/logs/power
  local -a step
  mkdir -p "${folder}/windows"
  POWER_ENV=("SRT_MEASUREMENT_WINDOW_DIR=${JOB_LOGS}/power/windows")
  "${HOST_PYTHON[@]}" job.power begin "$@" "${power_devices[@]}"
  for index in "${!power_tools[@]}"; do
    name=power_${index}
    srun_for "${name}" "${NODE_COMPONENT[index]}"
    launch "${name}" 0 "${step[@]}" --nodes=1 --ntasks=1 --nodelist="${NODE_NAME[index]}" \
      "${HOST_PYTHON[@]}" job.power_sampler "${power_tools[index]}" "$1" \
      >>"${folder}/samples.csv" 3>&- &
    [[ "$2" == --required ]] || continue
    STEP_PID["${name}"]=$! STEP_ROLE["${name}"]=power STEP_NODE["${name}"]=${NODE_NAME[index]}
  done
  # Where power is required, a GPU that cannot be read fails the job before the model loads.
  [[ "$2" != --required ]] || check job.power await
}

end_power() {
  ((${#power_tools[@]})) || return 0
  check job.power end
  check job.verdict
}

# For the points that finished before a job failed.
judge_power() {
  ((${#power_tools[@]} == 0)) || "${HOST_PYTHON[@]}" job.power judge
}
