// Kimi K2.6 on B200 with vLLM under Dynamo, with etcd on a node of its own.
import { cluster, dep4, dep8, tp4 } from 'benchsmith';
import { dynamo, site } from './_dynamo.js';
import * as images from './_images.js';

const base = cluster('b200', site)
  .model('kimik2.6-nvfp4')
  .engine('vllm')
  .image(images.vllm)
  .frontend('dynamo', { dynamo: { ...dynamo, dedicatedInfra: true } })
  .transfer('nixl')
  .flags({
    'trust-remote-code': true,
    'kv-cache-dtype': 'fp8',
    'block-size': 128,
    'attention-backend': 'FLASHINFER_MLA',
    'gpu-memory-utilization': 0.9,
    'max-num-seqs': 2048,
    'max-num-batched-tokens': 8192,
    'enable-flashinfer-autotune': false,
    'compilation-config': {
      custom_ops: ['+quant_fp8', '+rms_norm', '+rotary_embedding'],
      pass_config: { fuse_attn_quant: true, fuse_allreduce_rms: true },
    },
  })
  .flags('prefill', { 'enforce-eager': true, 'attention-config': { mla_prefill_backend: 'TRTLLM_RAGGED' } })
  .flags('decode', {
    'async-scheduling': true,
    'stream-interval': 50,
    'max-cudagraph-capture-size': 1024,
    'compilation-config': { cudagraph_mode: 'FULL_DECODE_ONLY' },
  })
  .env({ NCCL_CUMEM_ENABLE: 1, UCX_MEMTYPE_CACHE: 'n', UCX_RNDV_SCHEME: 'put_zcopy' })
  .fixedSeq(8192, 1024);

export default [
  base
    .disagg({ prefill: dep4, decode: tp4.workers(4) })
    // On four GPUs, the weights leave prefill no KV pool at 0.9.
    .flags('prefill', { 'gpu-memory-utilization': 0.94 })
    .conc(512)
    .eval('gsm8k'),
  base.disagg({ prefill: dep8, decode: dep8 }).conc(2048).eval('gsm8k'),
];
