# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # The lower-case variables are common.sh's.
# Finds or installs the pinned AIPerf and lm-eval, which engine images seldom have.

# use_tool PACKAGE VERSION leaves in `python` an interpreter with exactly that version.
use_tool() {
  ! has_tool "$1" "$2" || return 0
  echo "Installing $1 $2 privately, since the image lacks that version."
  install_tool "$1" "$2" "${scratch}" ||
    fail "$1 $2 is not in the client's image and could not be installed." \
      'Where nodes reach no package index, give the client an image that has it.'
  python="${scratch}/venv/bin/python3"
}

# has_tool PACKAGE VERSION sets `python` if it succeeds.
has_tool() {
  local launcher candidate
  local -a candidates=(python3) prepared
  # A tool installed by pipx or uv lives beside a Python of its own.
  if launcher="$(command -v "$1")"; then
    candidates+=("$(dirname "$(readlink -f "${launcher}")")/python3")
  fi
  list_prepared_pythons
  for candidate in "${candidates[@]}" "${prepared[@]}"; do
    if [[ "$("${candidate}" "${client_dir}/package_version.py" "$1" 2>/dev/null)" == "$2" ]]; then
      python="${candidate}"
      return
    fi
  done
  return 1
}

# Sets the caller's `prepared` to those that `benchsmith prepare` has left for this job.
list_prepared_pythons() {
  IFS=: read -r -a prepared <<<"${CLIENT_TOOLS}"
  prepared=("${prepared[@]/%//venv/bin/python3}")
}

# install_tool PACKAGE VERSION FOLDER
# The engine's own packages are left alone. uv also fetches a Python where the image's is too old.
install_tool() (
  local index range='>=3.11,<3.14'
  local -a wanted=("$1==$2")
  [[ "$1" != lm-eval ]] || range='>=3.10' wanted+=('lm-eval[api]' transformers)
  export UV_CACHE_DIR="${scratch}/uv-cache" UV_PYTHON_INSTALL_DIR="$3/uv-python"
  export PATH="${PATH}:${scratch}/uv/bin"
  # uv ignores pip's settings, which is where a site names its mirror.
  index="${PIP_INDEX_URL}"
  [[ -n "${index}" ]] || index="$(python3 -m pip config get global.index-url 2>/dev/null)"
  [[ -z "${index}" || -n "${UV_DEFAULT_INDEX}" ]] || export UV_DEFAULT_INDEX="${index}"
  { command -v uv >/dev/null || python3 -m pip install --quiet --no-cache-dir --target "${scratch}/uv" uv; } &&
    uv venv --quiet --python "${range}" "$3/venv" &&
    uv pip install --quiet --compile-bytecode --python "$3/venv/bin/python3" "${wanted[@]}"
)
