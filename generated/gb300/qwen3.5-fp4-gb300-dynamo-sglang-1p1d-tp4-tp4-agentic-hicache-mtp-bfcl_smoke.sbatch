#!/bin/bash
# Generated from recipes/qwen3.5-gb300-agentx.ts. Do not edit: change that file and run `npm run generate`.
# Model:  nvidia/Qwen3.5-397B-A17B-NVFP4 (fp4)
# Engine: sglang in lmsysorg/sglang:nightly-dev-cu13-20260724-433429b1, behind dynamo
# Layout: 1 prefill worker at tp4, 1 decode worker at tp4
# Nodes:  2 of gb300, with 8 GPUs for workers
# Points: bfcl_smoke at 128 (>= 0)
#SBATCH --job-name=qwen3.5-fp4-gb300-dynamo-sglang-1p1d-tp4-tp4-agentic-hicache-mtp-bfcl_smoke
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --account=benchmark
#SBATCH --partition=batch_1,batch_3
#SBATCH --time=13:00:00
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
  --name qwen3.5-fp4-gb300-dynamo-sglang-1p1d-tp4-tp4-agentic-hicache-mtp-bfcl_smoke \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 1408
keep_images "${JOB_PROJECT}/.cache/images" --arch aarch64
image lmsysorg/sglang:nightly-dev-cu13-20260724-433429b1 etcd prefill decode frontend client
add_mount "${JOB_PROJECT}/.cache/configs" /configs
add_mount "${JOB_PROJECT}/InferenceX" /infmax-workspace
add_mount "${JOB_PROJECT}/.cache/images" /hf_hub_cache

node 0 --runs 'etcd,prefill,frontend,client' --ports '2379,7200,17500,7500,8000' --worker --gpus 4 --idle nvidia:0,1,2,3
node 1 --runs decode --ports '17501,7501' --worker --gpus 4 --idle nvidia:0,1,2,3
check_nodes --rdma 'mlx5_0,mlx5_1,mlx5_2,mlx5_3' --offload 771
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
  SGLANG_PYSPY_DUMP_BEFORE_CRASH=0
  SGLANG_CUDA_COREDUMP_BEFORE_CRASH=0
  NCCL_MNNVL_ENABLE=1
  NCCL_CUMEM_ENABLE=1
  MC_FORCE_MNNVL=1
  SGLANG_MOONCAKE_CUSTOM_MEM_POOL=True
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
  --host 0.0.0.0
  --enable-metrics
  --disaggregation-mode prefill
  --request-plane tcp
  --attention-backend trtllm_mha
  --chunked-prefill-size 65536
  --disable-cuda-graph
  --disaggregation-ib-device 'mlx5_0,mlx5_1,mlx5_2,mlx5_3'
  --disaggregation-transfer-backend mooncake
  --dyn-tool-call-parser qwen3_coder
  --enable-cache-report
  --enable-hierarchical-cache
  --hicache-mem-layout page_first_direct
  --hicache-size 192
  --hicache-write-policy write_back
  --kv-cache-dtype fp8_e4m3
  --mamba-scheduler-strategy extra_buffer
  --mamba-ssm-dtype bfloat16
  --mem-fraction-static 0.8
  --moe-runner-backend flashinfer_trtllm
  --page-size 64
  --quantization modelopt_fp4
  --speculative-algorithm EAGLE
  --speculative-eagle-topk 1
  --speculative-num-draft-tokens 4
  --speculative-num-steps 3
  --tp-size 4
  --trust-remote-code
)

decode_env=(
  "${env_of_both_roles[@]}"
)
decode_args=(
  --model-path nvidia/Qwen3.5-397B-A17B-NVFP4
  --served-model-name nvidia/Qwen3.5-397B-A17B-NVFP4
  --host 0.0.0.0
  --enable-metrics
  --disaggregation-mode decode
  --request-plane tcp
  --attention-backend trtllm_mha
  --cuda-graph-max-bs 160
  --disable-radix-cache
  --disaggregation-ib-device 'mlx5_0,mlx5_1,mlx5_2,mlx5_3'
  --disaggregation-transfer-backend mooncake
  --dyn-tool-call-parser qwen3_coder
  --enable-cache-report
  --kv-cache-dtype fp8_e4m3
  --mamba-ssm-dtype bfloat16
  --max-running-requests 160
  --mem-fraction-static 0.75
  --moe-runner-backend flashinfer_trtllm
  --page-size 64
  --quantization modelopt_fp4
  --speculative-algorithm EAGLE
  --speculative-eagle-topk 1
  --speculative-num-draft-tokens 4
  --speculative-num-steps 3
  --tp-size 4
  --trust-remote-code
)

frontend_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
)
frontend_args=(
  python3 -m dynamo.frontend
  --http-port=8000
  --router-mode kv
  --router-session-affinity-ttl-secs 3600
)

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
start prefill_w0 --group prefill --node 0 \
  "${prefill_env[@]}" \
  DYN_SYSTEM_PORT=7500 \
  python3 -m dynamo.sglang \
  --port 6100 \
  --nccl-port 17500 \
  --disaggregation-bootstrap-port 7200 \
  --dump-config-to "${JOB_LOGS}/${NODE_NAME[0]}_config.json" \
  "${prefill_args[@]}"
start decode_w0 --group decode --node 1 \
  "${decode_env[@]}" \
  DYN_SYSTEM_PORT=7501 \
  python3 -m dynamo.sglang \
  --port 6100 \
  --nccl-port 17501 \
  --dump-config-to "${JOB_LOGS}/${NODE_NAME[1]}_config.json" \
  "${decode_args[@]}"

phase frontend
start frontend --group frontend --node 0 --mpi \
  "${frontend_env[@]}" \
  "${frontend_args[@]}"
probe '1 prefill registered' "http://${NODE_IP[0]}:8000/health" --of 'frontend,prefill_w0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["prefill"]},"atLeast":1}}'
probe '1 decode registered' "http://${NODE_IP[0]}:8000/health" --of 'frontend,decode_w0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["decode","backend","tensorrt_llm"]},"atLeast":1}}'
health_pages \
  prefill_w0 "http://${NODE_IP[0]}:7500/health" \
  decode_w0 "http://${NODE_IP[1]}:7501/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  ISL=0
  OSL=0
  EVAL_FRAMEWORK=bfcl
  EVAL_SUITE=bfcl_smoke
  EVAL_CONC=128
  EVAL_THRESHOLD=0
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=dynamo
  SRT_GPUS_PER_NODE=4
  "SRT_WORKER_NODES=${NODE_NAME[0]},${NODE_NAME[1]}"
  "SRT_PREFILL_IPS=${NODE_IP[0]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[0]}:7500"
  "SRT_DECODE_IPS=${NODE_IP[1]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[1]}:7501"
  "SRT_SERVICE_ETCD_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_ETCD_IPS=${NODE_IP[0]}"
  SRT_SERVICE_ETCD_NODE_COUNT=1
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:7500/metrics,http://${NODE_IP[1]}:7501/metrics"
  "EVAL_RESULT_DIR=${JOB_LOGS}/eval_results"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=qwen3.5-fp4-gb300-dynamo-sglang-1p1d-tp4-tp4-agentic-hicache-mtp
  EXP_NAME=qwen3.5_p1x4_d1x4_conc128_kvdram-hicache
  MODEL=nvidia/Qwen3.5-397B-A17B-NVFP4
  MODEL_PREFIX=qwen3.5
  PRECISION=fp4
  FRAMEWORK=dynamo-sglang
  IMAGE=lmsysorg/sglang:nightly-dev-cu13-20260724-433429b1
  RUNNER_TYPE=cluster:gb300-nv
  SPEC_DECODING=mtp
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"dynamo-router","version":"1.3.1"}'
  KV_P2P_TRANSFER=mooncake
  PREFILL_NUM_WORKERS=1
  PREFILL_TP=4
  PREFILL_EP=1
  PREFILL_DP_ATTN=false
  DECODE_NUM_WORKERS=1
  DECODE_TP=4
  DECODE_EP=1
  DECODE_DP_ATTN=false
  PREFILL_GPUS=4
  DECODE_GPUS=4
  SCENARIO_TYPE=agentic-coding
  KV_OFFLOADING=dram
  KV_OFFLOAD_BACKEND=hicache
  'KV_OFFLOAD_BACKEND_METADATA={"name":"hicache"}'
  TOTAL_CPU_DRAM_GB=771
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  PROOF_REQUESTS=sglang:num_requests_total
  'PROOF_TOKENS=sglang:time_to_first_token_seconds_count + sglang:inter_token_latency_seconds_count'
  'PROOF_HELD=dynamo_component_inflight_requests{dynamo_endpoint=~"generate"}'
  'PROOF_ERRORS=sglang:http_responses_total{status_code=~"5.."}'
  PROOF_KV_SENT=sglang:kv_transfer_total_mb_count
  'PROOF_KV_LOST=sglang:num_transfer_failed_reqs_total + sglang:num_bootstrap_failed_reqs_total'
  PROOF_NEEDED=sglang:prompt_tokens_total
  'PROOF_COMPUTED=sglang:realtime_tokens_total{mode=~"prefill_compute"}'
)

stage eval-bfcl_smoke --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_eval.sh"

end_job
