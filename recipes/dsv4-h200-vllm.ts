// DeepSeek-V4-Pro on one H200 node with vLLM: the same sweep under tensor parallelism and under DP attention.
import { cluster, dep8, doubling, tp8 } from 'benchsmith';
import * as images from './_images.js';

const base = cluster('h200')
  .model('dsv4-fp8')
  .engine('vllm')
  .image(images.vllm)
  .flags({
    'trust-remote-code': true,
    quantization: 'deepseek_v4_fp8',
    'kv-cache-dtype': 'fp8',
    'block-size': 256,
    'gpu-memory-utilization': 0.95,
    'max-num-seqs': 512,
    'max-num-batched-tokens': 512,
    'enable-flashinfer-autotune': false,
    'compilation-config': { mode: 0, cudagraph_mode: 'FULL_DECODE_ONLY' },
    'tokenizer-mode': 'deepseek_v4',
    'reasoning-parser': 'deepseek_v4',
  })
  .env({ VLLM_ENGINE_READY_TIMEOUT_S: 3600 })
  .fixedSeq(8192, 1024, { chatTemplate: false });

export default [tp8, dep8].map((layout) => base.agg(layout).conc(doubling(1, 256)).eval('gsm8k'));
