import { dep, dep8, tp8 } from 'benchsmith';
import { cases, mtp, pair, sglang, trtllm, vllm } from './support.js';

const cap = (requests) => ({ 'max-running-requests': requests });
const mori = sglang
  .agg(dep8)
  .speculate(mtp)
  .conc(512)
  .flags({ 'moe-a2a-backend': 'mori', ...cap(512) });
const buffer = (tokens) => ({ SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK: tokens });
const wide = vllm.agg(dep8).conc(512).speculate({ method: 'mtp', steps: 3 });
const unchunked = vllm.flags({ 'enable-chunked-prefill': false });
const dotted = wide.flags({ 'compilation-config.max_cudagraph_capture_size': 128 }).waive('lost-json', 'tested apart');

cases(
  [
    'a cap below dp',
    'error no-request-per-rank',
    sglang.disagg({ prefill: dep(16), decode: tp8 }).flags('prefill', cap(12)),
    sglang.disagg({ prefill: dep(16), decode: tp8 }).flags('prefill', cap(16)),
  ],
  ['twice the admission', 'warning low-admission', sglang.flags(cap(32)), sglang.flags(cap(33))],
  [
    'decode alone counts',
    'warning low-admission',
    sglang.disagg(pair).flags('decode', cap(8)),
    sglang.disagg(pair).flags('prefill', cap(8)),
  ],
  [
    'workers add up',
    'warning low-admission',
    sglang.agg(tp8.workers(2)).flags(cap(16)),
    sglang.agg(tp8.workers(3)).flags(cap(16)),
  ],
  [
    "vLLM's cap is per rank",
    'warning low-admission',
    vllm.flags({ 'max-num-seqs': 8 }),
    vllm.agg(dep8).flags({ 'max-num-seqs': 8 }),
  ],
  [
    'SGLang graphs below the load',
    'warning small-graphs',
    sglang.flags({ 'cuda-graph-bs': [1, 32] }),
    sglang.agg(dep8).flags({ 'cuda-graph-max-bs': 8 }),
  ],
  [
    'vLLM graphs that forget the drafts, inside JSON text',
    'warning small-graphs',
    wide.flags({ 'compilation-config': '{"cudagraph_capture_sizes": [64, 128]}' }),
    wide.flags({ 'compilation-config': '{"cudagraph_capture_sizes": [64, 256]}' }),
  ],
  ['the same in a dotted flag', 'warning small-graphs', dotted, dotted.flags({ 'enforce-eager': true })],
  [
    'TensorRT-LLM graphs below the admitted load',
    'warning small-graphs',
    trtllm.flags({ cuda_graph_config: { batch_sizes: [1, 48] } }),
    trtllm.flags({ cuda_graph_config: { batch_sizes: [1, 48] }, max_batch_size: 48 }),
  ],
  [
    'graphs sized from the whole concurrency',
    'warning oversized-graphs',
    vllm.agg(dep8).conc(4096).flags({ 'max-cudagraph-capture-size': 8192 }),
    vllm.conc(4096).flags({ 'max-cudagraph-capture-size': 8192 }),
  ],
  [
    'a sequence limit sized from the whole concurrency',
    'warning oversized-graphs',
    vllm.agg(dep8).conc(4096).flags({ 'max-num-seqs': 4096 }),
    vllm.agg(dep8).conc(4096).flags({ 'max-num-seqs': 1024 }),
  ],
  ['a MoRI buffer that forgets the drafts', 'warning dispatch-buffer', mori.env(buffer(191)), mori.env(buffer(192))],
  ["the job's variable beats the role's", 'warning dispatch-buffer', mori.env(buffer(192)).jobEnv(buffer(64)), mori],
  [
    'fewer tokens than sequences',
    'error token-budget',
    vllm.flags({ 'max-num-batched-tokens': 256, 'max-num-seqs': 512 }),
    vllm.flags({ 'max-num-batched-tokens': 512, 'max-num-seqs': 512 }),
  ],
  [
    'fewer tokens than the context, unchunked',
    'error token-budget',
    unchunked.flags({ 'max-num-batched-tokens': 8192 }),
    vllm.flags({ 'max-num-batched-tokens': 8192 }),
  ],
);
