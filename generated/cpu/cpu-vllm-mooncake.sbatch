#!/bin/bash
# Generated from recipes/cpu-engines.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-dense (bf16)
# Engine: vllm, behind vllm-router
# Layout: 2 prefill workers at tp1, 1 decode worker at tp1
# Nodes:  2 of cpu, with 3 GPUs for workers
# Points: 200x16 at 2
#SBATCH --job-name=cpu-vllm-mooncake
#SBATCH --nodes=2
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

# `repeat N` runs a command N times. N words follow every EACH, and each time takes the next of them.

# The site: folders, images and nodes.
begin_job "${script}" \
  --name cpu-vllm-mooncake \
  --runs "${JOB_PROJECT}/runs" \
  --containers none \
  --ready-seconds 900 \
  --load-stall-seconds 2700 \
  --open-files 1030

node 0 --runs 'prefill,frontend,client' --ports '6100,5400,6132,5401,8000,29000' --worker --gpus 2 --idle nvidia:0,1
node 1 --runs decode --ports 6100 --worker --gpus 1 --idle nvidia:0
check_nodes --weights "${JOB_PROJECT}/.cache/tiny/dense"

# What tunes the servers.
env_of_both_roles=(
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

prefill_env=(
  "${env_of_both_roles[@]}"
)
prefill_args=(
  --served-model-name tiny-dense
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --kv-transfer-config '{"kv_connector":"MooncakeConnector","kv_role":"kv_producer"}'
  --max-model-len 472
  --no-enable-prefix-caching
  --tensor-parallel-size 1
)

decode_env=(
  "${env_of_both_roles[@]}"
)
decode_args=(
  --served-model-name tiny-dense
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --kv-transfer-config '{"kv_connector":"MooncakeConnector","kv_role":"kv_consumer"}'
  --max-model-len 472
  --no-enable-prefix-caching
  --tensor-parallel-size 1
)

frontend_args=(
  vllm-router
  --vllm-pd-disaggregation
  --prefill "http://${NODE_IP[0]}:6100" 5400
  --prefill "http://${NODE_IP[0]}:6132" 5401
  --decode "http://${NODE_IP[1]}:6100"
  --host 0.0.0.0
  --port 8000
  --worker-startup-timeout-secs 900
  --policy round_robin
  --kv-connector mooncake
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
phase workers
start prefill_w0 --group prefill --node 0 \
  "${prefill_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5200 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5400 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  VLLM_PORT=20000 \
  VLLM_MOONCAKE_BOOTSTRAP_PORT=5400 \
  "VLLM_DP_MASTER_IP=${NODE_IP[0]}" \
  vllm serve "${JOB_PROJECT}/.cache/tiny/dense" \
  --host 0.0.0.0 \
  --port 6100 \
  --device-ids 0 \
  "${prefill_args[@]}"
start prefill_w1 --group prefill --node 0 \
  "${prefill_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5201 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5401 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  VLLM_PORT=20050 \
  VLLM_MOONCAKE_BOOTSTRAP_PORT=5401 \
  "VLLM_DP_MASTER_IP=${NODE_IP[0]}" \
  vllm serve "${JOB_PROJECT}/.cache/tiny/dense" \
  --host 0.0.0.0 \
  --port 6132 \
  --device-ids 1 \
  "${prefill_args[@]}"
start decode_w0 --group decode --node 1 \
  "${decode_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5202 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5402 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[1]}" \
  VLLM_PORT=20100 \
  vllm serve "${JOB_PROJECT}/.cache/tiny/dense" \
  --host 0.0.0.0 \
  --port 6100 \
  --device-ids 0 \
  "${decode_args[@]}"
repeat 3 probe EACH 'prefill_w0 healthy' 'prefill_w1 healthy' 'decode_w0 healthy' \
  EACH "http://${NODE_IP[0]}:6100/health" "http://${NODE_IP[0]}:6132/health" "http://${NODE_IP[1]}:6100/health" \
  --of EACH prefill_w0 prefill_w1 decode_w0
wait_until_ready

phase frontend
start frontend --group frontend --node 0 \
  "${frontend_args[@]}"
probe '2 prefill registered' "http://${NODE_IP[0]}:8000/workers" --of frontend \
  '{"expect":{"fields":["stats.prefill_count"],"atLeast":2}}'
probe '1 decode registered' "http://${NODE_IP[0]}:8000/workers" --of frontend \
  '{"expect":{"fields":["stats.decode_count","stats.regular_count"],"atLeast":1}}'
health_pages \
  prefill_w0 "http://${NODE_IP[0]}:6100/health" \
  prefill_w1 "http://${NODE_IP[0]}:6132/health" \
  decode_w0 "http://${NODE_IP[1]}:6100/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000" \
  --worker-generation 'POST /v1/completions'

# What sets the workload.
client_env=(
  ISL=200
  OSL=16
  CONC_LIST=2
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
  "SRT_WORKER_NODES=${NODE_NAME[0]},${NODE_NAME[1]}"
  "SRT_PREFILL_IPS=${NODE_IP[0]},${NODE_IP[0]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[0]}:6100,${NODE_IP[0]}:6132"
  "SRT_DECODE_IPS=${NODE_IP[1]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[1]}:6100"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:6100/metrics,http://${NODE_IP[0]}:6132/metrics,http://${NODE_IP[1]}:6100/metrics"
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=cpu-vllm-mooncake
  EXP_NAME=tiny_200_16
  MODEL=tiny-dense
  MODEL_PREFIX=tiny
  PRECISION=bf16
  FRAMEWORK=vllm-disagg
  IMAGE=
  RUNNER_TYPE=cpu
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  KV_P2P_TRANSFER=mooncake
  PREFILL_NUM_WORKERS=2
  PREFILL_TP=1
  PREFILL_EP=1
  PREFILL_DP_ATTN=false
  DECODE_NUM_WORKERS=1
  DECODE_TP=1
  DECODE_EP=1
  DECODE_DP_ATTN=false
  PREFILL_GPUS=2
  DECODE_GPUS=1
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  'PROOF_REQUESTS=vllm:request_success_total{finished_reason=~"length|stop"}'
  'PROOF_TOKENS=vllm:prompt_tokens_total + vllm:generation_tokens_total'
  'PROOF_HELD=vllm:num_requests_running + vllm:num_requests_waiting'
  'PROOF_ERRORS=vllm:request_success_total{finished_reason=~"error"} + http_requests_total{status=~"5xx"}'
  'PROOF_KV_RECEIVED=vllm:prompt_tokens_by_source_total{source=~"external_kv_transfer"}'
  PROOF_KV_LOST=vllm:nixl_num_failed_transfers_total
  'PROOF_NEEDED=vllm:prompt_tokens_by_source_total{source=~"external_kv_transfer|local_compute"}'
  'PROOF_COMPUTED=vllm:prompt_tokens_by_source_total{source=~"local_compute"}'
  'PROOF_GENERATION=POST /v1/completions'
)

find_tool aiperf-0.13.0 --cache "${JOB_PROJECT}/.cache/images/builds"
stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
