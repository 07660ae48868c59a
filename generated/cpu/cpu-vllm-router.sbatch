#!/bin/bash
# Generated from recipes/cpu-engines.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-dense (bf16)
# Engine: vllm, behind vllm-router
# Layout: 2 workers at tp1
# Nodes:  1 of cpu, with 2 GPUs for workers
# Points: 200x16 at 1 8
#SBATCH --job-name=cpu-vllm-router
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
  --name cpu-vllm-router \
  --runs "${JOB_PROJECT}/runs" \
  --containers none \
  --ready-seconds 900 \
  --load-stall-seconds 2700 \
  --open-files 1048

node 0 --runs 'agg,frontend,client' --ports '6100,6132,8000,29000' --worker --gpus 2 --idle nvidia:0,1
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
)
agg_args=(
  --served-model-name tiny-dense
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --max-model-len 472
  --no-enable-prefix-caching
  --tensor-parallel-size 1
)

frontend_args=(
  vllm-router
  --worker-urls "http://${NODE_IP[0]}:6100" "http://${NODE_IP[0]}:6132"
  --host 0.0.0.0
  --port 8000
  --worker-startup-timeout-secs 900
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
  --port 6100 \
  --device-ids 0 \
  "${agg_args[@]}"
start agg_w1 --group agg --node 0 \
  "${agg_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5201 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5401 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  VLLM_PORT=20050 \
  vllm serve "${JOB_PROJECT}/.cache/tiny/dense" \
  --host 0.0.0.0 \
  --port 6132 \
  --device-ids 1 \
  "${agg_args[@]}"
probe 'agg_w0 healthy' "http://${NODE_IP[0]}:6100/health" --of agg_w0
probe 'agg_w1 healthy' "http://${NODE_IP[0]}:6132/health" --of agg_w1
wait_until_ready

phase frontend
start frontend --group frontend --node 0 \
  "${frontend_args[@]}"
probe '2 agg registered' "http://${NODE_IP[0]}:8000/workers" --of frontend \
  '{"expect":{"fields":["stats.decode_count","stats.regular_count"],"atLeast":2}}'
health_pages \
  agg_w0 "http://${NODE_IP[0]}:6100/health" \
  agg_w1 "http://${NODE_IP[0]}:6132/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000" \
  --worker-generation 'POST /v1/completions'

# What sets the workload.
client_env=(
  ISL=200
  OSL=16
  'CONC_LIST=1 8'
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=1
  WARMUPS_PER_CONC=2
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
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=vllm-router
  SRT_GPUS_PER_NODE=2
  "SRT_WORKER_NODES=${NODE_NAME[0]}"
  "SRT_AGG_IPS=${NODE_IP[0]},${NODE_IP[0]}"
  "SRT_AGG_ENDPOINTS=${NODE_IP[0]}:6100,${NODE_IP[0]}:6132"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:6100/metrics,http://${NODE_IP[0]}:6132/metrics"
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=cpu-vllm-router
  EXP_NAME=tiny_200_16
  MODEL=tiny-dense
  MODEL_PREFIX=tiny
  PRECISION=bf16
  FRAMEWORK=vllm
  IMAGE=
  RUNNER_TYPE=cpu
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=false
  PREFILL_NUM_WORKERS=2
  PREFILL_TP=1
  PREFILL_EP=1
  PREFILL_DP_ATTN=false
  DECODE_NUM_WORKERS=0
  DECODE_TP=1
  DECODE_EP=1
  DECODE_DP_ATTN=false
  PREFILL_GPUS=2
  DECODE_GPUS=0
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[{"label":"queue drained","path":"/metrics","expect":{"metrics":["vllm:num_requests_running","vllm:num_requests_waiting"],"atMost":0}}]'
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
stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
