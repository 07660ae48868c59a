#!/bin/bash
# The partitions that the job got. SBATCH_PARTITION and sbatch's own options beat the script's directive.

# One for each part of a heterogeneous job.
PARTITIONS=()

list_partitions() {
  local component name
  [[ -n "${SLURM_HET_SIZE}" ]] || PARTITIONS=("${SLURM_JOB_PARTITION}")
  for ((component = 0; component < SLURM_HET_SIZE; component++)); do
    name=SLURM_JOB_PARTITION_HET_GROUP_${component}
    PARTITIONS+=("${!name}")
  done
}

# Another partition often means other GPUs, while the results would keep the plan's labels.
refuse_other_partition() {
  local planned component remedy='Unset SBATCH_PARTITION and give sbatch no --partition, or change the profile.'
  for component in "${!DIRECTIVES[@]}"; do
    [[ "${DIRECTIVES[component]}" =~ $'\n'--partition=([^$'\n']*) ]] || continue
    planned=${BASH_REMATCH[1]}
    [[ ",${planned}," == *",${PARTITIONS[component]},"* ]] ||
      fail "The job is in partition ${PARTITIONS[component]}, but its plan names ${planned}. ${remedy}"
  done
}
