#!/bin/bash
# Generated from recipes/cpu-engines.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-dense (bf16)
# Engine: sglang, behind dynamo
# Layout: 1 worker at tp1
# Nodes:  1 of cpu, with 1 GPU for workers
# Points: 200x16 at 1 2
#SBATCH --job-name=cpu-dynamo-sglang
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
  --name cpu-dynamo-sglang \
  --runs "${JOB_PROJECT}/runs" \
  --containers none \
  --ready-seconds 900 \
  --load-stall-seconds 2700 \
  --open-files 1030

node 0 --runs 'etcd,nats,agg,frontend,client' --ports '2379,4222,17500,7500,8000' --worker --gpus 1 --idle nvidia:0
check_nodes --weights "${JOB_PROJECT}/.cache/tiny/dense"

# What tunes the servers.
agg_env=(
  "HEAD_NODE_IP=${NODE_IP[0]}"
  "ETCD_ENDPOINTS=http://${NODE_NAME[0]}:2379"
  "NATS_SERVER=nats://${NODE_NAME[0]}:4222"
  DYN_REQUEST_PLANE=tcp
  DYN_SKIP_SGLANG_LOG_FORMATTING=1
  'DYN_LOG=info,dynamo_runtime::pipeline::network::ingress::push_handler=warn'
  SGLANG_PYSPY_DUMP_BEFORE_CRASH=0
  SGLANG_CUDA_COREDUMP_BEFORE_CRASH=0
  PATH=/opt/engines/bin:/usr/bin:/bin
  OMP_NUM_THREADS=1
  TORCHDYNAMO_DISABLE=1
  GLOO_SOCKET_IFNAME=eth0
  MC_FORCE_TCP=1
  HF_HUB_OFFLINE=1
  DO_NOT_TRACK=1
)
agg_args=(
  --model-path "${JOB_PROJECT}/.cache/tiny/dense"
  --served-model-name tiny-dense
  --host 0.0.0.0
  --enable-metrics
  --request-plane tcp
  --attention-backend torch_native
  --context-length 472
  --device cpu
  --disable-radix-cache
  --max-total-tokens 16384
  --sleep-on-idle
  --tp-size 1
)
setup agg python3 -B "${JOB_RUNTIME}/packages/present.py" "${JOB_LOGS}/installed-dynamo-agg.json" ai-dynamo-runtime ai-dynamo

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
start agg_w0 --group agg --node 0 \
  "${agg_env[@]}" \
  DYN_SYSTEM_PORT=7500 \
  CUDA_VISIBLE_DEVICES=0 \
  python3 -m dynamo.sglang \
  --port 6100 \
  --nccl-port 17500 \
  --dump-config-to "${JOB_LOGS}/${NODE_NAME[0]}_config.json" \
  "${agg_args[@]}"

phase frontend
start frontend --group frontend --node 0 --mpi \
  "${frontend_env[@]}" \
  "${frontend_args[@]}"
probe '1 agg registered' "http://${NODE_IP[0]}:8000/health" --of 'frontend,agg_w0' \
  '{"expect":{"fields":["instances"],"where":{"endpoint":["generate"],"component":["decode","backend","tensorrt_llm"]},"atLeast":1}}'
health_pages \
  agg_w0 "http://${NODE_IP[0]}:7500/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  ISL=200
  OSL=16
  'CONC_LIST=1 2'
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
  SRT_GPUS_PER_NODE=2
  "SRT_WORKER_NODES=${NODE_NAME[0]}"
  "SRT_AGG_IPS=${NODE_IP[0]}"
  "SRT_AGG_ENDPOINTS=${NODE_IP[0]}:7500"
  "SRT_SERVICE_ETCD_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_ETCD_IPS=${NODE_IP[0]}"
  SRT_SERVICE_ETCD_NODE_COUNT=1
  "SRT_SERVICE_NATS_NODES=${NODE_NAME[0]}"
  "SRT_SERVICE_NATS_IPS=${NODE_IP[0]}"
  SRT_SERVICE_NATS_NODE_COUNT=1
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:7500/metrics"
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=cpu-dynamo-sglang
  EXP_NAME=tiny_200_16
  MODEL=tiny-dense
  MODEL_PREFIX=tiny
  PRECISION=bf16
  FRAMEWORK=dynamo-sglang
  IMAGE=
  RUNNER_TYPE=cpu
  SPEC_DECODING=none
  IS_MULTINODE=false
  DISAGG=false
  'ROUTER_METADATA={"name":"dynamo-router","version":"1.3.1"}'
  TP=1
  EP_SIZE=1
  DP_ATTENTION=false
  PREFILL_GPUS=1
  DECODE_GPUS=0
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[{"label":"queue drained","path":"/metrics","expect":{"metrics":["dynamo_component_inflight_requests"],"atMost":0}}]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  PROOF_REQUESTS=sglang:num_requests_total
  'PROOF_TOKENS=sglang:time_to_first_token_seconds_count + sglang:inter_token_latency_seconds_count'
  'PROOF_HELD=dynamo_component_inflight_requests{dynamo_endpoint=~"generate"}'
  'PROOF_ERRORS=sglang:http_responses_total{status_code=~"5.."}'
)

find_tool aiperf-0.13.0 --cache "${JOB_PROJECT}/.cache/images/builds"
stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
