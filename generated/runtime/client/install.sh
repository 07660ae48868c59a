# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # The lower-case variables are common.sh's.
# Finds or installs the pinned AIPerf and lm-eval, which engine images seldom have.

# use_tool PACKAGE VERSION PYTHON_RANGE [REQUIREMENT...] leaves in `python` an interpreter with exactly that version.
use_tool() {
  local package="$1" version="$2" python_range="$3" launcher candidate
  local -a candidates=(python3)
  # A tool installed by pipx or uv lives beside a Python of its own.
  if launcher="$(command -v "${package}")"; then
    candidates+=("$(dirname "$(readlink -f "${launcher}")")/python3")
  fi
  for candidate in "${candidates[@]}"; do
    if [[ "$("${candidate}" "${client_dir}/package_version.py" "${package}" 2>/dev/null)" == "${version}" ]]; then
      python="${candidate}"
      return
    fi
  done

  echo "Installing ${package} ${version} privately, since the image lacks that version."
  install_privately "${python_range}" "${package}==${version}" "${@:4}" ||
    fail "${package} ${version} is not in the client's image and could not be installed." \
      'Where nodes reach no package index, give the client an image that has it.'
  python="${scratch}/venv/bin/python3"
}

# The engine's own packages are left alone. uv also fetches a Python where the image's is too old.
install_privately() (
  local index
  export UV_CACHE_DIR="${scratch}/uv-cache" UV_PYTHON_INSTALL_DIR="${scratch}/uv-python"
  export PATH="${PATH}:${scratch}/uv/bin"
  # uv ignores pip's settings, which is where a site names its mirror.
  index="${PIP_INDEX_URL}"
  [[ -n "${index}" ]] || index="$(python3 -m pip config get global.index-url 2>/dev/null)"
  [[ -z "${index}" || -n "${UV_DEFAULT_INDEX}" ]] || export UV_DEFAULT_INDEX="${index}"
  { command -v uv >/dev/null || python3 -m pip install --quiet --no-cache-dir --target "${scratch}/uv" uv; } &&
    uv venv --quiet --python "$1" "${scratch}/venv" &&
    uv pip install --quiet --compile-bytecode --python "${scratch}/venv/bin/python3" "${@:2}"
)
