#!/usr/bin/env bash
# Measures one throughput point for each entry of CONC_LIST against a ready server, or searches up to it.
# The first failure ends the sweep.
# shellcheck source-path=SCRIPTDIR
set -eo pipefail
here="$(dirname "${BASH_SOURCE[0]}")"
source "${here}/client/common.sh"
source "${here}/client/install.sh"
source "${here}/client/aiperf.sh"

check_inputs() {
  local -a needed=(
    ISL OSL CONC_LIST RANDOM_RANGE_RATIO RANDOM_SEED PROMPTS_PER_CONC MIN_PROMPTS WARMUPS_PER_CONC REQUEST_RATE
    CLIENT_BACKEND USE_CHAT_TEMPLATE TOKENIZER TRUST_REMOTE_CODE PERCENTILE_METRICS METRIC_PERCENTILES
    LOAD_GENERATOR PREFILL_GPUS DECODE_GPUS
  )
  [[ "${USE_CHAT_TEMPLATE}" != true ]] || needed+=(CHAT_ENCODER)
  [[ "${LOAD_GENERATOR}" != inferencex ]] || needed+=(INFERENCEX_DIR)
  [[ "${LOAD_GENERATOR}" != aiperf ]] || needed+=(AIPERF_VERSION)
  check_env_vars "${needed[@]}"
  check_whole_numbers ISL OSL RANDOM_SEED PROMPTS_PER_CONC MIN_PROMPTS WARMUPS_PER_CONC PREFILL_GPUS DECODE_GPUS
  check_choice LOAD_GENERATOR inferencex aiperf
  check_choice CLIENT_BACKEND openai openai-chat
  check_choice USE_CHAT_TEMPLATE true false
  check_choice TRUST_REMOTE_CODE true false
  [[ "${USE_CHAT_TEMPLATE}" == true ]] || return 0
  check_choice CHAT_ENCODER tokenizer deepseek-v4
  [[ "${CLIENT_BACKEND}" == openai ]] ||
    refuse 'With openai-chat the server applies the chat template, so USE_CHAT_TEMPLATE must be false.'
  [[ "${LOAD_GENERATOR}" == inferencex || "${CHAT_ENCODER}" == tokenizer ]] ||
    refuse "The aiperf client cannot apply the ${CHAT_ENCODER} chat encoder. Use LOAD_GENERATOR=inferencex."
}

prepare_inferencex() {
  local root package=''
  root="$(checkout_root)"
  if [[ -f "${root}/infx/bench_serving/benchmark_serving.py" ]]; then
    package=infx.bench_serving.
    generator=(python3 -m "${package}benchmark_serving")
  elif [[ -f "${root}/utils/bench_serving/benchmark_serving.py" ]]; then
    root+=/utils/bench_serving
    generator=(python3 "${root}/benchmark_serving.py")
  else
    fail "${INFERENCEX_DIR} holds no benchmark_serving.py. Point paths.inferencex at an InferenceX checkout."
  fi
  export PYTHONPATH="${root}${PYTHONPATH:+:${PYTHONPATH}}"
  tokenizer_module="${package}backend_request_func"
}

run_inferencex() {
  local result="$1" prompts="$2" warmups="$3"
  local -a args=(
    --backend "${CLIENT_BACKEND}"
    --base-url "${url}"
    --endpoint "${route}"
    --model "${model}"
    --tokenizer "${TOKENIZER}"
    --dataset-name random
    --random-input-len "${ISL}"
    --random-output-len "${OSL}"
    --random-range-ratio "${RANDOM_RANGE_RATIO}"
    --seed "${RANDOM_SEED}"
    --max-concurrency "${conc}"
    --num-prompts "${prompts}"
    --num-warmups "${warmups}"
    --request-rate "${REQUEST_RATE}"
    --percentile-metrics "${PERCENTILE_METRICS}"
    --metric-percentiles "${METRIC_PERCENTILES}"
    --ignore-eos
    --disable-tqdm
    --save-result
    --result-dir "${result%/*}"
    --result-filename "${result##*/}"
  )
  [[ "${TRUST_REMOTE_CODE}" == false ]] || args+=(--trust-remote-code)
  [[ "${USE_CHAT_TEMPLATE}" == false ]] || args+=(--use-chat-template)
  [[ "${USE_CHAT_TEMPLATE}" == false || "${CHAT_ENCODER}" == tokenizer ]] || args+=(--dsv4)
  witnessed "${generator[@]}" "${args[@]}"
}

prepare_aiperf() {
  use_aiperf
  tokenizer_module=transformers
}

run_aiperf() {
  local result="$1" prompts="$2" warmups="$3" artifacts="$4" requests="${scratch}/requests.jsonl"
  local endpoint_type=completions
  [[ "${CLIENT_BACKEND}" == openai ]] || endpoint_type=chat
  local -a args=(
    --endpoint "${route}"
    --endpoint-type "${endpoint_type}"
    --input-file "${requests}"
    --custom-dataset-type single_turn
    --dataset-sampling-strategy sequential
    # Unused here, but the default corpus takes seconds to tokenise.
    --prompt-corpus random
    --random-seed "${RANDOM_SEED}"
    --request-count "${prompts}"
    --extra-inputs temperature:0 ignore_eos:true
    --connection-reuse-strategy never
    --no-server-metrics
  )
  [[ "${TRUST_REMOTE_CODE}" == false ]] || args+=(--tokenizer-trust-remote-code)
  [[ "${REQUEST_RATE}" == inf ]] || args+=(--request-rate "${REQUEST_RATE}" --arrival-pattern poisson)
  ((warmups == 0)) || args+=(--warmup-request-count "${warmups}")
  ask prompts "${requests}" "${prompts}" "${warmups}"
  local status=0
  aiperf_profile "${artifacts}" '' "${args[@]}" || status=$?
  # AIPerf also fails when its requests do, and then the records say why.
  [[ ! -s "${artifacts}/profile_export.jsonl" ]] ||
    ask aiperf_result "${artifacts}/profile_export.jsonl" "${model}" "${conc}" "${prompts}" "${result}"
  return "${status}"
}

measure() {
  local folder="${results}/sa-bench_isl_${ISL}_osl_${OSL}" status=0
  local gpus="gpus_$((PREFILL_GPUS + DECODE_GPUS))_ctx_${PREFILL_GPUS}_gen_${DECODE_GPUS}"
  local prompts=$((PROMPTS_PER_CONC * conc > MIN_PROMPTS ? PROMPTS_PER_CONC * conc : MIN_PROMPTS))
  local result="${folder}/results_concurrency_${conc}_${gpus}.json"
  local artifacts="${results}/aiperf/${ISL}_${OSL}_conc${conc}"
  mkdir -p "${folder}"
  rm -f "${result}"
  echo "Concurrency ${conc}: ${prompts} prompts of ${ISL}/${OSL} tokens to ${model}"
  "run_${LOAD_GENERATOR}" "${result}" "${prompts}" "$((WARMUPS_PER_CONC * conc))" "${artifacts}" || status=$?
  judge finish_point "${result}" "${conc}" "${status}" "${artifacts}/profile_export.jsonl"
}

main() {
  check_inputs
  begin_stage fixedSeq CONC_LIST
  route="$(route_of "${CLIENT_BACKEND}")"
  "prepare_${LOAD_GENERATOR}"
  ask tokenizer_check "${tokenizer_module}" "${url}${route}" "${model}"
  each_point measure
}

main
