# shellcheck shell=bash
# shellcheck disable=SC2154 # The lower-case variables come from common.sh and install.sh.
# The released AIPerf, as both the fixed-sequence and the trace client drive it.

use_aiperf() {
  use_tool aiperf "${AIPERF_VERSION}"
}

# Offline, as its pools that build prompts always are, AIPerf refuses a folder and takes only a name in the Hub cache.
# So the folder becomes local/tokenizer in a cache of its own, file by file, since AIPerf may add a config.json there.
cache_tokenizer() {
  local entry="$1/models--local--tokenizer"
  [[ ! -d "${entry}" ]] || return 0
  mkdir -p "${entry}/refs" "${entry}/snapshots/main"
  printf main >"${entry}/refs/main"
  ln -s "$(realpath "${TOKENIZER}")"/* "${entry}/snapshots/main"
}

# aiperf_profile ARTIFACT_DIR TRACE_FILE ARGS... The trace file may be ''.
aiperf_profile() {
  local artifacts="$1" trace="$2" name="${TOKENIZER}" status=0
  local -a hub=()
  if [[ -d "${TOKENIZER}" ]]; then
    cache_tokenizer "${scratch}/hub"
    name=local/tokenizer hub=("HF_HUB_CACHE=${scratch}/hub" HF_HUB_OFFLINE=1)
  fi
  rm -rf "${artifacts}"
  # Long prompts take minutes to load, and the cache of them would outlive the job.
  AIPERF_DATASET_CONFIGURATION_TIMEOUT=1800 AIPERF_SERVICE_PROFILE_CONFIGURE_TIMEOUT=1800 \
    AIPERF_DATASET_MMAP_CACHE_ENABLED=false witnessed env "${hub[@]}" "${python}" -m aiperf profile \
    --url "${url}" \
    --model "${model}" \
    --tokenizer "${name}" \
    --concurrency "${conc}" \
    --streaming \
    --use-server-token-count \
    --export-outputs-json \
    --no-gpu-telemetry \
    --ui-type none \
    --output-artifact-dir "${artifacts}" \
    "${@:3}" || status=$?
  # A copy of every prompt, which can run to gigabytes.
  rm -f "${artifacts}/inputs.json"
  # A crash of AIPerf says more than the files that it left unfinished.
  if ((status == 0)); then ask sizes "${artifacts}" "${trace}"; fi
  return "${status}"
}
