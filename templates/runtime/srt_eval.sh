#!/usr/bin/env bash
# Scores a ready server on one suite at each entry of EVAL_CONC, and fails below EVAL_THRESHOLD.
# shellcheck source-path=SCRIPTDIR
set -eo pipefail
here="$(dirname "${BASH_SOURCE[0]}")"
source "${here}/client/common.sh"
source "${here}/client/install.sh"

check_inputs() {
  local -a needed=(
    EVAL_FRAMEWORK EVAL_SUITE EVAL_CONC EVAL_THRESHOLD EVAL_RESULT_DIR INFERENCEX_DIR ISL OSL
    MODEL MODEL_PREFIX FRAMEWORK PRECISION SPEC_DECODING RUNNER_TYPE DISAGG IS_MULTINODE PREFILL_GPUS DECODE_GPUS
  )
  [[ "${IS_MULTINODE}" != true ]] || needed+=({PREFILL,DECODE}_{NUM_WORKERS,TP,EP,DP_ATTN})
  [[ "${IS_MULTINODE}" != false ]] || needed+=(TP EP_SIZE DP_ATTENTION)
  [[ "${EVAL_FRAMEWORK}" != lm-eval ]] ||
    needed+=(EVAL_BACKEND EVAL_LIMIT EVAL_MAX_MODEL_LEN EVAL_MAX_TOKENS EVAL_DATASET LM_EVAL_VERSION)
  [[ "${EVAL_BACKEND}" != openai ]] || needed+=(TOKENIZER)
  check_env_vars "${needed[@]}"
  check_choice EVAL_FRAMEWORK lm-eval kimi-vendor minimax-vendor bfcl
  check_choice IS_MULTINODE true false
  [[ "${EVAL_FRAMEWORK}" != lm-eval ]] || check_choice EVAL_BACKEND openai openai-chat
  [[ "${EVAL_THRESHOLD}" =~ ^(ungated|[0-9]+(\.[0-9]+)?(e-[0-9]+)?)$ ]] ||
    refuse "EVAL_THRESHOLD is '${EVAL_THRESHOLD}', but must be a number or 'ungated'."
  [[ "${EVAL_FRAMEWORK}" != lm-eval || "${EVAL_LIMIT}" == all ]] || check_whole_numbers EVAL_LIMIT
}

prepare_harness() {
  local evals patch
  [[ "${INFERENCEX_DIR}" == none || -d "${INFERENCEX_DIR}" ]] ||
    fail "${INFERENCEX_DIR} does not exist. Point the cluster's paths.inferencex at an InferenceX checkout."
  evals="$(checkout_evals)"
  route="$(route_of "${EVAL_BACKEND}")"
  use_tool lm-eval "${LM_EVAL_VERSION}"
  ask eval_task "${evals}" "${scratch}"
  task_source="${answer%% *}" task="${answer#* }"
  echo "Running ${task_source}'s task for ${EVAL_SUITE}: ${task}"

  # lm-eval would send the submitter's own key, and log it when a request fails.
  harness=(env OPENAI_API_KEY=EMPTY)
  [[ "${EVAL_DATASET}" == hub ]] || harness+=(HF_HUB_OFFLINE=1 "HF_DATASETS_CACHE=${scratch}/datasets")
  # InferenceX scores a model's reasoning when its answer is empty, so comparable scores need the same patch.
  patch="${evals}/patches/lm_eval_sitecustomize.py"
  if [[ -f "${patch}" ]]; then
    mkdir "${scratch}/patch"
    cp "${patch}" "${scratch}/patch/sitecustomize.py"
    harness+=("PYTHONPATH=${scratch}/patch${PYTHONPATH:+:${PYTHONPATH}}")
  fi
  harness+=("${python}" -m lm_eval run)
}

run_harness() {
  local settings="model=${model},base_url=${url}${route},num_concurrent=${conc},max_length=${EVAL_MAX_MODEL_LEN}"
  local -a args=(
    --gen_kwargs "max_tokens=${EVAL_MAX_TOKENS},temperature=0,top_p=1"
    --tasks "${task}"
    --log_samples
    --output_path "$1"
  )
  if [[ "${EVAL_BACKEND}" == openai-chat ]]; then
    args+=(--model local-chat-completions --apply_chat_template)
    settings+=',eos_string=</s>,tokenized_requests=False'
  else
    args+=(--model local-completions)
    settings+=",tokenizer_backend=huggingface,tokenizer=${TOKENIZER},trust_remote_code=True"
  fi
  [[ "${EVAL_LIMIT}" == all ]] || args+=(--limit "${EVAL_LIMIT}")
  witnessed "${harness[@]}" "${args[@]}" --model_args "${settings},max_retries=5,timeout=1800"
}

prepare_vendor() {
  task_source=inferencex
  [[ -f "$(checkout_root)/infx/bench/eval/vendor.py" ]] ||
    fail "${INFERENCEX_DIR} has no ${EVAL_FRAMEWORK} adapter (infx/bench/eval/vendor.py). Update that checkout."
}

# InferenceX's runner knows each adapter's pinned verifier and Python. The server is already ready, hence EVAL_ONLY.
run_vendor() {
  witnessed env MODEL_NAME="${model}" EVAL_ONLY=false OPENAI_API_KEY=EMPTY PYTHONSAFEPATH=1 \
    PYTHONPATH="$(checkout_root)${PYTHONPATH:+:${PYTHONPATH}}" \
    python3 -m infx.bench eval --endpoint "${url}" --concurrency "${conc}" --stage-to "$1"
}

main() {
  check_inputs
  begin_stage eval EVAL_CONC "${EVAL_SUITE}"
  local runner=vendor point status failed=0
  [[ "${EVAL_FRAMEWORK}" != lm-eval ]] || runner=harness
  "prepare_${runner}"

  # A bad score at one concurrency says little about the next, so each is run.
  for point in "${concs[@]}"; do
    begin_point "${point}"
    status=0
    "run_${runner}" "${scratch}/conc${conc}" || status=$?
    if answer="$(call finish_eval "${scratch}/conc${conc}" "${conc}" "${status}" "${model}" "${task_source}")"; then
      record passed '' "${answer}"
    else
      record failed "${answer:-The eval files could not be staged.}" ''
      failed=1
    fi
  done
  ((failed == 0)) && call gate scores "${EVAL_RESULT_DIR}" "${concs[*]}" "${EVAL_THRESHOLD}" >&2
}

main
