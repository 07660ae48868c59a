#!/usr/bin/env bash
# Installs what the tests need on Debian 12, or with "demo" only what `npm run demo` needs. Safe to run again.
# Debian's packages go on the machine. The rest goes into one folder outside the checkout, whose bin/ is printed.
set -euo pipefail

engine_support="$(cd "$(dirname "$0")/../engines/support" && pwd)"
tools="${BENCHSMITH_TOOLS:-${XDG_CACHE_HOME:-${HOME}/.cache}/benchsmith/tools}"
engine_site="${tools}/engines/lib/python3.12/site-packages"

debian=(iproute2 munge patchelf procps python3-venv shellcheck slurm-client slurmctld slurmd)
slurm=(libpmix2t64 {slurm-client,slurmctld,slurmd,slurmdbd}'=24.11.*')
conda=('llama.cpp=9222=cpu*')
programs=(llama-server)
nodes=() shells=() engines=() wheels=()
python=(aiperf==0.13.0 gguf==0.19.0 'lm-eval[api]==0.4.13' transformers==5.24.1)

case "${1:-all}" in
  demo) ;;
  all)
    debian+=(chromium etcd-server fonts-dejavu-core libpmix-dev nats-server nginx-light squashfs-tools)
    debian+=(binutils gcc libc6-dev mariadb-server-core slurmdbd)
    conda+=(actionlint=1.7.12 apptainer=1.4.5 shellcheck=0.11.0)
    programs+=(actionlint apptainer)
    nodes+=(22.22.3 24.16.0)
    shells+=(bash=4.4.18)
    python+=(ai-dynamo==1.6.1 mypy==2.5.0 pyyaml==6.0.5 ruff==0.17.8 sglang-router==0.3.2 vllm-router==0.1.17)
    wheels+=(ai-dynamo==1.3.1 ai-dynamo-runtime==1.3.1 pydantic==2.13.0 pydantic-core==2.46.0)
    engines+=(ai-dynamo==1.3.1 ai-dynamo-runtime==1.3.1 nixl==1.5.2 nixl-cu12==1.5.2 sglang==0.5.14 vllm==0.25.1)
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

# Debian 12 has Slurm 22.05 and Debian 13 has 24.11. The newer one is only unpacked, and a test cluster lays it over /usr.
# Its programs are pointed at their own copy of Debian 13's libraries, so that nothing else runs on those.
install_slurm() {
  local work="${tools}/slurm.part" libraries=/usr/lib/slurm-24.11 mirror system deb
  local -a apt=(apt-get -qq -o Dir::Etc::sourcelist="${work}/sources.list" -o Dir::Etc::sourceparts=-
    -o Dir::Cache="${work}" -o Dir::State::lists="${work}/lists" -o Dir::State::status=/dev/null -o APT::Sandbox::User=)
  rm -rf "${work}"
  mkdir -p "${work}"/{lists/partial,archives/partial,libraries,root/usr/lib}
  # shellcheck disable=SC2016 # apt expands it.
  mirror="$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main')"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror%%$'\n'*} trixie main" >"${work}/sources.list"
  "${apt[@]}" -o APT::Update::Error-Mode=any update
  "${apt[@]}" install --download-only --no-install-recommends "$@"
  for deb in "${work}"/archives/{lib,zlib}*.deb; do dpkg-deb --extract "${deb}" "${work}/libraries"; done
  for deb in "${work}"/archives/{slurm,libpmix}*.deb; do dpkg-deb --extract "${deb}" "${work}/root"; done
  system="/usr/lib/$(uname -m)-linux-gnu"
  mv "${work}/libraries${system}" "${work}/root${libraries}"
  patchelf --set-interpreter "${libraries}/$(basename "${work}/root${libraries}"/ld-linux*)" \
    --force-rpath --set-rpath "${system}/slurm-wlm:${libraries}" "${work}"/root/usr/{bin,sbin}/*
  rm -rf "${tools}/slurm"
  mv "${work}/root/usr" "${tools}/slurm"
  rm -rf "${work}"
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
  # Debian's is older than the one that users' npm package fetches.
  [[ "$*" != *shellcheck* ]] || ln -sf ../conda/bin/shellcheck "${tools}/bin/shellcheck11"
}

# The install test runs the package on these as node22 and node24.
install_nodes() {
  local version
  for version in "$@"; do
    conda_environment "node${version%%.*}" "nodejs=${version}"
    ln -sf "../node${version%%.*}/bin/node" "${tools}/bin/node${version%%.*}"
  done
}

# A test cluster lays this over its own Bash.
install_bash() {
  conda_environment bash4 "$@"
}

# Usage: uv_install PREFIX ARGUMENT...
uv_install() {
  "${tools}/bin/uv" pip install --quiet --system-certs --python "$1/bin/python3" "${@:2}"
}

install_python() {
  # Dynamo asks for its simulator, which the tests never load and which is published only on NVIDIA's own index.
  uv_install "${tools}" --excludes <(echo aisimulate) "$@"
  # Jobs write no bytecode, so every start of AIPerf or lm-eval would compile again. What they never load is left out.
  "${tools}/bin/python3" -m compileall -qq -j 0 "${tools}/lib" \
    -x '/(tests|kubernetes\w*|plotly|bokeh|mypyc?|sqlalchemy|transformers/models/(?!auto/)\w+)/' || true
}

# For a job to install, since the test cluster reaches no index.
install_wheels() {
  "${tools}/bin/pip" download --quiet --no-deps --dest "${tools}/wheels" "$@"
}

# Real engines get an environment of their own, since they need other versions of Python, transformers and Dynamo.
install_engines() {
  local prefix="${tools}/engines" site="${engine_site}" etcd
  # Without rdma-core's libibverbs, both engines say that Mooncake is not installed.
  conda_environment engines python=3.12 pytorch-cpu=2.10 'torchvision=0.25=cpu*' numpy=2.3 rdma-core
  uv_install "${prefix}" --excludes <(printf '%s\n' torch torchvision) --requirements "${engine_support}/requirements.txt"
  uv_install "${prefix}" --no-deps "${engines[@]}"
  # NIXL's etcd client brings a second protobuf, which crashes beside PyTorch's. No engine calls it, so it is emptied.
  etcd="$(echo "${site}"/nixl_cu12.libs/libetcd-cpp-api-core-*.so)"
  rm "${etcd}" # uv links it to its cache.
  nm -Du "${site}"/.nixl_cu12*/libnixl.so | awk '/etcd/ { print "void " $2 "(void) {}" }' |
    gcc -shared -fPIC -xc - -o "${etcd}"
  # So that it also starts where a container mounts the environment under another path.
  sed -i '1c #!/usr/bin/env python3' "${prefix}/bin/vllm"
  # GPU kernels, which nothing here can load.
  rm -rf "${site}"/nixl_ep* "${site}"/triton/backends/nvidia/{bin,lib}
  find "${site}/vllm" -name '*.so' -delete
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
    ((${#shells[@]} == 0)) || once install_bash "${shells[@]}"
  } &
  jobs+=("$!")
  install_debian python3-venv
  [[ -x "${tools}/bin/pip" ]] || /usr/bin/python3 -m venv "${tools}"
  [[ -x "${tools}/bin/uv" ]] || "${tools}/bin/pip" install --quiet uv==0.13.15
  once install_python "${python[@]}" &
  jobs+=("$!")
  install_debian "${debian[@]}"
  once install_slurm "${slurm[@]}"
  for job in "${jobs[@]}"; do wait "${job}" || status=1; done
  ((status == 0 && ${#engines[@]} > 0)) || return "${status}"
  once install_wheels "${wheels[@]}"
  once install_engines "${engines[@]}" "$(cksum <"${engine_support}/requirements.txt")"
  cp -R "${engine_support}/vllm-on-cpu/." "${engine_site}"
}

main >&2
echo "${tools}/bin"
