// Qwen3.5 on GB300 with TensorRT-LLM under Dynamo. Its flags are the keys of the engine's YAML file.
import { cluster, dep2, dep4, tep8 } from 'benchsmith';
import { dynamo, site } from './_dynamo.js';

const base = cluster('gb300', site)
  .model('qwen3.5-nvfp4')
  .engine('trtllm')
  .image('nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18')
  .frontend('dynamo', { dynamo, env: { DYN_TOKENIZER: 'fastokens', ETCD_LEASE_TTL: 120 } })
  .transfer('ucx')
  .flags({
    trust_remote_code: true,
    kv_cache_config: { dtype: 'fp8', free_gpu_memory_fraction: 0.9 },
    cache_transceiver_config: { max_tokens_in_buffer: 8192 },
    moe_config: ({ layout }) => ({
      backend: layout.dp > 1 ? 'CUTEDSL' : 'TRTLLM',
      use_low_precision_moe_combine: true,
    }),
    scheduler_config: { capacity_scheduler_policy: 'MAX_UTILIZATION' },
  })
  .flags('prefill', {
    max_batch_size: 256,
    max_num_tokens: 32_768,
    enable_chunked_prefill: true,
    disable_overlap_scheduler: true,
    cuda_graph_config: null,
    kv_cache_config: { free_gpu_memory_fraction: 0.85 },
  })
  .flags('decode', {
    max_num_tokens: 16_384,
    cuda_graph_config: { enable_padding: true, batch_sizes: [1, 2, 4, 8, 16, 32, 64, 128, 256, 384] },
    stream_interval: 100,
    num_postprocess_workers: 4,
  })
  .env({ TRTLLM_SERVER_DISABLE_GC: 1, TRTLLM_WORKER_DISABLE_GC: 1, TRTLLM_ENABLE_PDL: 1, NCCL_GRAPH_MIXING_SUPPORT: 0 })
  .fixedSeq(8192, 1024, { promptsPerConc: 16 });

export default [
  base
    .disagg({ prefill: dep2, decode: tep8.workers(8) })
    .flags('decode', { max_batch_size: 5, allreduce_strategy: 'MNNVL' })
    .conc(48)
    .eval('gsm8k'),
  base
    .disagg({ prefill: dep2.workers(3), decode: dep4 })
    .flags('decode', { max_batch_size: 320 })
    .conc(1536)
    .eval('gsm8k'),
];
