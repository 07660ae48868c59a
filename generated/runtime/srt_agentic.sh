#!/usr/bin/env bash
# Replays coding-agent traces against a ready server, at the one concurrency in CONC_LIST, or searches up to it.
# shellcheck source-path=SCRIPTDIR
set -eo pipefail
here="$(dirname "${BASH_SOURCE[0]}")"
source "${here}/client/common.sh"
source "${here}/client/install.sh"
source "${here}/client/aiperf.sh"

check_inputs() {
  local -a needed=(CONC_LIST DURATION AIPERF_WARMUP_REQUESTS_PER_LANE LOAD_GENERATOR)
  [[ "${LOAD_GENERATOR}" != aiperf ]] || needed+=(AIPERF_VERSION TRACE_FILE TOKENIZER)
  [[ "${LOAD_GENERATOR}" != inferencex ]] ||
    needed+=(INFERENCEX_DIR WEKA_LOADER_OVERRIDE MODEL MODEL_PREFIX FRAMEWORK PRECISION IS_MULTINODE KV_OFFLOADING)
  check_env_vars "${needed[@]}"
  check_whole_numbers DURATION AIPERF_WARMUP_REQUESTS_PER_LANE
  check_choice LOAD_GENERATOR inferencex aiperf
}

# Only the checkout's own script knows the scenario and flags that go with the AIPerf build that it pins.
replay_inferencex() {
  local root entry
  root="$(checkout_root)"
  entry="${root}/benchmarks/srt_agentic.sh"
  [[ -f "${entry}" ]] || entry="${root}/benchmarks/multi_node/agentic_srt.sh"
  [[ -f "${entry}" ]] ||
    fail "${INFERENCEX_DIR} holds no AgentX client. Point the cluster's paths.inferencex at an InferenceX checkout."
  [[ ! -d "${root}/utils/aiperf" || -f "${root}/utils/aiperf/pyproject.toml" ]] ||
    fail "${root}/utils/aiperf is empty. Run 'git submodule update --init' in that checkout."
  local -a settings=(
    CONC="${conc}"
    CONC_LIST="${conc}"
    SERVED_MODEL_NAME="${model}"
    # It loads its tokenizer from this.
    MODEL="$(as_cached "${MODEL:?}")"
    AIPERF_SERVER_URL="${url}"
    PORT="${SRT_FRONTEND_PORT}"
    INFMAX_CONTAINER_WORKSPACE="${root}"
    AIPERF_RUNTIME_DIR="${scratch}/aiperf"
    RESULT_DIR="${results}/agentic"
    AGENTIC_OUTPUT_DIR="${results}/agentic"
    RESULT_FILENAME=inferencex
    IS_AGENTIC=1
    EVAL_ONLY=false
    # Fast mode is already in DURATION and the warm-up count, which this switch would overrule.
    AIPERF_EXPERIMENTAL_FAST=0
    # Power is sampled by the launcher, over the window that this script writes.
    ENABLE_AGENTX_POWER=0
    REQUIRE_POWER=0
  )
  witnessed env "${settings[@]}" bash "${entry}"
}

prepare_aiperf() {
  traces="${TRACE_FILE}"
  [[ -s "${TRACE_FILE}" ]] || fail "The trace file ${TRACE_FILE} is missing or empty."
  # AIPerf takes a byte-order mark for bad JSON.
  if [[ -f "${traces}" && "$(head -c 3 "${traces}")" == $'\xef\xbb\xbf' ]]; then
    traces="${scratch}/${TRACE_FILE##*/}"
    tail -c +4 "${TRACE_FILE}" >"${traces}"
  fi
  use_aiperf
}

replay_aiperf() {
  local warmups=$((AIPERF_WARMUP_REQUESTS_PER_LANE * conc))
  local -a extra_inputs metrics_urls
  read -r -a extra_inputs <<<"${AIPERF_EXTRA_INPUTS}"
  IFS=, read -r -a metrics_urls <<<"${AIPERF_SERVER_METRICS_URLS}"
  local -a args=(
    --endpoint-type chat
    --input-file "${traces}"
    --no-fixed-schedule
    --benchmark-duration "${DURATION}"
    --random-seed 42
    # A trace that comes round again would otherwise find all of itself in the prefix cache.
    --cache-bust first_turn_prefix
    --tokenizer-trust-remote-code
    --extra-inputs ignore_eos:true "${extra_inputs[@]}"
  )
  ((warmups == 0)) || args+=(--warmup-request-count "${warmups}")
  if ((${#metrics_urls[@]} > 0)); then
    args+=(--server-metrics "${metrics_urls[@]}")
  else
    args+=(--no-server-metrics)
  fi
  aiperf_profile "${results}/agentic/conc_${conc}/aiperf_artifacts" "${traces}" "${args[@]}"
}

replay() {
  local status=0
  "replay_${LOAD_GENERATOR}" || status=$?
  judge finish_replay "${results}/agentic/conc_${conc}" "${conc}" "${status}"
}

main() {
  check_inputs
  begin_stage agentic CONC_LIST
  ((${#concs[@]} == 1)) || fail "A replay needs fresh servers for each concurrency, but CONC_LIST is '${CONC_LIST}'."
  [[ "${LOAD_GENERATOR}" != aiperf ]] || prepare_aiperf
  each_point replay
}

main
