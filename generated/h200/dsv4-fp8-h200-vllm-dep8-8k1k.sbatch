#!/bin/bash
# Generated from recipes/dsv4-h200-vllm.ts. Do not edit: change that file and run `npm run generate`.
# Model:  deepseek-ai/DeepSeek-V4-Pro (fp8)
# Engine: vllm in vllm/vllm-openai:v0.25.1
# Layout: 1 worker at dep8
# Nodes:  1 of h200, with 8 GPUs for workers
# Points: 8k1k at 1 2 4 8 16 32 64 128 256
#SBATCH --job-name=dsv4-fp8-h200-vllm-dep8-8k1k
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:8
#SBATCH --exclusive
#SBATCH --account=sa-shared
#SBATCH --partition=main
#SBATCH --time=08:00:00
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
  --name dsv4-fp8-h200-vllm-dep8-8k1k \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 1792
keep_images "${JOB_PROJECT}/.cache/images" --arch x86_64
image vllm/vllm-openai:v0.25.1 agg client
add_mount "${JOB_PROJECT}/InferenceX" /infmax-workspace
add_mount "${JOB_PROJECT}/.cache/images" /hf_hub_cache

node 0 --runs 'agg,client' --ports 8000 --worker --gpus 8 --idle nvidia:0,1,2,3,4,5,6,7
check_nodes --interface eth0
import_images

# What tunes the servers.
agg_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  HF_HUB_OFFLINE=1
  "HEAD_NODE_IP=${NODE_IP[0]}"
  VLLM_ENGINE_READY_TIMEOUT_S=3600
)
agg_args=(
  --served-model-name deepseek-ai/DeepSeek-V4-Pro
  --block-size 256
  --compilation-config '{"mode":0,"cudagraph_mode":"FULL_DECODE_ONLY"}'
  --data-parallel-size 8
  --enable-expert-parallel
  --gpu-memory-utilization 0.95
  --kv-cache-dtype fp8
  --max-model-len 9472
  --max-num-batched-tokens 512
  --max-num-seqs 512
  --no-enable-flashinfer-autotune
  --no-enable-prefix-caching
  --quantization deepseek_v4_fp8
  --reasoning-parser deepseek_v4
  --tensor-parallel-size 1
  --tokenizer-mode deepseek_v4
  --trust-remote-code
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
fetch_model deepseek-ai/DeepSeek-V4-Pro --group agg --node 0 --cache "${JOB_PROJECT}/.cache/images/hub" "${agg_env[@]}"

phase workers
start agg_w0 --group agg --node 0 \
  "${agg_env[@]}" \
  DYN_VLLM_KV_EVENT_PORT=5200 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5400 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  vllm serve deepseek-ai/DeepSeek-V4-Pro \
  --host 0.0.0.0 \
  --port 8000 \
  --device-ids '0,1,2,3,4,5,6,7' \
  "${agg_args[@]}"
probe 'agg_w0 healthy' "http://${NODE_IP[0]}:8000/health" --of agg_w0
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  ISL=8192
  OSL=1024
  'CONC_LIST=1 2 4 8 16 32 64 128 256'
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=1
  WARMUPS_PER_CONC=2
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai
  USE_CHAT_TEMPLATE=false
  TOKENIZER=deepseek-ai/DeepSeek-V4-Pro
  TRUST_REMOTE_CODE=true
  'PERCENTILE_METRICS=ttft,tpot,itl,e2el'
  'METRIC_PERCENTILES=90,99,99.9'
  LOAD_GENERATOR=inferencex
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=vllm
  SRT_GPUS_PER_NODE=8
  "SRT_WORKER_NODES=${NODE_NAME[0]}"
  "SRT_AGG_IPS=${NODE_IP[0]}"
  "SRT_AGG_ENDPOINTS=${NODE_IP[0]}:8000"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:8000/metrics"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=dsv4-fp8-h200-vllm-dep8-8k1k
  EXP_NAME=dsv4_8k1k
  MODEL=deepseek-ai/DeepSeek-V4-Pro
  MODEL_PREFIX=dsv4
  PRECISION=fp8
  FRAMEWORK=vllm
  IMAGE=vllm/vllm-openai:v0.25.1
  RUNNER_TYPE=cluster:h200-dgxc
  SPEC_DECODING=none
  IS_MULTINODE=false
  DISAGG=false
  TP=8
  EP_SIZE=8
  DP_ATTENTION=true
  DP_SIZE=8
  PREFILL_GPUS=8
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

stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
