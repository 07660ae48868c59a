import { onSglang, withMtp } from '../examples.js';
import type { Topic } from '../../explanation.js';

export const sglangTopic: Topic = {
  title: 'SGLang',
  codes: {
    'no-request-per-rank': {
      severity: 'error',
      cause:
        'SGLang divides `max-running-requests` among its data-parallel ranks, ' +
        "and each rank's share rounds down to 0.",
      example: 'Four requests are shared among eight ranks.',
      recipe: onSglang('.agg(dep8)', ".flags({ 'max-running-requests': 4 })"),
      remedy: 'Make the cap at least the number of data-parallel ranks, on every role.',
    },
    'dispatch-buffer': {
      severity: 'warning',
      cause:
        "MoRI's dispatch buffer holds fewer tokens than one rank sends in a step. " +
        'Each request sends its draft tokens too.',
      example: 'Each rank has 64 requests of 3 tokens, and a buffer of 32.',
      recipe: onSglang(
        '.agg(dep8)',
        withMtp,
        '.conc(512)',
        ".flags({ 'moe-a2a-backend': 'mori', 'max-running-requests': 512 })",
        '.env({ SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK: 32 })',
      ),
      remedy: 'Raise `SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK`.',
    },
    'no-metrics': {
      severity: 'warning',
      cause:
        "A replay reads its cache hit rates from the server's metrics. They are off, " +
        'so the result will have no hit rates.',
      example: 'A replay runs with metrics turned off.',
      recipe: onSglang('.agentic()', ".flags({ 'enable-metrics': false })"),
      remedy: 'Turn `enable-metrics` on.',
    },
  },
};
