#!/bin/bash
# The client's pinned tools, which a job of `benchsmith prepare` leaves in the shared packages folder.
# shellcheck disable=SC2034,SC2154 # Variables are shared with the library's other files.

# CLIENT_TOOLS, with the folders in which client/install.sh looks before it installs anything.
TOOLS_ENV=()

# find_tool NAME-VERSION --cache FOLDER
find_tool() {
  local name=$1 cache=$3 folder seen
  local -a groups=(client) source=("$1") inputs=() variables=() prepared=("$3/$1"-*/contents)
  [[ -f "${prepared[0]}" ]] || return 0
  locate_packages "${name}"
  ! has_packages "${folder}" || offer_tool
}

# Takes the caller's `folder` and `seen`.
offer_tool() {
  ((${#GROUP_IMAGE[@]} == 0)) || add_mount "${folder}" "${seen}" ro
  TOOLS_ENV=("${TOOLS_ENV[0]:-CLIENT_TOOLS=}${seen}/site:")
}
