#!/bin/bash
# Generated from recipes/cpu-engines.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-dense (bf16)
# Engine: vllm in docker-archive:///opt/image.tar
# Layout: 1 worker at tp1
# Nodes:  1 of cpu-apptainer, with 1 GPU for workers
# Points: agentic at 2
#SBATCH --job-name=cpu-vllm-replay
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
  --name cpu-vllm-replay \
  --runs "${JOB_PROJECT}/runs" \
  --containers apptainer \
  --ready-seconds 900 \
  --load-stall-seconds 2700 \
  --open-files 1030
keep_images "${JOB_PROJECT}/.cache/images" --arch x86_64 --gpu nvidia
image docker-archive:///opt/image.tar agg client
add_mount "${JOB_PROJECT}/.cache/tiny/tokenizer" /benchsmith-inputs/tokenizer
add_mount "${JOB_PROJECT}/.cache/tiny/traces.jsonl" /benchsmith-inputs/traces.jsonl
add_mount "${JOB_PROJECT}/.cache/tiny/dense" /model
add_mount /opt/engines /opt/engines ro
add_mount /opt/tools /opt/tools ro
add_mount /usr /usr ro

node 0 --runs 'agg,client' --ports 8000 --worker --gpus 1 --idle nvidia:0
check_nodes --weights "${JOB_PROJECT}/.cache/tiny/dense"
import_images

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
  --enable-prefix-caching
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --max-model-len 2048
  --tensor-parallel-size 1
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
phase workers
start agg_w0 --group agg --node 0 \
  "${agg_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5200 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5400 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  VLLM_PORT=20000 \
  vllm serve /model \
  --host 0.0.0.0 \
  --port 8000 \
  --device-ids 0 \
  "${agg_args[@]}"
probe 'agg_w0 healthy' "http://${NODE_IP[0]}:8000/health" --of agg_w0
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  ISL=0
  OSL=0
  CONC_LIST=2
  DURATION=5
  AIPERF_WARMUP_REQUESTS_PER_LANE=1
  AIPERF_EXPERIMENTAL_FAST=0
  THINKING_MODE=thinking_on
  LOAD_GENERATOR=aiperf
  AIPERF_VERSION=0.13.0
  TRACE_FILE=/benchsmith-inputs/traces.jsonl
  TOKENIZER=/benchsmith-inputs/tokenizer
  PATH=/opt/tools/bin:/usr/bin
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
  # Labels for the results.
  BENCHMARK_NAME=cpu-vllm-replay
  EXP_NAME=tiny_tp1_conc2_kvnone
  MODEL=tiny-dense
  MODEL_PREFIX=tiny
  PRECISION=bf16
  FRAMEWORK=vllm
  IMAGE=docker-archive:///opt/image.tar
  RUNNER_TYPE=cpu-apptainer
  SPEC_DECODING=none
  IS_MULTINODE=false
  DISAGG=false
  TP=1
  EP_SIZE=1
  DP_ATTENTION=false
  PREFILL_GPUS=1
  DECODE_GPUS=0
  SCENARIO_TYPE=agentic-coding
  KV_OFFLOADING=none
  TOTAL_CPU_DRAM_GB=0
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[]'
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
stage agentic --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_agentic.sh"

end_job
