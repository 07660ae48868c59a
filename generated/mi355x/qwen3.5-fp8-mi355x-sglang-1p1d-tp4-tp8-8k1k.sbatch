#!/bin/bash
# Generated from recipes/qwen3.5-mi355x.ts. Do not edit: change that file and run `npm run generate`.
# Model:  Qwen/Qwen3.5-397B-A17B-FP8 (fp8)
# Engine: sglang in lmsysorg/sglang:v0.5.16-rocm720-mi35x, behind sglang-router
# Layout: 1 prefill worker at tp4, 1 decode worker at tp8
# Nodes:  2 of mi355x, with 12 GPUs for workers
# Points: 8k1k at 8 16 32 64 128
#SBATCH --job-name=qwen3.5-fp8-mi355x-sglang-1p1d-tp4-tp8-8k1k
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:8
#SBATCH --exclusive
#SBATCH --partition=compute
#SBATCH --time=08:00:00
#SBATCH --signal=B:USR1@30
#SBATCH --no-requeue
#SBATCH --cpus-per-task=128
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
  --name qwen3.5-fp8-mi355x-sglang-1p1d-tp4-tp8-8k1k \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 1408 \
  --srun --mem=0 \
  --srun --container-writable \
  --srun --container-remap-root
keep_images "${JOB_PROJECT}/.cache/images" --arch x86_64
image lmsysorg/sglang:v0.5.16-rocm720-mi35x prefill decode frontend client
add_mount /dev/dri /dev/dri
add_mount /dev/kfd /dev/kfd
add_mount /it-share/hf-hub-cache /hf_hub_cache/hub
add_mount /it-share/InferenceX /infmax-workspace

node 0 --runs 'prefill,frontend,client' --ports '6100,7200,17500,8000,29000' --worker --gpus 4 --idle amd:0,1,2,3
node 1 --runs decode --ports '6100,17501' --worker --gpus 8 --idle amd:0,1,2,3,4,5,6,7
check_nodes --interface eno0 --rdma 'rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
import_images

# What tunes the servers.
env_of_both_roles=(
  HF_HUB_OFFLINE=1
  "HEAD_NODE_IP=${NODE_IP[0]}"
  SGLANG_PYSPY_DUMP_BEFORE_CRASH=0
  SGLANG_CUDA_COREDUMP_BEFORE_CRASH=0
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  'IBDEVICES=rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
  MORI_RDMA_TC=104
  SGLANG_USE_AITER=1
  SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT=3600
  SGLANG_DISAGGREGATION_WAITING_TIMEOUT=3600
  SGLANG_MORI_QP_PER_TRANSFER=4
  SGLANG_MORI_NUM_WORKERS=4
  MORI_SHMEM_MODE=ISOLATION
  MORI_IO_QP_MAX_SEND_WR=16384
  MORI_IO_QP_MAX_CQE=32768
)

prefill_env=(
  "${env_of_both_roles[@]}"
)
prefill_args=(
  --model-path Qwen/Qwen3.5-397B-A17B-FP8
  --served-model-name Qwen/Qwen3.5-397B-A17B-FP8
  --host 0.0.0.0
  --enable-metrics
  --disaggregation-mode prefill
  --skip-server-warmup
  --attention-backend aiter
  --chunked-prefill-size 262144
  --context-length 9472
  --cuda-graph-bs {1..128}
  --decode-log-interval 1000
  --disable-radix-cache
  --disaggregation-ib-device 'rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
  --disaggregation-transfer-backend mori
  --kv-cache-dtype fp8_e4m3
  --load-balance-method round_robin
  --log-level warning
  --max-running-requests 128
  --mem-fraction-static 0.8
  --moe-dense-tp-size 1
  --tp-size 4
  --trust-remote-code
  --watchdog-timeout 3600
)

decode_env=(
  "${env_of_both_roles[@]}"
)
decode_args=(
  --model-path Qwen/Qwen3.5-397B-A17B-FP8
  --served-model-name Qwen/Qwen3.5-397B-A17B-FP8
  --host 0.0.0.0
  --enable-metrics
  --disaggregation-mode decode
  --skip-server-warmup
  --attention-backend aiter
  --chunked-prefill-size 262144
  --context-length 9472
  --cuda-graph-bs {1..128}
  --decode-log-interval 1000
  --disable-radix-cache
  --disaggregation-ib-device 'rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
  --disaggregation-transfer-backend mori
  --kv-cache-dtype fp8_e4m3
  --load-balance-method round_robin
  --log-level warning
  --max-running-requests 128
  --mem-fraction-static 0.85
  --moe-dense-tp-size 1
  --prefill-round-robin-balance
  --tp-size 8
  --trust-remote-code
  --watchdog-timeout 3600
)

frontend_args=(
  python -m sglang_router.launch_router
  --pd-disaggregation
  --prefill "http://${NODE_IP[0]}:6100" 7200
  --decode "http://${NODE_IP[1]}:6100"
  --host 0.0.0.0
  --port 8000
  --prometheus-port 29000
  --prometheus-host 0.0.0.0
  --policy round_robin
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
fetch_model Qwen/Qwen3.5-397B-A17B-FP8 --group prefill --node 0 --cache /it-share/hf-hub-cache "${prefill_env[@]}"

phase workers
start prefill_w0 --group prefill --node 0 \
  "${prefill_env[@]}" \
  'ROCR_VISIBLE_DEVICES=0,1,2,3' \
  python3 -m sglang.launch_server \
  --port 6100 \
  --nccl-port 17500 \
  --disaggregation-bootstrap-port 7200 \
  "${prefill_args[@]}"
start decode_w0 --group decode --node 1 \
  "${decode_env[@]}" \
  python3 -m sglang.launch_server \
  --port 6100 \
  --nccl-port 17501 \
  "${decode_args[@]}"
probe 'prefill_w0 healthy' "http://${NODE_IP[0]}:6100/health" --of prefill_w0
probe 'decode_w0 healthy' "http://${NODE_IP[1]}:6100/health" --of decode_w0
wait_until_ready

phase frontend
start frontend --group frontend --node 0 \
  "${frontend_args[@]}"
probe '1 prefill registered' "http://${NODE_IP[0]}:8000/workers" --of frontend \
  '{"expect":{"fields":["stats.prefill_count"],"atLeast":1}}'
probe '1 decode registered' "http://${NODE_IP[0]}:8000/workers" --of frontend \
  '{"expect":{"fields":["stats.decode_count","stats.regular_count"],"atLeast":1}}'
health_pages \
  prefill_w0 "http://${NODE_IP[0]}:6100/health" \
  decode_w0 "http://${NODE_IP[1]}:6100/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000" \
  --worker-generation 'GET /health_generate'

# What sets the workload.
client_env=(
  ISL=8192
  OSL=1024
  'CONC_LIST=8 16 32 64 128'
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=1
  WARMUPS_PER_CONC=2
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai
  USE_CHAT_TEMPLATE=true
  CHAT_ENCODER=tokenizer
  TOKENIZER=Qwen/Qwen3.5-397B-A17B-FP8
  TRUST_REMOTE_CODE=true
  'PERCENTILE_METRICS=ttft,tpot,itl,e2el'
  'METRIC_PERCENTILES=90,99,99.9'
  LOAD_GENERATOR=inferencex
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=sglang-router
  SRT_GPUS_PER_NODE=8
  "SRT_WORKER_NODES=${NODE_NAME[0]},${NODE_NAME[1]}"
  "SRT_PREFILL_IPS=${NODE_IP[0]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[0]}:6100"
  "SRT_DECODE_IPS=${NODE_IP[1]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[1]}:6100"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:6100/metrics,http://${NODE_IP[1]}:6100/metrics"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=qwen3.5-fp8-mi355x-sglang-1p1d-tp4-tp8-8k1k
  EXP_NAME=qwen3.5_8k1k
  MODEL=Qwen/Qwen3.5-397B-A17B-FP8
  MODEL_PREFIX=qwen3.5
  PRECISION=fp8
  FRAMEWORK=sglang-disagg
  IMAGE=lmsysorg/sglang:v0.5.16-rocm720-mi35x
  RUNNER_TYPE=mi355x-disagg
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"sglang-router","version":"0.3.2"}'
  KV_P2P_TRANSFER=mori
  PREFILL_NUM_WORKERS=1
  PREFILL_TP=4
  PREFILL_EP=1
  PREFILL_DP_ATTN=false
  DECODE_NUM_WORKERS=1
  DECODE_TP=8
  DECODE_EP=1
  DECODE_DP_ATTN=false
  PREFILL_GPUS=4
  DECODE_GPUS=8
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[{"label":"queue drained","path":"/v1/loads","optional":true,"expect":{"fields":["loads.*.num_running_reqs","loads.*.num_waiting_reqs"],"atMost":0}},{"label":"cache flushed","path":"/flush_cache","body":{},"expect":{"contains":"Cache flushed"}}]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  PROOF_REQUESTS=sglang:num_requests_total
  'PROOF_TOKENS=sglang:time_to_first_token_seconds_count + sglang:inter_token_latency_seconds_count'
  'PROOF_HELD=sglang:num_running_reqs + sglang:num_queue_reqs'
  'PROOF_ERRORS=sglang:http_responses_total{status_code=~"5.."}'
  PROOF_KV_SENT=sglang:kv_transfer_total_mb_count
  'PROOF_KV_LOST=sglang:num_transfer_failed_reqs_total + sglang:num_bootstrap_failed_reqs_total'
  PROOF_NEEDED=sglang:prompt_tokens_total
  'PROOF_COMPUTED=sglang:realtime_tokens_total{mode=~"prefill_compute"}'
  'PROOF_GENERATION=GET /health_generate'
)

stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
