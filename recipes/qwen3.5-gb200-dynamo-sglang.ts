// Qwen3.5 on GB200 with SGLang under Dynamo. The wide decode worker spans four nodes, behind four frontends.
import { cluster, dep4, dep16, doubling, tp4 } from 'benchsmith';
import { dynamo, site } from './_dynamo.js';

const base = cluster('gb200', site)
  .model('qwen3.5-fp8')
  .engine('sglang')
  .image('lmsysorg/sglang:v0.5.14-cu130')
  .frontend('dynamo', { dynamo })
  .transfer('mooncake')
  .flags({
    'trust-remote-code': true,
    quantization: 'fp8',
    'kv-cache-dtype': 'fp8_e4m3',
    'attention-backend': 'trtllm_mha',
    'moe-runner-backend': 'flashinfer_trtllm',
    'mamba-ssm-dtype': 'bfloat16',
    'mem-fraction-static': 0.8,
    'stream-interval': 50,
  })
  .env({ NCCL_MNNVL_ENABLE: 1, NCCL_CUMEM_ENABLE: 1, MC_FORCE_MNNVL: 1, SGLANG_MOONCAKE_CUSTOM_MEM_POOL: 'True' })
  .fixedSeq(8192, 1024);

const lowLatency = base
  .disagg({ prefill: tp4, decode: tp4 })
  .flags({ 'max-running-requests': 1024, 'chunked-prefill-size': 16_384, 'cuda-graph-max-bs': 1024 })
  .conc(doubling(1, 128));

const highThroughput = base
  .disagg({ prefill: dep4.workers(4), decode: dep16 })
  .frontend('dynamo', { nginx: { replicas: 4 } })
  .flags({ 'enable-dp-lm-head': true, 'page-size': 64 })
  .flags('prefill', { 'chunked-prefill-size': 65_536, 'disable-cuda-graph': true })
  .flags('decode', {
    'moe-runner-backend': 'deep_gemm',
    'moe-a2a-backend': 'deepep',
    'deepep-mode': 'low_latency',
    'max-running-requests': 2048,
    'max-mamba-cache-size': 2048,
    'cuda-graph-max-bs': 128,
  })
  .env('decode', { SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK: 512 })
  .conc(1024);

export default [lowLatency.eval('gsm8k'), highThroughput.eval('gsm8k')];
