# shellcheck shell=bash disable=SC2034 # The script that sources this reads the variables.
# Stands in for runtime/job/job.sh: each call that a script makes is printed, and nothing is started.
JOB_PROJECT=/project JOB_LOGS=/logs JOB_RUNTIME=/benchsmith JOB_TEMP=/tmp/job
NODE_IP=(ip{0..99}) NODE_NAME=(node{0..99})
# shellcheck source=/dev/null
source "${BASH_SOURCE[0]%/*}/repeat.sh"
# shellcheck disable=SC2123 # No real program may stand in for one of the functions.
PATH=/nonexistent

command_not_found_handle() {
  printf '%s\0' "$@"
  printf '\1'
}
