#!/bin/bash
# Generated from recipes/dsr1-mi355x-atom.ts. Do not edit: change that file and run `npm run generate`.
# Model:  deepseek-ai/DeepSeek-R1-0528 (fp8)
# Engine: atom in rocm/atom:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0_atom0.1.3, behind atomesh
# Layout: 1 worker at tp8
# Nodes:  1 of mi355x, with 8 GPUs for workers
# Points: 8k1k at 4 8 16 32 64 128 256
#SBATCH --job-name=dsr1-fp8-mi355x-atom-tp8-8k1k-mtp
#SBATCH --nodes=1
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
  --name dsr1-fp8-mi355x-atom-tp8-8k1k-mtp \
  --runs "${JOB_PROJECT}/runs" \
  --containers pyxis \
  --ready-seconds 3600 \
  --load-stall-seconds 2700 \
  --open-files 1792 \
  --srun --mem=0 \
  --srun --container-writable \
  --srun --container-remap-root
keep_images "${JOB_PROJECT}/.cache/images" --arch x86_64
image rocm/atom:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0_atom0.1.3 agg client
image rocm/atom-dev@sha256:f00a9dc588a380038fdad54cd57a956043cb316ddda54ebb1b62a24f8caa343b frontend
add_mount /dev/dri /dev/dri
add_mount /dev/kfd /dev/kfd
add_mount /it-share/hf-hub-cache /hf_hub_cache/hub
add_mount /it-share/InferenceX /infmax-workspace

node 0 --runs 'agg,frontend,client' --ports '6100,8000' --worker --gpus 8 --idle amd:0,1,2,3,4,5,6,7
check_nodes --interface eno0
import_images

# What tunes the servers.
agg_env=(
  HF_HUB_OFFLINE=1
  "HEAD_NODE_IP=${NODE_IP[0]}"
  HF_HOME=/hf_hub_cache
  HF_HUB_CACHE=/hf_hub_cache/hub
  HUGGINGFACE_HUB_CACHE=/hf_hub_cache/hub
  'IBDEVICES=rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7'
  MORI_RDMA_TC=104
  OMP_NUM_THREADS=1
)
agg_args=(
  --model deepseek-ai/DeepSeek-R1-0528
  --host 0.0.0.0
  -tp 8
  --block-size 16
  --kv_cache_dtype fp8
  --max-model-len 10240
  --method mtp
  --no-enable_prefix_caching
  --num-speculative-tokens 3
)

frontend_args=(
  atomesh launch
  --worker-urls "http://${NODE_IP[0]}:6100"
  --host 0.0.0.0
  --port 8000
  --backend atom
)

# Starting the servers: each process gets its node and ports, and probes say when it is ready.
fetch_model deepseek-ai/DeepSeek-R1-0528 --group agg --node 0 --cache /it-share/hf-hub-cache "${agg_env[@]}"

phase workers
start agg_w0 --group agg --node 0 \
  "${agg_env[@]}" \
  "ATOM_HOST_IP=${NODE_IP[0]}" \
  python3 -m atom.entrypoints.openai_server \
  --server-port 6100 \
  "${agg_args[@]}"
probe 'agg_w0 healthy' "http://${NODE_IP[0]}:6100/health" --of agg_w0
wait_until_ready

phase frontend
start frontend --group frontend --node 0 \
  "${frontend_args[@]}"
probe '1 agg registered' "http://${NODE_IP[0]}:8000/workers" --of frontend \
  '{"expect":{"fields":["stats.decode_count","stats.regular_count"],"atLeast":1}}'
health_pages \
  agg_w0 "http://${NODE_IP[0]}:6100/health"
wait_until_ready --generate "http://${NODE_IP[0]}:8000" \
  --worker-generation 'POST /v1/completions'

# What sets the workload.
client_env=(
  ISL=8192
  OSL=1024
  'CONC_LIST=4 8 16 32 64 128 256'
  RANDOM_RANGE_RATIO=0.8
  RANDOM_SEED=0
  PROMPTS_PER_CONC=10
  MIN_PROMPTS=1
  WARMUPS_PER_CONC=2
  REQUEST_RATE=inf
  CLIENT_BACKEND=openai
  USE_CHAT_TEMPLATE=true
  CHAT_ENCODER=tokenizer
  TOKENIZER=deepseek-ai/DeepSeek-R1-0528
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
  SRTCTL_FRONTEND_TYPE=atomesh
  SRT_GPUS_PER_NODE=8
  "SRT_WORKER_NODES=${NODE_NAME[0]}"
  "SRT_AGG_IPS=${NODE_IP[0]}"
  "SRT_AGG_ENDPOINTS=${NODE_IP[0]}:6100"
  "AIPERF_SERVER_METRICS_URLS=http://${NODE_IP[0]}:6100/metrics"
  INFERENCEX_DIR=/infmax-workspace
  "LOG_DIR=${JOB_LOGS}"
  # Labels for the results.
  BENCHMARK_NAME=dsr1-fp8-mi355x-atom-tp8-8k1k-mtp
  EXP_NAME=dsr1_8k1k
  MODEL=deepseek-ai/DeepSeek-R1-0528
  MODEL_PREFIX=dsr1
  PRECISION=fp8
  FRAMEWORK=atom
  IMAGE=rocm/atom:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0_atom0.1.3
  RUNNER_TYPE=cluster:mi355x-amds
  SPEC_DECODING=mtp
  IS_MULTINODE=false
  DISAGG=false
  TP=8
  EP_SIZE=1
  DP_ATTENTION=false
  PREFILL_GPUS=8
  DECODE_GPUS=0
  # Probes between points, and the counters that prove each.
  'WORKER_PROBES=[{"label":"queue drained","path":"/metrics","optional":true,"expect":{"metrics":["atom:requests_running","atom:requests_waiting"],"atMost":0}}]'
  DRAIN_SECONDS=300
  STALL_SECONDS=1800
  PROOF_PAGE=/metrics
  PROOF_REQUESTS=atom:requests_finished_total
  'PROOF_TOKENS=atom:prompt_tokens_total + atom:generation_tokens_total'
  'PROOF_HELD=atom:requests_running + atom:requests_waiting'
  'PROOF_GENERATION=POST /v1/completions'
)

stage fixed-sequence --node 0 "${client_env[@]}" "${bookkeeping[@]}" \
  bash "${JOB_RUNTIME}/srt_fixed_sequence.sh"

end_job
