// AgentX on GB300: Qwen3.5 under Dynamo, with prefill's KV cache offloaded to host memory, GPU power and tool calls.
import { cluster, tp4 } from 'benchsmith';
import { dynamo, site } from './_dynamo.js';

// The replay's AIPerf build and the BFCL adapter come from the cluster's InferenceX checkout.
export default cluster('gb300', site)
  .model('qwen3.5-nvfp4')
  .engine('sglang')
  .image('lmsysorg/sglang:nightly-dev-cu13-20260724-433429b1')
  .frontend('dynamo', { dynamo, flags: { 'router-mode': 'kv' } })
  .disagg({ prefill: tp4, decode: tp4 })
  .transfer('mooncake')
  .speculate({ method: 'mtp', steps: 3, simulateAcceptance: true })
  .offload({ backend: 'hicache', utilization: 0.8 })
  .flags({
    'trust-remote-code': true,
    quantization: 'modelopt_fp4',
    'kv-cache-dtype': 'fp8_e4m3',
    'attention-backend': 'trtllm_mha',
    'moe-runner-backend': 'flashinfer_trtllm',
    'mamba-ssm-dtype': 'bfloat16',
    'page-size': 64,
    'enable-cache-report': true,
    'dyn-tool-call-parser': 'qwen3_coder',
  })
  .flags('prefill', {
    'mem-fraction-static': 0.8,
    'chunked-prefill-size': 65_536,
    'disable-cuda-graph': true,
    'mamba-scheduler-strategy': 'extra_buffer',
    'hicache-write-policy': 'write_back',
    'hicache-mem-layout': 'page_first_direct',
  })
  .flags('decode', {
    'mem-fraction-static': 0.75,
    'disable-radix-cache': true,
    'max-running-requests': 160,
    'cuda-graph-max-bs': 160,
  })
  .env({ NCCL_MNNVL_ENABLE: 1, NCCL_CUMEM_ENABLE: 1, MC_FORCE_MNNVL: 1, SGLANG_MOONCAKE_CUSTOM_MEM_POOL: 'True' })
  .power({ required: true })
  .agentic()
  .conc([32, 64, 128])
  .eval('gsm8k')
  .eval('bfcl_smoke');
