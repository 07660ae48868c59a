#!/bin/bash
# Generated from recipes/cpu-engines.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-dense (bf16)
# Engine: vllm, behind dynamo
# Layout: 1 prefill worker at tp1, 1 decode worker at tp1
# Nodes:  2 of cpu-narrow, with 2 GPUs for workers
# Points: 200x16 at 2
#SBATCH --job-name=cpu-dynamo-vllm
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

# The site: folders, images and nodes.
begin_job "${script}" \
  --name cpu-dynamo-vllm \
  --runs "${JOB_PROJECT}/runs" \
  --containers none \
  --ready-seconds 900 \
  --load-stall-seconds 2700 \
  --open-files 1030

node 0 --runs 'etcd,nats,prefill,frontend,client' --ports '2379,4222,5400,7500,8000' --worker --gpus 1 --idle nvidia:0
node 1 --runs decode --ports 7501 --worker --gpus 1 --idle nvidia:0
check_nodes --weights "${JOB_PROJECT}/.cache/tiny/dense"

# What tunes the servers.
env_of_both_roles=(
  "HEAD_NODE_IP=${NODE_IP[0]}"
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  "NATS_SERVER=nats://${NODE_NAME[0]}:4222"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
  'DYN_LOG=info,dynamo_runtime::pipeline::network::ingress::push_handler=warn'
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
  --model "${JOB_PROJECT}/.cache/tiny/dense"
  --served-model-name tiny-dense
  --disaggregation-mode prefill
  --request-plane tcp
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --kv-transfer-config '{"kv_connector":"MooncakeConnector","kv_role":"kv_producer"}'
  --max-model-len 472
  --no-enable-prefix-caching
  --tensor-parallel-size 1
)
setup prefill python3 -B "${JOB_RUNTIME}/packages/present.py" "${JOB_LOGS}/installed-dynamo-prefill.json" ai-dynamo-runtime ai-dynamo

decode_env=(
  "${env_of_both_roles[@]}"
)
decode_args=(
  --model "${JOB_PROJECT}/.cache/tiny/dense"
  --served-model-name tiny-dense
  --disaggregation-mode decode
  --request-plane tcp
  --enforce-eager
  --kv-cache-memory-bytes 64M
  --kv-transfer-config '{"kv_connector":"MooncakeConnector","kv_role":"kv_consumer"}'
  --max-model-len 472
  --no-enable-prefix-caching
  --tensor-parallel-size 1
)
setup decode python3 -B "${JOB_RUNTIME}/packages/present.py" "${JOB_LOGS}/installed-dynamo-decode.json" ai-dynamo-runtime ai-dynamo

frontend_env=(
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  "NATS_SERVER=nats://${NODE_NAME[0]}:4222"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
  PATH=/opt/engines/bin:/usr/bin:/bin
)
frontend_args=(
  python3 -m dynamo.frontend
  --http-port=8000
)
setup frontend python3 -B "${JOB_RUNTIME}/packages/present.py" "${JOB_LOGS}/installed-dynamo-frontend.json" ai-dynamo-runtime ai-dynamo

write_file nats.conf \
  'max_payload: 1048576' \
  "jetstream { store_dir: \"${JOB_TEMP}-nats\" }"

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
phase discovery
start etcd --group etcd --node 0 \
  --temp "${JOB_TEMP}-etcd" \
  etcd \
  --data-dir "${JOB_TEMP}-etcd" \
  --listen-client-urls http://0.0.0.0:2379 \
  --advertise-client-urls "http://${NODE_IP[0]}:2379"
start nats --group nats --node 0 \
  --temp "${JOB_TEMP}-nats" \
  nats-server \
  -c "${JOB_LOGS}/nats.conf"
probe 'etcd listening on 2379' "tcp://${NODE_IP[0]}:2379" --of etcd
probe 'nats listening on 4222' "tcp://${NODE_IP[0]}:4222" --of nats
wait_until_ready

phase workers
start prefill_w0 --group prefill --node 0 \
  "${prefill_env[@]}" \
  DYN_SYSTEM_PORT=7500 \
  DYN_VLLM_KV_EVENT_PORT=5200 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5400 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[0]}" \
  VLLM_PORT=20000 \
  VLLM_MOONCAKE_BOOTSTRAP_PORT=5400 \
  "VLLM_DP_MASTER_IP=${NODE_IP[0]}" \
  python3 -m dynamo.vllm \
  --device-ids 0 \
  --dump-config-to "${JOB_LOGS}/${NODE_NAME[0]}_config.json" \
  "${prefill_args[@]}"
start decode_w0 --group decode --node 1 \
  "${decode_env[@]}" \
  DYN_SYSTEM_PORT=7501 \
  DYN_VLLM_KV_EVENT_PORT=5201 \
  VLLM_NIXL_SIDE_CHANNEL_PORT=5401 \
  "VLLM_NIXL_SIDE_CHANNEL_HOST=${NODE_IP[1]}" \
  VLLM_PORT=20050 \
  python3 -m dynamo.vllm \
  --device-ids 0 \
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
  SRTCTL_FRONTEND_TYPE=dynamo
  SRT_GPUS_PER_NODE=1
  "SRT_WORKER_NODES=${NODE_NAME[0]},${NODE_NAME[1]}"
  "SRT_PREFILL_IPS=${NODE_IP[0]}"
  "SRT_PREFILL_ENDPOINTS=${NODE_IP[0]}:7500"
  "SRT_DECODE_IPS=${NODE_IP[1]}"
  "SRT_DECODE_ENDPOINTS=${NODE_IP[1]}:7501"
  "SRT_SERVICE_ETCD_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_ETCD_IPS=${NODE_IP[0]}"
  SRT_SERVICE_ETCD_NODE_COUNT=1
  "SRT_SERVICE_NATS_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_NATS_IPS=${NODE_IP[0]}"
  SRT_SERVICE_NATS_NODE_COUNT=1
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:7500/metrics,http://${NODE_IP[1]}:7501/metrics"
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=cpu-dynamo-vllm
  EXP_NAME=tiny_200_16
  MODEL=tiny-dense
  MODEL_PREFIX=tiny
  PRECISION=bf16
  FRAMEWORK=dynamo-vllm
  IMAGE=
  RUNNER_TYPE=cpu-narrow
  SPEC_DECODING=none
  IS_MULTINODE=true
  DISAGG=true
  'ROUTER_METADATA={"name":"dynamo-router","version":"1.3.1"}'
  KV_P2P_TRANSFER=mooncake
  PREFILL_NUM_WORKERS=1
  PREFILL_TP=1
  PREFILL_EP=1
  PREFILL_DP_ATTN=false
  DECODE_NUM_WORKERS=1
  DECODE_TP=1
  DECODE_EP=1
  DECODE_DP_ATTN=false
  PREFILL_GPUS=1
  DECODE_GPUS=1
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

find_tool aiperf-0.13.0 --cache "${JOB_PROJECT}/.cache/images/builds"
stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
