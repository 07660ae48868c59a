#!/bin/bash
# Generated from recipes/local.ts. Do not edit: change that file and run `npm run generate`.
# Model:  tiny-random (fp32)
# Engine: llamacpp
# Layout: 1 worker at tp1
# Nodes:  1 of local
# Points: gsm8k at 4 (ungated)
#SBATCH --job-name=local-tiny-gsm8k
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
  --name local-tiny-gsm8k \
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
  --ctx-size 8192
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
  EVAL_FRAMEWORK=lm-eval
  EVAL_SUITE=gsm8k
  EVAL_CONC=4
  EVAL_THRESHOLD=ungated
  EVAL_BACKEND=openai-chat
  EVAL_LIMIT=all
  EVAL_MAX_MODEL_LEN=2048
  EVAL_MAX_TOKENS=1024
  "EVAL_DATASET=${JOB_PROJECT}/.cache/tiny/made-up-questions"
  LM_EVAL_VERSION=0.4.13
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
  "EVAL_RESULT_DIR=${JOB_LOGS}/eval_results"
  INFERENCEX_DIR=none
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
  'WORKER_PROBES=[]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  PROOF_TOKENS=llamacpp:n_decode_total
  PROOF_HELD=llamacpp:requests_processing
)

find_tool lm-eval-0.4.13 --cache "${JOB_PROJECT}/.cache/images/builds"
stage eval-gsm8k --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_eval.sh"

end_job
