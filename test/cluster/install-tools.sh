#!/usr/bin/env bash
# Installs what the tests need on Debian 12, or with "demo" only what `npm run demo` needs. Safe to run again.
# Debian's packages go on the machine. The rest goes into one folder outside the checkout, whose bin/ is printed.
set -euo pipefail

tools="${BENCHSMITH_TOOLS:-${XDG_CACHE_HOME:-${HOME}/.cache}/benchsmith/tools}"

debian=(iproute2 munge procps python3-venv shellcheck slurm-client slurmctld slurmd)
conda=('llama.cpp=9222=cpu*')
programs=(llama-server)
nodes=()
python=(aiperf==0.13.0 gguf==0.19.0 'lm-eval[api]==0.4.13' transformers==5.24.1)

case "${1:-all}" in
  demo) ;;
  all)
    debian+=(chromium etcd-server fonts-dejavu-core libpmix-dev nats-server nginx-light squashfs-tools)
    debian+=(mariadb-server-core slurmdbd)
    conda+=(actionlint=1.7.12 apptainer=1.4.5)
    programs+=(actionlint apptainer)
    nodes+=(22.22.3 24.16.0)
    python+=(ai-dynamo==1.6.1 mypy==2.5.0 pyyaml==6.0.5 ruff==0.17.8 sglang-router==0.3.2 vllm-router==0.1.17)
    ;;
  *)
    echo "Usage: $0 [all|demo]" >&2
    exit 2
    ;;
esac

install_debian() {
  local package
  local -a missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    [[ "$(dpkg-query -W -f '${db:Status-Status}' "${package}" 2>/dev/null)" == installed ]] || missing+=("${package}")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Usage: conda_environment NAME PACKAGE...
conda_environment() {
  local prefix="${tools}/$1" action=create
  shift
  if ! command -v micromamba >/dev/null; then
    echo "Put micromamba on the PATH first. It is one file: see 'Micromamba Installation' in the Mamba manual." >&2
    return 1
  fi
  [[ ! -d "${prefix}/conda-meta" ]] || action=install
  micromamba "${action}" --yes --quiet --prefix "${prefix}" --override-channels --channel conda-forge "$@"
}

# An environment's own bin/ would hide Debian's programs, so only chosen ones reach the PATH.
install_conda() {
  local program
  conda_environment conda "$@"
  for program in "${programs[@]}"; do ln -sf "../conda/bin/${program}" "${tools}/bin/"; done
}

# The install test runs the package on these as node22 and node24.
install_nodes() {
  local version
  for version in "$@"; do
    conda_environment "node${version%%.*}" "nodejs=${version}"
    ln -sf "../node${version%%.*}/bin/node" "${tools}/bin/node${version%%.*}"
  done
}

install_python() {
  "${tools}/bin/pip" install --quiet uv==0.13.15
  # Dynamo asks for its simulator, which the tests never load and which is published only on NVIDIA's own index.
  "${tools}/bin/uv" pip install --quiet --system-certs --python "${tools}/bin/python3" --excludes <(echo aisimulate) "$@"
  # Jobs write no bytecode, so every start of AIPerf or lm-eval would compile again. What they never load is left out.
  "${tools}/bin/python3" -m compileall -qq -j 0 "${tools}/lib" \
    -x '/(tests|kubernetes\w*|plotly|bokeh|mypyc?|sqlalchemy|transformers/models/(?!auto/)\w+)/' || true
}

# Skips an installer that has already succeeded with all of these packages.
once() {
  local installer="$1" stamp="${tools}/$1.done"
  shift
  if [[ -f "${stamp}" ]] && ! grep -qvxFf "${stamp}" <(printf '%s\n' "$@"); then return; fi
  echo "Installing $*" >&2
  "${installer}" "$@"
  printf '%s\n' "$@" >"${stamp}"
}

main() {
  local job status=0
  local -a jobs=()
  mkdir -p "${tools}/bin"
  exec 9>"${tools}/lock"
  flock 9
  {
    once install_conda "${conda[@]}"
    ((${#nodes[@]} == 0)) || once install_nodes "${nodes[@]}"
  } &
  jobs+=("$!")
  install_debian python3-venv
  [[ -x "${tools}/bin/pip" ]] || /usr/bin/python3 -m venv "${tools}"
  once install_python "${python[@]}" &
  jobs+=("$!")
  install_debian "${debian[@]}"
  for job in "${jobs[@]}"; do wait "${job}" || status=1; done
  return "${status}"
}

main >&2
echo "${tools}/bin"
