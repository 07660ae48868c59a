#!/bin/bash
# Generated from recipes/dsv4-mi355x.ts. Do not edit: change that file and run `npm run generate`.
# Model:  deepseek-ai/DeepSeek-V4-Pro (fp4)
# Engine: sglang in lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701, behind sglang-router
# Layout: 1 prefill worker at dep8, 1 decode worker at dep8
# Nodes:  2 of mi355x, with 16 GPUs for workers
# Points: 8k1k at 256
#SBATCH --job-name=dsv4-fp4-mi355x-sglang-1p1d-dep8-dep8-8k1k-c256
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
  --name dsv4-fp4-mi355x-sglang-1p1d-dep8-dep8-8k1k-c256 \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 1792 \
  --srun --mem=0 \
  --srun --container-writable \
  --srun --container-remap-root
keep_images "${JOB_PROJECT}/.cache/images" --arch x86_64
image lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701 prefill decode frontend client
add_mount /dev/dri /dev/dri
add_mount /dev/kfd /dev/kfd
add_mount /it-share/hf-hub-cache /hf_hub_cache/hub
add_mount /it-share/InferenceX /infmax-workspace

node 0 --runs 'prefill,frontend,client' --ports '6100,7200,6333,6334,6335,6336,6337,6338,6339,6113,17500,8000,29000' --worker --gpus 8 --idle amd:0,1,2,3,4,5,6,7
node 1 --runs decode --ports '6100,6333,6334,6335,6336,6337,6338,6339,6113,17501' --worker --gpus 8 --idle amd:0,1,2,3,4,5,6,7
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
  PYTHONUNBUFFERED=1
  TORCH_NCCL_BLOCKING_WAIT=1
  NCCL_BLOCKING_WAIT=1
  SGLANG_USE_AITER=1
  SGLANG_ENABLE_UNIFIED_RADIX_TREE=1
  SGLANG_OPT_UNIFIED_CACHE_FREE_OUT_OF_WINDOW_SLOTS=1
  SGLANG_FP8_PAGED_MQA_LOGITS_TORCH=1
  SGLANG_SHARED_EXPERT_TP1=1
  SGLANG_DP_SHARED_EXPERT_LOCAL=1
  SGLANG_DP_USE_GATHERV=1
  SGLANG_DP_USE_REDUCE_SCATTER=1
  HSA_NO_SCRATCH_RECLAIM=0
  SGLANG_AITER_MLA_PERSIST=0
  SGLANG_USE_ROCM700A=0
  AITER_BF16_FP8_MOE_BOUND=0
  SGLANG_OPT_USE_FUSED_COMPRESS=true
  SGLANG_OPT_USE_FUSED_COMPRESS_TRITON=true
  SGLANG_OPT_USE_AITER_INDEXER=true
  SGLANG_EAGER_INPUT_NO_COPY=true
  SGLANG_OPT_DEEPGEMM_HC_PRENORM=false
  SGLANG_OPT_FP8_WO_A_GEMM=false
  SGLANG_OPT_USE_JIT_INDEXER_METADATA=false
  SGLANG_OPT_USE_TOPK_V2=false
  SGLANG_OPT_USE_TILELANG_INDEXER=false
  SGLANG_OPT_USE_TILELANG_MHC_PRE=false
  SGLANG_OPT_USE_TILELANG_MHC_POST=false
  SGLANG_OPT_USE_MULTI_STREAM_OVERLAP=false
  SGLANG_ROCM_USE_MULTI_STREAM=false
  SGLANG_MORI_DISPATCH_DTYPE=auto
  SGLANG_MORI_COMBINE_DTYPE=auto
  SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT=1800
  SGLANG_DISAGGREGATION_WAITING_TIMEOUT=1800
  GPU_MAX_HW_QUEUES=5
  SGLANG_HACK_FLASHMLA_BACKEND=unified_kv_triton
  MORI_IO_SQ_BACKOFF_TIMEOUT_US=500000
  MORI_IO_QP_MAX_SEND_WR=32767
)

prefill_env=(
  "${env_of_both_roles[@]}"
  SGLANG_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD=4096
  SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK=16384
)
prefill_args=(
  --model-path deepseek-ai/DeepSeek-V4-Pro
  --served-model-name deepseek-ai/DeepSeek-V4-Pro
  --host 0.0.0.0
  --disaggregation-mode prefill
  --skip-server-warmup
  --attention-backend dsv4
  --chunked-prefill-size 131072
  --context-length 9217
  --decode-log-interval 100
  --deepep-mode normal
  --disable-cuda-graph
  --disable-radix-cache
  --disable-shared-experts-fusion
  --disaggregation-ib-device 'rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
  --disaggregation-transfer-backend mori
  --dp-size 8
  --enable-dp-attention
  --enable-dp-lm-head
  --ep-dispatch-algorithm fake
  --ep-size 8
  --kv-cache-dtype fp8_e4m3
  --load-balance-method round_robin
  --log-level info
  --log-level-http error
  --max-running-requests 256
  --max-total-tokens 2097152
  --mem-fraction-static 0.8
  --moe-a2a-backend mori
  --moe-dense-tp-size 1
  --page-size 256
  --reasoning-parser deepseek-v4
  --swa-full-tokens-ratio 0.1
  --tool-call-parser deepseekv4
  --tp-size 8
  --trust-remote-code
  --watchdog-timeout 3600
)

decode_env=(
  "${env_of_both_roles[@]}"
  SGLANG_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD=64
  SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK=128
)
decode_args=(
  --model-path deepseek-ai/DeepSeek-V4-Pro
  --served-model-name deepseek-ai/DeepSeek-V4-Pro
  --host 0.0.0.0
  --disaggregation-mode decode
  --skip-server-warmup
  --attention-backend dsv4
  --context-length 9217
  --cuda-graph-bs {1..128}
  --decode-log-interval 100
  --deepep-mode normal
  --disable-shared-experts-fusion
  --disaggregation-ib-device 'rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
  --disaggregation-transfer-backend mori
  --dp-size 8
  --enable-dp-attention
  --enable-dp-lm-head
  --ep-dispatch-algorithm fake
  --ep-size 8
  --kv-cache-dtype fp8_e4m3
  --load-balance-method round_robin
  --log-level info
  --log-level-http error
  --max-running-requests 256
  --mem-fraction-static 0.85
  --moe-a2a-backend mori
  --moe-dense-tp-size 1
  --page-size 256
  --prefill-round-robin-balance
  --reasoning-parser deepseek-v4
  --swa-full-tokens-ratio 0.1
  --tool-call-parser deepseekv4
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
  --policy random
  --prefill-policy random
  --decode-policy random
  --cb-timeout-duration-secs 15
  --retry-max-retries 3
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
fetch_model deepseek-ai/DeepSeek-V4-Pro --group prefill --node 0 --cache /it-share/hf-hub-cache "${prefill_env[@]}"

phase workers
start prefill_w0 --group prefill --node 0 \
  "${prefill_env[@]}" \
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
  CONC_LIST=256
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=16
  WARMUPS_PER_CONC=2
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai
  USE_CHAT_TEMPLATE=false
  TOKENIZER=deepseek-ai/DeepSeek-V4-Pro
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
  BENCHMARK_NAME=dsv4-fp4-mi355x-sglang-1p1d-dep8-dep8-8k1k
  EXP_NAME=dsv4_8k1k
  MODEL=deepseek-ai/DeepSeek-V4-Pro
  MODEL_PREFIX=dsv4
  PRECISION=fp4
  FRAMEWORK=sglang-disagg
  IMAGE=lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701
  RUNNER_TYPE=mi355x-disagg
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"sglang-router","version":"0.3.2"}'
  KV_P2P_TRANSFER=mori
  PREFILL_NUM_WORKERS=1
  PREFILL_TP=8
  PREFILL_EP=8
  PREFILL_DP_ATTN=true
  PREFILL_DP_SIZE=8
  DECODE_NUM_WORKERS=1
  DECODE_TP=8
  DECODE_EP=8
  DECODE_DP_ATTN=true
  DECODE_DP_SIZE=8
  PREFILL_GPUS=8
  DECODE_GPUS=8
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  'PROOF_GENERATION=GET /health_generate'
  'PROOF_GAP=Without enable-metrics, SGLang keeps no counters.'
)

stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
