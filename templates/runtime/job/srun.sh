#!/bin/bash
# How every step is started.

# srun_for NAME COMPONENT [NAME=VALUE]...: sets the caller's `step` to the start of an srun command, which has these variables.
srun_for() {
  local name
  step=(env)
  for name in "${!WITHHELD[@]}"; do step+=("--unset=${name}"); done
  step+=("${@:3}" srun --overlap --export=ALL --job-name="$1" ${SLURM_HET_SIZE:+"--het-group=$2"})
  # All of the job's CPUs on the node, whatever Slurm's version and the site's default binding.
  [[ " ${SRUN_OPTIONS[*]}" =~ \ --(cpus-per-|exact|exclusive) ]] || step+=(--whole)
  [[ " ${SRUN_OPTIONS[*]}" == *\ --hint* || -n "${SLURM_HINT}" ]] || step+=(--cpu-bind=none)
}
