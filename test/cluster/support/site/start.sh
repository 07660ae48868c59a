#!/usr/bin/env bash
# Runs a cluster in FOLDER until standard input closes, which happens however the caller ends, then removes the folder.
# Every process lives in one PID namespace, so the kernel ends them all together.
# Usage: start.sh FOLDER NODES ACCOUNTING NEWER_SLURM OLDER_BASH SHARED_PATH...
set -uo pipefail

as_user=()
((EUID == 0)) || as_user=(--user --map-current-user --keep-caps)
unshare "${as_user[@]}" --pid --net --mount --uts --ipc --kill-child bash "$(dirname "$0")/login-node.sh" "$@"
status=$?
rm -rf "$1"
exit "${status}"
