#!/bin/bash
# Generated from recipes/cpu-engines.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-dense (bf16)
# Engine: vllm
# Layout: 1 worker at tp1
# Nodes:  1 of cpu, with 1 GPU for workers
# Points: 200x16 at 1 4, then gsm8k at 4 (ungated), then profile at 4
#SBATCH --job-name=cpu-vllm-sweep
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
#SBATCH --signal=B:USR1@30
#SBATCH --no-requeue
#SBATCH --mem=0
set -eo pipefail

# Slurm runs a copy of this file, so ask it where the original is. A controller that is restarting gets five minutes.
until JOB_FACTS=$(SLURM_TIME_FORMAT=%s scontrol --details show job "${SLURM_JOB_ID}"); do
  ((SECONDS < 300)) || exit 1
  sleep 3
done
script=$(sed -n 's/^ *Command=//p' <<<"${JOB_FACTS}")
script=$(readlink -m "${script%%$'\n'*}")
# shellcheck source=/dev/null
source "${script%/*/*}/runtime/job/job.sh"

# The site: folders, images and nodes.
begin_job "${script}" \
  --name cpu-vllm-sweep \
  --runs "${JOB_PROJECT}/runs" \
  --containers none \
  --ready-seconds 900 \
  --load-stall-seconds 2700 \
  --open-files 1036

node 0 --runs 'agg,client' --ports 8000 --worker --gpus 1 --idle nvidia:0
check_nodes --weights "${JOB_PROJECT}/.cache/tiny/dense"

# What tunes the servers.
agg_env=(
  "HEAD_NODE_IP=${NODE_IP[0]}"
  PATH=/opt/engines/bin:/usr/bin:/bin
  OMP_NUM_THREADS=1
  TORCHDYNAMO_DISABLE=1
  GLOO_SOCKET_IFNAME=eth0
  MC_FORCE_TCP=1
  HF_HUB_OFFLINE=1
  DO_NOT_TRACK=1
  VLLM_NO_USAGE_STATS=1
  VLLM_CPU_OMP_THREADS_BIND=nobind
  VLLM_CACHE_ROOT=/var/tmp/vllm
  VLLM_SERVER_DEV_MODE=1
)
agg_args=(
  --served-model-name tiny-dense
  --enable-prefix-caching
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --max-model-len 1024
  --tensor-parallel-size 1
  --profiler-config "{\"profiler\":\"torch\",\"torch_profiler_dir\":\"${JOB_LOGS}/.traces/agg\",\"max_iterations\":5,\"ignore_frontend\":true}"
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
phase workers
start agg_w0 --group agg --node 0 \
  "${agg_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5200 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5400 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  VLLM_PORT=20000 \
  vllm serve "${JOB_PROJECT}/.cache/tiny/dense" \
  --host 0.0.0.0 \
  --port 8000 \
  --device-ids 0 \
  "${agg_args[@]}"
probe 'agg_w0 healthy' "http://${NODE_IP[0]}:8000/health" --of agg_w0
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  ISL=200
  OSL=16
  RANDOM_RANGE_RATIO=0.8
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai
  USE_CHAT_TEMPLATE=true
  CHAT_ENCODER=tokenizer
  "TOKENIZER=${JOB_PROJECT}/.cache/tiny/tokenizer"
  TRUST_REMOTE_CODE=true
  'PERCENTILE_METRICS=ttft,tpot,itl,e2el'
  'METRIC_PERCENTILES=90,99,99.9'
  LOAD_GENERATOR=aiperf
  AIPERF_VERSION=0.13.0
  EVAL_FRAMEWORK=lm-eval
  EVAL_SUITE=gsm8k
  EVAL_CONC=4
  EVAL_THRESHOLD=ungated
  EVAL_BACKEND=openai-chat
  EVAL_LIMIT=2
  EVAL_MAX_MODEL_LEN=1024
  EVAL_MAX_TOKENS=512
  "EVAL_DATASET=${JOB_PROJECT}/.cache/tiny/made-up-questions"
  LM_EVAL_VERSION=0.4.13
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=vllm
  SRT_GPUS_PER_NODE=2
  "SRT_WORKER_NODES=${NODE_NAME[0]}"
  "SRT_AGG_IPS=${NODE_IP[0]}"
  "SRT_AGG_ENDPOINTS=${NODE_IP[0]}:8000"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:8000/metrics"
  "LOG_DIR=${JOB_LOGS}"
  "EVAL_RESULT_DIR=${JOB_LOGS}/eval_results"
  INFERENCEX_DIR=none
  # Labels for the results.
  BENCHMARK_NAME=cpu-vllm-sweep
  EXP_NAME=tiny_200_16
  MODEL=tiny-dense
  MODEL_PREFIX=tiny
  PRECISION=bf16
  FRAMEWORK=vllm
  IMAGE=
  RUNNER_TYPE=cpu
  SPEC_DECODING=none
  IS_MULTINODE=false
  DISAGG=false
  TP=1
  EP_SIZE=1
  DP_ATTENTION=false
  PREFILL_GPUS=1
  DECODE_GPUS=0
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[{"label":"queue drained","path":"/metrics","expect":{"metrics":["vllm:num_requests_running","vllm:num_requests_waiting"],"atMost":0}},{"label":"cache flushed","path":"/reset_prefix_cache","body":{},"expect":{"lacks":"false"}}]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  'PROOF_REQUESTS=vllm:request_success_total{finished_reason=~"length|stop"}'
  'PROOF_TOKENS=vllm:prompt_tokens_total + vllm:generation_tokens_total'
  'PROOF_HELD=vllm:num_requests_running + vllm:num_requests_waiting'
  'PROOF_ERRORS=vllm:request_success_total{finished_reason=~"error"} + http_requests_total{status=~"5xx"}'
  'PROOF_GENERATION=POST /v1/completions'
)

find_tool aiperf-0.13.0 --cache "${JOB_PROJECT}/.cache/images/builds"
find_tool lm-eval-0.4.13 --cache "${JOB_PROJECT}/.cache/images/builds"
stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  env 'CONC_LIST=1 4' RANDOM_SEED=0 PROMPTS_PER_CONC=10 MIN_PROMPTS=1 WARMUPS_PER_CONC=2 bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"
stage eval-gsm8k --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_eval.sh"
stage fixed-sequence-profile --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  env CONC_LIST=4 RANDOM_SEED=1 PROMPTS_PER_CONC=1 MIN_PROMPTS=66 WARMUPS_PER_CONC=0 RESULT_PART=profile 'PROFILE_PLAN={"steps":5,"start":["/start_profile"],"body":{},"stop":["/stop_profile"],"ranks":{"agg":1},"remedy":"Start vLLM with --profiler-config, giving profiler, torch_profiler_dir and max_iterations."}' bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
