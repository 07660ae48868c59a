#!/bin/bash
# Generated from recipes/qwen3.5-gb300-dynamo-trtllm.ts. Do not edit: change that file and run `npm run generate`.
# Model:  nvidia/Qwen3.5-397B-A17B-NVFP4 (fp4)
# Engine: trtllm in nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18, behind dynamo
# Layout: 3 prefill workers at dep2, 1 decode worker at dep4
# Nodes:  3 of gb300, with 10 GPUs for workers
# Points: gsm8k at 1536 (>= 0.94)
#SBATCH --job-name=qwen3.5-fp4-gb300-dynamo-trt-3p1d-dep2-dep4-8k1k-gsm8k
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --account=benchmark
#SBATCH --partition=batch_1,batch_3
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

# `repeat N` runs a command N times. N words follow every EACH, and each time takes the next of them.

# The site: folders, images and nodes.
begin_job "${script}" \
  --name qwen3.5-fp4-gb300-dynamo-trt-3p1d-dep2-dep4-8k1k-gsm8k \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 5632
keep_images "${JOB_PROJECT}/.cache/images" --arch aarch64
image nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18 etcd prefill decode frontend client
add_mount "${JOB_PROJECT}/.cache/configs" /configs
add_mount "${JOB_PROJECT}/InferenceX" /infmax-workspace
add_mount "${JOB_PROJECT}/.cache/images" /hf_hub_cache

node 0 --runs 'etcd,prefill,frontend,client' --ports '2379,29500,7500,29501,7501,8000' --worker --gpus 4 --idle nvidia:0,1,2,3
node 1 --runs prefill --ports '29502,7502' --worker --gpus 2 --idle nvidia:0,1
node 2 --runs decode --ports '29503,7503' --worker --gpus 4 --idle nvidia:0,1,2,3
check_nodes --rdma 'mlx5_0,mlx5_1,mlx5_2,mlx5_3'
import_images

# What tunes the servers.
env_of_both_roles=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  HF_HUB_OFFLINE=1
  "HEAD_NODE_IP=${NODE_IP[0]}"
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
  'DYN_LOG=info,dynamo_runtime::pipeline::network::ingress::push_handler=warn'
  TRTLLM_SERVER_DISABLE_GC=1
  TRTLLM_WORKER_DISABLE_GC=1
  TRTLLM_ENABLE_PDL=1
  NCCL_GRAPH_MIXING_SUPPORT=0
)

etcd_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
)

prefill_env=(
  "${env_of_both_roles[@]}"
)
prefill_args=(
  --model-path nvidia/Qwen3.5-397B-A17B-NVFP4
  --served-model-name nvidia/Qwen3.5-397B-A17B-NVFP4
  --disaggregation-mode prefill
  --extra-engine-args "${JOB_LOGS}/trtllm_config_prefill.yaml"
  --request-plane tcp
)

decode_env=(
  "${env_of_both_roles[@]}"
)
decode_args=(
  --model-path nvidia/Qwen3.5-397B-A17B-NVFP4
  --served-model-name nvidia/Qwen3.5-397B-A17B-NVFP4
  --disaggregation-mode decode
  --extra-engine-args "${JOB_LOGS}/trtllm_config_decode.yaml"
  --request-plane tcp
)

frontend_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
  DYN_TOKENIZER=fastokens
  ETCD_LEASE_TTL=120
)
frontend_args=(
  python3 -m dynamo.frontend
  --http-port=8000
)

write_file trtllm_config_prefill.yaml \
  'enable_iter_perf_stats: false' \
  'tensor_parallel_size: 2' \
  'moe_expert_parallel_size: 2' \
  'enable_attention_dp: true' \
  'max_seq_len: 9472' \
  kv_cache_config: \
  '  enable_block_reuse: false' \
  '  dtype: fp8' \
  '  free_gpu_memory_fraction: 0.85' \
  cache_transceiver_config: \
  '  backend: UCX' \
  '  max_tokens_in_buffer: 8192' \
  'trust_remote_code: true' \
  moe_config: \
  '  backend: CUTEDSL' \
  '  use_low_precision_moe_combine: true' \
  scheduler_config: \
  '  capacity_scheduler_policy: MAX_UTILIZATION' \
  'max_batch_size: 256' \
  'max_num_tokens: 32768' \
  'enable_chunked_prefill: true' \
  'disable_overlap_scheduler: true' \
  'cuda_graph_config: null'
write_file trtllm_config_decode.yaml \
  'enable_iter_perf_stats: false' \
  'tensor_parallel_size: 4' \
  'moe_expert_parallel_size: 4' \
  'enable_attention_dp: true' \
  'max_seq_len: 9472' \
  kv_cache_config: \
  '  enable_block_reuse: false' \
  '  dtype: fp8' \
  '  free_gpu_memory_fraction: 0.9' \
  cache_transceiver_config: \
  '  backend: UCX' \
  '  max_tokens_in_buffer: 8192' \
  'trust_remote_code: true' \
  moe_config: \
  '  backend: CUTEDSL' \
  '  use_low_precision_moe_combine: true' \
  scheduler_config: \
  '  capacity_scheduler_policy: MAX_UTILIZATION' \
  'max_num_tokens: 16384' \
  cuda_graph_config: \
  '  enable_padding: true' \
  '  batch_sizes: [1, 2, 4, 8, 16, 32, 64, 128, 256, 384]' \
  'stream_interval: 100' \
  'num_postprocess_workers: 4' \
  'max_batch_size: 320'

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
install_packages dynamo --cache "${JOB_PROJECT}/.cache/images/builds" --groups 'prefill,decode,frontend' --node 0 \
  "${prefill_env[@]}" \
  -- --package ai-dynamo-runtime==1.3.1 --package ai-dynamo==1.3.1

fetch_model nvidia/Qwen3.5-397B-A17B-NVFP4 --group prefill --node 0 --cache "${JOB_PROJECT}/.cache/images/hub" "${prefill_env[@]}"

phase discovery
start etcd --group etcd --node 0 \
  --temp "${JOB_TEMP}-etcd" \
  "${etcd_env[@]}" \
  /configs/etcd \
  --data-dir "${JOB_TEMP}-etcd" \
  --listen-client-urls http://0.0.0.0:2379 \
  --advertise-client-urls "http://${NODE_IP[0]}:2379"
probe 'etcd listening on 2379' "tcp://${NODE_IP[0]}:2379" --of etcd
wait_until_ready

phase workers
repeat 3 start EACH prefill_w{0..2} --group prefill --node EACH '0,0' '0,0' '1,1' \
  --mpi \
  --fatal-log 'Rank[0-9]+ Task exit code: -?[1-9]' \
  --fatal-log 'Failed to initialize executor' \
  --env-on EACH 0 0 1 \
  EACH 'CUDA_VISIBLE_DEVICES=0,1' 'CUDA_VISIBLE_DEVICES=2,3' 'CUDA_VISIBLE_DEVICES=0,1' \
  "${prefill_env[@]}" \
  EACH DYN_SYSTEM_PORT={7500..7502} \
  EACH "TRTLLM_EPLB_SHM_NAME=moe_shared_${SLURM_JOB_ID}_prefill_"{0..2} \
  EACH "MASTER_ADDR=${NODE_IP[0]}" "MASTER_ADDR=${NODE_IP[0]}" "MASTER_ADDR=${NODE_IP[1]}" \
  EACH MASTER_PORT={29500..29502} \
  numactl -m '0,1' trtllm-llmapi-launch \
  python3 -m dynamo.trtllm \
  "${prefill_args[@]}"
start decode_w0 --group decode --node '2,2,2,2' --mpi \
  --fatal-log 'Rank[0-9]+ Task exit code: -?[1-9]' \
  --fatal-log 'Failed to initialize executor' \
  "${decode_env[@]}" \
  DYN_SYSTEM_PORT=7503 \
  "TRTLLM_EPLB_SHM_NAME=moe_shared_${SLURM_JOB_ID}_decode_0" \
  "MASTER_ADDR=${NODE_IP[2]}" \
  MASTER_PORT=29503 \
  numactl -m '0,1' trtllm-llmapi-launch \
  python3 -m dynamo.trtllm \
  "${decode_args[@]}"

phase frontend
start frontend --group frontend --node 0 --mpi \
  "${frontend_env[@]}" \
  "${frontend_args[@]}"
probe '3 prefill registered' "http://${NODE_IP[0]}:8000/health" --of 'frontend,prefill_w0,prefill_w1,prefill_w2' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["prefill"]},"atLeast":3}}'
probe '1 decode registered' "http://${NODE_IP[0]}:8000/health" --of 'frontend,decode_w0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["decode","backend","tensorrt_llm"]},"atLeast":1}}'
health_pages \
  prefill_w0 "http://${NODE_IP[0]}:7500/health" \
  prefill_w1 "http://${NODE_IP[0]}:7501/health" \
  prefill_w2 "http://${NODE_IP[1]}:7502/health" \
  decode_w0 "http://${NODE_IP[2]}:7503/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  ISL=8192
  OSL=1024
  EVAL_FRAMEWORK=lm-eval
  EVAL_SUITE=gsm8k
  EVAL_CONC=1536
  EVAL_THRESHOLD=0.94
  EVAL_BACKEND=openai-chat
  EVAL_LIMIT=all
  EVAL_MAX_MODEL_LEN=9472
  EVAL_MAX_TOKENS=5376
  EVAL_DATASET=hub
  LM_EVAL_VERSION=0.4.13
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=dynamo
  SRT_GPUS_PER_NODE=4
  "SRT_WORKER_NODES=${NODE_NAME[0]},${NODE_NAME[1]},${NODE_NAME[2]}"
  "SRT_PREFILL_IPS=${NODE_IP[0]},${NODE_IP[0]},${NODE_IP[1]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[0]}:7500,${NODE_IP[0]}:7501,${NODE_IP[1]}:7502"
  "SRT_DECODE_IPS=${NODE_IP[2]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[2]}:7503"
  "SRT_SERVICE_ETCD_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_ETCD_IPS=${NODE_IP[0]}"
  SRT_SERVICE_ETCD_NODE_COUNT=1
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:7500/metrics,http://${NODE_IP[0]}:7501/metrics,http://${NODE_IP[1]}:7502/metrics,http://${NODE_IP[2]}:7503/metrics"
  "EVAL_RESULT_DIR=${JOB_LOGS}/eval_results"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=qwen3.5-fp4-gb300-dynamo-trt-3p1d-dep2-dep4-8k1k
  EXP_NAME=qwen3.5_8k1k
  MODEL=nvidia/Qwen3.5-397B-A17B-NVFP4
  MODEL_PREFIX=qwen3.5
  PRECISION=fp4
  FRAMEWORK=dynamo-trt
  IMAGE=nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18
  RUNNER_TYPE=cluster:gb300-nv
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"dynamo-router","version":"1.3.1"}'
  KV_P2P_TRANSFER=ucx
  PREFILL_NUM_WORKERS=3
  PREFILL_TP=2
  PREFILL_EP=2
  PREFILL_DP_ATTN=true
  PREFILL_DP_SIZE=2
  DECODE_NUM_WORKERS=1
  DECODE_TP=4
  DECODE_EP=4
  DECODE_DP_ATTN=true
  DECODE_DP_SIZE=4
  PREFILL_GPUS=6
  DECODE_GPUS=4
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  'PROOF_REQUESTS=dynamo_component_requests_total{dynamo_endpoint=~"generate"}'
  'PROOF_TOKENS=dynamo_component_response_bytes_total{dynamo_endpoint=~"generate"}'
  'PROOF_HELD=dynamo_component_inflight_requests{dynamo_endpoint=~"generate"}'
  'PROOF_GAP=Dynamo counts the requests that a worker takes, and not whether it served them. No counter of KV transfers is known for TensorRT-LLM.'
)

find_tool lm-eval-0.4.13 --cache "${JOB_PROJECT}/.cache/images/builds"
stage eval-gsm8k --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_eval.sh"

end_job
