#!/bin/bash
# Generated from recipes/local.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-random (fp32)
# Engine: llamacpp
# Layout: 1 worker at tp1
# Nodes:  1 of local
# Points: 128x128 at 1 2 4
#SBATCH --job-name=local-tiny
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=02:00:00
#SBATCH --signal=B:USR1@30
#SBATCH --no-requeue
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
  --name local-tiny \
  --runs "${JOB_PROJECT}/runs" \
  --containers none \
  --ready-seconds 300 \
  --load-stall-seconds 2700 \
  --open-files 1036

node 0 --runs 'agg,client' --ports 8000 --worker
check_nodes --weights "${JOB_PROJECT}/.cache/tiny/model.gguf"

# What tunes the servers.
agg_env=(
  "HEAD_NODE_IP=${NODE_IP[0]}"
)
agg_args=(
  --model "${JOB_PROJECT}/.cache/tiny/model.gguf"
  --host 0.0.0.0
  --metrics
  --alias tiny-random
  --ctx-size 2048
  --no-cache-prompt
  --parallel 4
  --threads 1
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
phase workers
start agg_w0 --group agg --node 0 \
  "${agg_env[@]}" \
  llama-server \
  --port 8000 \
  "${agg_args[@]}"
probe 'agg_w0 healthy' "http://${NODE_IP[0]}:8000/health" --of agg_w0
wait_until_ready --generate "http://${NODE_IP[0]}:8000"

# What sets the workload.
client_env=(
  ISL=128
  OSL=128
  'CONC_LIST=1 2 4'
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=1
  WARMUPS_PER_CONC=2
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai-chat
  USE_CHAT_TEMPLATE=false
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
  SRTCTL_FRONTEND_TYPE=llamacpp
  SRT_GPUS_PER_NODE=0
  "SRT_WORKER_NODES=${NODE_NAME[0]}"
  "SRT_AGG_IPS=${NODE_IP[0]}"
  "SRT_AGG_ENDPOINTS=${NODE_IP[0]}:8000"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:8000/metrics"
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=local-tiny
  EXP_NAME=tiny_128_128
  MODEL=tiny-random
  MODEL_PREFIX=tiny
  PRECISION=fp32
  FRAMEWORK=llamacpp
  IMAGE=
  RUNNER_TYPE=local
  SPEC_DECODING=none
  IS_MULTINODE=false
  DISAGG=false
  TP=1
  EP_SIZE=1
  DP_ATTENTION=false
  PREFILL_GPUS=1
  DECODE_GPUS=0
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[{"label":"queue drained","path":"/metrics","expect":{"metrics":["llamacpp:requests_processing","llamacpp:requests_deferred"],"atMost":0}}]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  PROOF_TOKENS=llamacpp:n_decode_total
  PROOF_HELD=llamacpp:requests_processing
)

find_tool aiperf-0.13.0 --cache "${JOB_PROJECT}/.cache/images/builds"
stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
