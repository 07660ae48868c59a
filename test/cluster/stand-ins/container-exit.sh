#!/bin/bash
# Slurm's TaskEpilog, which runs where Pyxis's own hook does: inside the step, after each task, while srun waits.
# After a node's last task it removes the step's root, which takes STAND_IN_REMOVE_SECONDS. A named root stays.
name="${SLURM_JOB_ID}.${SLURM_STEP_ID:-batch}"
state="/run/pyxis/${name}"
[[ -f "${state}/tasks" ]] || exit 0

echo >>"${state}/exited"
mapfile exited <"${state}/exited"
IFS=, read -ra tasks <"${state}/tasks"
((${#exited[@]} == ${#tasks[@]})) || exit 0
PATH=/usr/bin
[[ -z "${STAND_IN_REMOVE_SECONDS:-}" ]] || sleep "${STAND_IN_REMOVE_SECONDS}" || exit
rm -rf "/local/enroot/pyxis_${name}" "${state}"
