#!/usr/bin/env bash
# Fetches ahead of time, in the client's container, what a stage would. client.sh FUNCTION ARGUMENT...
# shellcheck source-path=SCRIPTDIR
set -eo pipefail
here="$(dirname "${BASH_SOURCE[0]}")"
source "${here}/../client/common.sh"
source "${here}/../client/install.sh"

scratch="$(mktemp -d)"
trap 'rm -rf "${scratch}"' EXIT

# There is no point to record a failure against.
fail() {
  refuse "$*"
}

# install NAME-VERSION FOLDER FINAL_FOLDER. Where the image has the tool, the folder stays empty, and says just that.
install() {
  local package="${1%-*}" version="${1##*-}" site="$2/site" base
  mkdir "${site}"
  printf '{"%s": "%s"}\n' "${package}" "${version}" >"$2/installed.json"
  ! has_tool "${package}" "${version}" || return 0
  install_tool "${package}" "${version}" "${site}" ||
    refuse "${package} ${version} is not in the client's image, and its nodes got it from no package index."
  # A Python that uv fetched moves with the folder.
  base="$(readlink "${site}/venv/bin/python")"
  [[ "${base}" == "$2"/* ]] || return 0
  find "${site}" -type l -lname "$2/*" -print0 | while IFS= read -rd '' link; do
    ln -sfnr "$(readlink "${link}")" "${link}"
  done
  base="$(<"${site}/venv/pyvenv.cfg")"
  printf '%s\n' "${base//"$2"/"$3"}" >"${site}/venv/pyvenv.cfg"
}

# download KIND ID. An image that lacks the Hub's client may have it in a tool's environment.
download() {
  local candidate
  local -a prepared
  list_prepared_pythons
  for candidate in "${prepared[@]}" python3; do
    ! "${candidate}" -c 'import huggingface_hub' 2>/dev/null || python="${candidate}"
  done
  PYTHONPATH="${here}/..${PYTHONPATH:+:${PYTHONPATH}}" "${python}" -m prepare.repository download "$@"
}

load_task() {
  use_tool lm-eval "${LM_EVAL_VERSION}"
  ask eval_task "$(checkout_evals)" "${scratch}"
  "${python}" -c 'import sys; from lm_eval.tasks import TaskManager; TaskManager().load(sys.argv[1])' "${answer#* }"
}

"$@"
