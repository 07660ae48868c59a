#!/bin/bash
# Generated from recipes/qwen3.5-gb200-dynamo-sglang.ts. Do not edit: change that file and run `npm run generate`.
# Model:  Qwen/Qwen3.5-397B-A17B-FP8 (fp8)
# Engine: sglang in lmsysorg/sglang:v0.5.14-cu130, behind dynamo
# Layout: 4 prefill workers at dep4, 1 decode worker at dep16
# Nodes:  8 of gb200, with 32 GPUs for workers
# Points: 8k1k at 1024
#SBATCH --job-name=qwen3.5-fp8-gb200-dynamo-sglang-4p1d-dep4-dep16-8k1k
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --account=benchmark
#SBATCH --partition=batch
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
  --name qwen3.5-fp8-gb200-dynamo-sglang-4p1d-dep4-dep16-8k1k \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 4096
keep_images "${JOB_PROJECT}/.cache/images" --arch aarch64
image lmsysorg/sglang:v0.5.14-cu130 etcd prefill decode frontend client
image nginx:1.27.4 nginx
add_mount "${JOB_PROJECT}/.cache/configs" /configs
add_mount "${JOB_PROJECT}/InferenceX" /infmax-workspace
add_mount "${JOB_PROJECT}/.cache/images" /hf_hub_cache

node 0 --runs 'etcd,prefill,nginx,client' --ports '2379,7200,6333,6334,6335,6336,6337,6338,6339,6113,17500,7500,8000' --worker --gpus 4 --idle nvidia:0,1,2,3
repeat 3 node EACH {1..3} --runs 'prefill,frontend' --ports EACH \
    '7200,6333,6334,6335,6336,6337,6338,6339,6113,17501,7501,8180' \
    '7200,6333,6334,6335,6336,6337,6338,6339,6113,17502,7502,8180' \
    '7200,6333,6334,6335,6336,6337,6338,6339,6113,17503,7503,8180' \
  --worker --gpus 4 --idle nvidia:0,1,2,3
node 4 --runs 'decode,frontend' --ports '8300,8301,8302,8303,8304,8305,8306,8313,17504,7504,8180' --worker --gpus 4 --idle nvidia:0,1,2,3
repeat 3 node EACH {5..7} --runs decode --ports EACH {7505..7507} --worker --gpus 4 --idle nvidia:0,1,2,3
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
  --model-path Qwen/Qwen3.5-397B-A17B-FP8
  --served-model-name Qwen/Qwen3.5-397B-A17B-FP8
  --host 0.0.0.0
  --enable-metrics
  --disaggregation-mode prefill
  --request-plane tcp
  --attention-backend trtllm_mha
  --chunked-prefill-size 65536
  --context-length 9472
  --disable-cuda-graph
  --disable-radix-cache
  --disaggregation-ib-device 'mlx5_0,mlx5_1,mlx5_2,mlx5_3'
  --disaggregation-transfer-backend mooncake
  --dp-size 4
  --enable-dp-attention
  --enable-dp-lm-head
  --ep-size 4
  --kv-cache-dtype fp8_e4m3
  --mamba-ssm-dtype bfloat16
  --mem-fraction-static 0.8
  --moe-runner-backend flashinfer_trtllm
  --page-size 64
  --quantization fp8
  --stream-interval 50
  --tp-size 4
  --trust-remote-code
)

decode_env=(
  "${env_of_both_roles[@]}"
  SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK=512
)
decode_args=(
  --model-path Qwen/Qwen3.5-397B-A17B-FP8
  --served-model-name Qwen/Qwen3.5-397B-A17B-FP8
  --host 0.0.0.0
  --enable-metrics
  --disaggregation-mode decode
  --request-plane tcp
  --attention-backend trtllm_mha
  --context-length 9472
  --cuda-graph-max-bs 128
  --deepep-mode low_latency
  --disable-radix-cache
  --disaggregation-ib-device 'mlx5_0,mlx5_1,mlx5_2,mlx5_3'
  --disaggregation-transfer-backend mooncake
  --dp-size 16
  --enable-dp-attention
  --enable-dp-lm-head
  --ep-size 16
  --kv-cache-dtype fp8_e4m3
  --mamba-ssm-dtype bfloat16
  --max-mamba-cache-size 2048
  --max-running-requests 2048
  --mem-fraction-static 0.8
  --moe-a2a-backend deepep
  --moe-runner-backend deep_gemm
  --page-size 64
  --quantization fp8
  --stream-interval 50
  --tp-size 16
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
  --http-port=8180
)

nginx_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
)

write_file nginx.conf \
  'daemon off;' \
  'user root;' \
  'worker_processes auto;' \
  'error_log stderr;' \
  "pid ${JOB_TEMP}-nginx/pid;" \
  'events { worker_connections 65535; multi_accept on; }' \
  'http {' \
  '  access_log off;' \
  "  client_body_temp_path ${JOB_TEMP}-nginx/client_body;" \
  "  proxy_temp_path ${JOB_TEMP}-nginx/proxy;" \
  "  fastcgi_temp_path ${JOB_TEMP}-nginx/fastcgi;" \
  "  uwsgi_temp_path ${JOB_TEMP}-nginx/uwsgi;" \
  "  scgi_temp_path ${JOB_TEMP}-nginx/scgi;" \
  '  client_max_body_size 45m;' \
  '  keepalive_timeout 600s;' \
  '  upstream frontends {' \
  "    server ${NODE_IP[1]}:8180;" \
  "    server ${NODE_IP[2]}:8180;" \
  "    server ${NODE_IP[3]}:8180;" \
  "    server ${NODE_IP[4]}:8180;" \
  '    keepalive 512;' \
  '    keepalive_timeout 600s;' \
  '  }' \
  '  server {' \
  '    listen 8000;' \
  '    location / {' \
  '      proxy_pass http://frontends;' \
  '      proxy_http_version 1.1;' \
  '      proxy_set_header Connection "";' \
  '      proxy_buffering off;' \
  '      proxy_read_timeout 24h;' \
  '      proxy_send_timeout 24h;' \
  '    }' \
  '  }' \
  '}'

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
install_packages dynamo --cache "${JOB_PROJECT}/.cache/images/builds" --groups 'prefill,decode,frontend' --node 0 \
  "${prefill_env[@]}" \
  -- --package ai-dynamo-runtime==1.3.1 --package ai-dynamo==1.3.1

fetch_model Qwen/Qwen3.5-397B-A17B-FP8 --group prefill --node 0 --cache "${JOB_PROJECT}/.cache/images/hub" "${prefill_env[@]}"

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
repeat 4 start EACH prefill_w{0..3} --group prefill --node EACH {0..3} \
  "${prefill_env[@]}" \
  EACH DYN_SYSTEM_PORT={7500..7503} \
  python3 -m dynamo.sglang \
  --port 6100 \
  --nccl-port EACH {17500..17503} \
  --disaggregation-bootstrap-port 7200 \
  --dump-config-to EACH \
    "${JOB_LOGS}/${NODE_NAME[0]}_config.json" "${JOB_LOGS}/${NODE_NAME[1]}_config.json" \
    "${JOB_LOGS}/${NODE_NAME[2]}_config.json" "${JOB_LOGS}/${NODE_NAME[3]}_config.json" \
  "${prefill_args[@]}"
repeat 4 start EACH decode_w0_n{0..3} --group decode --node EACH {4..7} \
  "${decode_env[@]}" \
  EACH DYN_SYSTEM_PORT={7504..7507} \
  python3 -m dynamo.sglang \
  --port EACH 6100 0 0 0 \
  --nccl-port EACH {17504..17507} \
  --dist-init-addr "${NODE_IP[4]}:8300" \
  --nnodes 4 \
  --node-rank EACH {0..3} \
  --dump-config-to EACH \
    "${JOB_LOGS}/${NODE_NAME[4]}_config.json" "${JOB_LOGS}/${NODE_NAME[5]}_config.json" \
    "${JOB_LOGS}/${NODE_NAME[6]}_config.json" "${JOB_LOGS}/${NODE_NAME[7]}_config.json" \
  "${decode_args[@]}"

phase frontend
repeat 4 start EACH frontend_{0..3} --group frontend --node EACH {1..4} --mpi \
  "${frontend_env[@]}" \
  "${frontend_args[@]}"
repeat 4 probe '4 prefill registered' EACH \
    "http://${NODE_IP[1]}:8180/health" "http://${NODE_IP[2]}:8180/health" "http://${NODE_IP[3]}:8180/health" \
    "http://${NODE_IP[4]}:8180/health" \
  --of EACH 'frontend_'{0..3}',prefill_w0,prefill_w1,prefill_w2,prefill_w3' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["prefill"]},"atLeast":4}}'
repeat 4 probe '1 decode registered' EACH \
    "http://${NODE_IP[1]}:8180/health" "http://${NODE_IP[2]}:8180/health" "http://${NODE_IP[3]}:8180/health" \
    "http://${NODE_IP[4]}:8180/health" \
  --of EACH 'frontend_'{0..3}',decode_w0_n0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["decode","backend","tensorrt_llm"]},"atLeast":1}}'
health_pages \
  prefill_w0 "http://${NODE_IP[0]}:7500/health" \
  prefill_w1 "http://${NODE_IP[1]}:7501/health" \
  prefill_w2 "http://${NODE_IP[2]}:7502/health" \
  prefill_w3 "http://${NODE_IP[3]}:7503/health" \
  decode_w0_n0 "http://${NODE_IP[4]}:7504/health"
wait_until_ready

phase nginx
start nginx --group nginx --node 0 --root \
  --temp "${JOB_TEMP}-nginx" \
  "${nginx_env[@]}" \
  nginx -c "${JOB_LOGS}/nginx.conf"
probe 'nginx forwarding' "http://${NODE_IP[0]}:8000/health" --of nginx
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  ISL=8192
  OSL=1024
  CONC_LIST=1024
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
)

bookkeeping=(
  # Where the servers and folders are.
  "SRT_FRONTEND_HOST=${NODE_IP[0]}"
  SRT_FRONTEND_PORT=8000
  SRTCTL_FRONTEND_TYPE=dynamo
  SRT_GPUS_PER_NODE=4
  "SRT_WORKER_NODES=${NODE_NAME[0]},${NODE_NAME[1]},${NODE_NAME[2]},${NODE_NAME[3]},${NODE_NAME[4]},${NODE_NAME[5]},${NODE_NAME[6]},${NODE_NAME[7]}"
  "SRT_PREFILL_IPS=${NODE_IP[0]},${NODE_IP[1]},${NODE_IP[2]},${NODE_IP[3]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[0]}:7500,${NODE_IP[1]}:7501,${NODE_IP[2]}:7502,${NODE_IP[3]}:7503"
  "SRT_DECODE_IPS=${NODE_IP[4]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[4]}:7504"
  "SRT_SERVICE_ETCD_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_ETCD_IPS=${NODE_IP[0]}"
  SRT_SERVICE_ETCD_NODE_COUNT=1
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:7500/metrics,http://${NODE_IP[1]}:7501/metrics,http://${NODE_IP[2]}:7502/metrics,http://${NODE_IP[3]}:7503/metrics,http://${NODE_IP[4]}:7504/metrics"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=qwen3.5-fp8-gb200-dynamo-sglang-4p1d-dep4-dep16-8k1k
  EXP_NAME=qwen3.5_8k1k
  MODEL=Qwen/Qwen3.5-397B-A17B-FP8
  MODEL_PREFIX=qwen3.5
  PRECISION=fp8
  FRAMEWORK=dynamo-sglang
  IMAGE=lmsysorg/sglang:v0.5.14-cu130
  RUNNER_TYPE=cluster:gb200-nv
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"dynamo-router","version":"1.3.1"}'
  KV_P2P_TRANSFER=mooncake
  PREFILL_NUM_WORKERS=4
  PREFILL_TP=4
  PREFILL_EP=4
  PREFILL_DP_ATTN=true
  PREFILL_DP_SIZE=4
  DECODE_NUM_WORKERS=1
  DECODE_TP=16
  DECODE_EP=16
  DECODE_DP_ATTN=true
  DECODE_DP_SIZE=16
  PREFILL_GPUS=16
  DECODE_GPUS=16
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

stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
