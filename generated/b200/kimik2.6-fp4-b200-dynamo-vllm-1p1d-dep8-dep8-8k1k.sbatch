#!/bin/bash
# Generated from recipes/kimik2.6-b200-dynamo-vllm.ts. Do not edit: change that file and run `npm run generate`.
# Model:  nvidia/Kimi-K2.6-NVFP4 (fp4)
# Engine: vllm in vllm/vllm-openai:v0.25.1, behind dynamo
# Layout: 1 prefill worker at dep8, 1 decode worker at dep8
# Nodes:  3 of b200, with 16 GPUs for workers
# Points: 8k1k at 2048
#SBATCH --job-name=kimik2.6-fp4-b200-dynamo-vllm-1p1d-dep8-dep8-8k1k
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:8
#SBATCH --segment=3
#SBATCH --exclusive
#SBATCH --account=benchmark
#SBATCH --partition=batch_1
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
  --name kimik2.6-fp4-b200-dynamo-vllm-1p1d-dep8-dep8-8k1k \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 7168
keep_images "${JOB_PROJECT}/.cache/images" --arch x86_64
image vllm/vllm-openai:v0.25.1 etcd nats prefill decode frontend client
add_mount "${JOB_PROJECT}/.cache/configs" /configs
add_mount "${JOB_PROJECT}/InferenceX" /infmax-workspace
add_mount "${JOB_PROJECT}/.cache/images" /hf_hub_cache

node 0 --runs 'etcd,nats' --ports '2379,4222'
node 1 --runs 'prefill,frontend,client' --ports '8400,5400,5401,5402,5403,5404,5405,5406,5407,7500,8000' --worker --gpus 8 --idle nvidia:0,1,2,3,4,5,6,7
node 2 --runs decode --ports '8400,5408,5409,5410,5411,5412,5413,5414,5415,7501' --worker --gpus 8 --idle nvidia:0,1,2,3,4,5,6,7
check_nodes --rdma 'mlx5_0,mlx5_1,mlx5_2,mlx5_3,mlx5_4,mlx5_5,mlx5_10,mlx5_11'
import_images

# What tunes the servers.
env_of_both_roles=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  HF_HUB_OFFLINE=1
  "HEAD_NODE_IP=${NODE_IP[1]}"
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  "NATS_SERVER=nats://${NODE_NAME[0]}:4222"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
  'DYN_LOG=info,dynamo_runtime::pipeline::network::ingress::push_handler=warn'
  NCCL_CUMEM_ENABLE=1
  UCX_MEMTYPE_CACHE=n
  UCX_RNDV_SCHEME=put_zcopy
)

etcd_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
)

nats_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
)

prefill_env=(
  "${env_of_both_roles[@]}"
)
prefill_args=(
  --model nvidia/Kimi-K2.6-NVFP4
  --served-model-name nvidia/Kimi-K2.6-NVFP4
  --disaggregation-mode prefill
  --request-plane tcp
  --attention-backend FLASHINFER_MLA
  --attention-config '{"mla_prefill_backend":"TRTLLM_RAGGED"}'
  --block-size 128
  --compilation-config '{"custom_ops":["+quant_fp8","+rms_norm","+rotary_embedding"],"pass_config":{"fuse_attn_quant":true,"fuse_allreduce_rms":true}}'
  --data-parallel-size 8
  --enable-expert-parallel
  --enforce-eager
  --gpu-memory-utilization 0.9
  --kv-cache-dtype fp8
  --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_producer"}'
  --max-model-len 9472
  --max-num-batched-tokens 8192
  --max-num-seqs 2048
  --no-enable-flashinfer-autotune
  --no-enable-prefix-caching
  --tensor-parallel-size 1
  --trust-remote-code
)

decode_env=(
  "${env_of_both_roles[@]}"
)
decode_args=(
  --model nvidia/Kimi-K2.6-NVFP4
  --served-model-name nvidia/Kimi-K2.6-NVFP4
  --disaggregation-mode decode
  --request-plane tcp
  --async-scheduling
  --attention-backend FLASHINFER_MLA
  --block-size 128
  --compilation-config '{"custom_ops":["+quant_fp8","+rms_norm","+rotary_embedding"],"pass_config":{"fuse_attn_quant":true,"fuse_allreduce_rms":true},"cudagraph_mode":"FULL_DECODE_ONLY"}'
  --data-parallel-size 8
  --enable-expert-parallel
  --gpu-memory-utilization 0.9
  --kv-cache-dtype fp8
  --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_consumer"}'
  --max-cudagraph-capture-size 1024
  --max-model-len 9472
  --max-num-batched-tokens 8192
  --max-num-seqs 2048
  --no-enable-flashinfer-autotune
  --no-enable-prefix-caching
  --stream-interval 50
  --tensor-parallel-size 1
  --trust-remote-code
)

frontend_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  "NATS_SERVER=nats://${NODE_NAME[0]}:4222"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
)
frontend_args=(
  python3 -m dynamo.frontend
  --http-port=8000
)

write_file nats.conf \
  'max_payload: 1048576' \
  "jetstream { store_dir: \"${JOB_TEMP}-nats\" }"

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
install_packages dynamo --cache "${JOB_PROJECT}/.cache/images/builds" --groups 'prefill,decode,frontend' --node 1 \
  "${prefill_env[@]}" \
  -- --package ai-dynamo-runtime==1.3.1 --package ai-dynamo==1.3.1

fetch_model nvidia/Kimi-K2.6-NVFP4 --group prefill --node 1 --cache "${JOB_PROJECT}/.cache/images/hub" "${prefill_env[@]}"

phase discovery
start etcd --group etcd --node 0 \
  --temp "${JOB_TEMP}-etcd" \
  "${etcd_env[@]}" \
  /configs/etcd \
  --data-dir "${JOB_TEMP}-etcd" \
  --listen-client-urls http://0.0.0.0:2379 \
  --advertise-client-urls "http://${NODE_IP[0]}:2379"
start nats --group nats --node 0 \
  --temp "${JOB_TEMP}-nats" \
  "${nats_env[@]}" \
  /configs/nats-server \
  -c "${JOB_LOGS}/nats.conf"
probe 'etcd listening on 2379' "tcp://${NODE_IP[0]}:2379" --of etcd
probe 'nats listening on 4222' "tcp://${NODE_IP[0]}:4222" --of nats
wait_until_ready

phase workers
start prefill_w0 --group prefill --node 1 \
  "${prefill_env[@]}" \
  DYN_SYSTEM_PORT=7500 \
  DYN_VLLM_KV_EVENT_PORT=5200 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5400 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[1]}" \
  python3 -m dynamo.vllm \
  --data-parallel-size-local 8 \
  --data-parallel-start-rank 0 \
  --data-parallel-address "${NODE_IP[1]}" \
  --data-parallel-rpc-port 8400 \
  --data-parallel-hybrid-lb \
  --device-ids '0,1,2,3,4,5,6,7' \
  --dump-config-to "${JOB_LOGS}/${NODE_NAME[1]}_config.json" \
  "${prefill_args[@]}"
start decode_w0 --group decode --node 2 \
  "${decode_env[@]}" \
  DYN_SYSTEM_PORT=7501 \
  DYN_VLLM_KV_EVENT_PORT=5208 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5408 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[2]}" \
  python3 -m dynamo.vllm \
  --data-parallel-size-local 8 \
  --data-parallel-start-rank 0 \
  --data-parallel-address "${NODE_IP[2]}" \
  --data-parallel-rpc-port 8400 \
  --data-parallel-hybrid-lb \
  --device-ids '0,1,2,3,4,5,6,7' \
  --dump-config-to "${JOB_LOGS}/${NODE_NAME[2]}_config.json" \
  "${decode_args[@]}"

phase frontend
start frontend --group frontend --node 1 --mpi \
  "${frontend_env[@]}" \
  "${frontend_args[@]}"
probe '1 prefill registered' "http://${NODE_IP[1]}:8000/health" --of 'frontend,prefill_w0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["prefill"]},"atLeast":1}}'
probe '1 decode registered' "http://${NODE_IP[1]}:8000/health" --of 'frontend,decode_w0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["decode","backend","tensorrt_llm"]},"atLeast":1}}'
health_pages \
  prefill_w0 "http://${NODE_IP[1]}:7500/health" \
  decode_w0 "http://${NODE_IP[2]}:7501/health"
wait_until_ready --generate "http://${NODE_IP[1]}:8000"

# What sets the workload.
client_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  ISL=8192
  OSL=1024
  CONC_LIST=2048
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=1
  WARMUPS_PER_CONC=2
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai
  USE_CHAT_TEMPLATE=true
  CHAT_ENCODER=tokenizer
  TOKENIZER=nvidia/Kimi-K2.6-NVFP4
  TRUST_REMOTE_CODE=true
  'PERCENTILE_METRICS=ttft,tpot,itl,e2el'
  'METRIC_PERCENTILES=90,99,99.9'
  LOAD_GENERATOR=inferencex
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[1]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=dynamo
  SRT_GPUS_PER_NODE=8
  "SRT_WORKER_NODES=${NODE_NAME[1]},${NODE_NAME[2]}"
  "SRT_PREFILL_IPS=${NODE_IP[1]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[1]}:7500"
  "SRT_DECODE_IPS=${NODE_IP[2]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[2]}:7501"
  "SRT_SERVICE_ETCD_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_ETCD_IPS=${NODE_IP[0]}"
  SRT_SERVICE_ETCD_NODE_COUNT=1
  "SRT_SERVICE_NATS_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_NATS_IPS=${NODE_IP[0]}"
  SRT_SERVICE_NATS_NODE_COUNT=1
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[1]}:7500/metrics,http://${NODE_IP[2]}:7501/metrics"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=kimik2.6-fp4-b200-dynamo-vllm-1p1d-dep8-dep8-8k1k
  EXP_NAME=kimik2.6_8k1k
  MODEL=nvidia/Kimi-K2.6-NVFP4
  MODEL_PREFIX=kimik2.6
  PRECISION=fp4
  FRAMEWORK=dynamo-vllm
  IMAGE=vllm/vllm-openai:v0.25.1
  RUNNER_TYPE=cluster:b200-nscale
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"dynamo-router","version":"1.3.1"}'
  KV_P2P_TRANSFER=nixl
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
  'PROOF_REQUESTS=vllm:request_success_total{finished_reason=~"length|stop"}'
  'PROOF_TOKENS=vllm:prompt_tokens_total + vllm:generation_tokens_total'
  'PROOF_HELD=dynamo_component_inflight_requests{dynamo_endpoint=~"generate"}'
  'PROOF_ERRORS=vllm:request_success_total{finished_reason=~"error"} + http_requests_total{status=~"5xx"}'
  'PROOF_KV_RECEIVED=vllm:prompt_tokens_by_source_total{source=~"external_kv_transfer"}'
  PROOF_KV_LOST=vllm:nixl_num_failed_transfers_total
  'PROOF_NEEDED=vllm:prompt_tokens_by_source_total{source=~"external_kv_transfer|local_compute"}'
  'PROOF_COMPUTED=vllm:prompt_tokens_by_source_total{source=~"local_compute"}'
)

stage fixed-sequence --node 1 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
