#!/bin/bash
# No containers: processes run on the nodes themselves, and see the host's paths.
# shellcheck disable=SC2034 # Upper-case variables are shared with the library's other files and with the script.

JOB_LOGS=${RUN_DIR}/logs JOB_RUNTIME=${RUN_DIR}/files/runtime
SETUP_ONCE_PER=node
STOP_SECONDS=7
RUNTIME_VARIABLES=()

container_for() {
  CONTAINER_WORDS=()
}
