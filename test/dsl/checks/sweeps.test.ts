import { cases, mtp, sglang, vllm } from './support.js';

const uncached = vllm.flags({ 'enable-prefix-caching': false });
const short = uncached.flags({ 'max-model-len': 9000 });
const saBench = (fields) => ({ type: 'sa-bench', fields: { isl: 8192, osl: 1024, ...fields } });
const script = (benchmark, env) =>
  benchmark.custom({ command: 'run' }).client({ env: { ISL: 8192, OSL: 1024, ...env } });
const simulated = sglang
  .speculate(mtp)
  .env({ SGLANG_SIMULATE_ACC_LEN: 2.5 })
  .waive('acceptance-not-golden', 'no table');

cases(
  [
    "sa-bench's lengths, unless a data set replaces them",
    'error context-too-short',
    short.custom(saBench({ reuse_http_connections: true })),
    short.custom(saBench({ dataset_name: 'custom', dataset_path: '/set.jsonl' })),
  ],
  ["a script's lengths", 'error context-too-short', script(short), script(short, { OSL: 808 })],
  [
    'speculation under a script with no template',
    'error speculation-without-template',
    script(uncached.speculate(mtp), { USE_CHAT_TEMPLATE: 'false' }),
    script(uncached.speculate(mtp), { USE_CHAT_TEMPLATE: 'false', CLIENT_BACKEND: 'openai-chat' }),
  ],
  [
    "simulated acceptance under srt-slurm's own eval",
    'error simulated-eval',
    simulated.custom({ type: 'gsm8k' }),
    simulated.custom({ type: 'trace-replay' }),
  ],
  [
    'a context in thousands, and one in 1024s',
    'error context-too-short',
    vllm.flags({ 'max-model-len': '9k' }),
    vllm.flags({ 'max-model-len': '9K' }),
  ],
);
