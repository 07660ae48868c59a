#!/bin/bash
# Runs a script of stages on this machine, with no Slurm, for `benchsmith run --url`.
# usage: url.sh ID REQUEST
# shellcheck disable=SC2034 # Its variables are shared with the library's other files.
set -eo pipefail

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
  echo "This needs Bash 4.4 or later, and the one on the PATH is ${BASH_VERSION}." >&2
  exit 1
fi
# shellcheck source=/dev/null
source "${0%/*}/job.sh"
NODE_NAME=("${HOSTNAME}")

# In the place of srun, the task is a child of this shell.
prepare_step() {
  local name
  STEP_ROLE["$1"]=$3 STEP_NODE["$1"]=${HOSTNAME}
  step=(env)
  for name in "${!WITHHELD[@]}"; do step+=("--unset=${name}"); done
  step+=(bash "${JOB_RUNTIME}/job/task.sh" --open-files "${OPEN_FILES}" "${@:6}")
}

run_request "$@"
