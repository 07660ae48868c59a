import { onSglang, onVllm, prefillAndDecode, withMtp } from '../../engines/examples.js';
import type { Topic } from '../../explanation.js';

export const load: Topic = {
  title: 'Lengths and load',
  codes: {
    'context-too-short': {
      severity: 'error',
      cause:
        "A server's context is shorter than a request, so the longest requests are refused. " +
        'A prefill worker needs room for the input length (ISL). ' +
        'Other workers need room for the input and the output (ISL + OSL).',
      example: 'Requests of 8192 + 1024 tokens meet a context of 4500.',
      recipe: onSglang('.context(4500)'),
      remedy: 'Leave `.context()` out, which gives ISL + OSL + 256. Or raise it, or shorten the requests.',
    },
    'tight-context': {
      severity: 'warning',
      except: 'It is an error if requests overflow the context at range ratio 1, where each has its full length.',
      cause:
        'The context holds ISL + OSL, but leaves no room for what the engine adds. ' +
        'SGLang also counts the draft slots of speculation.',
      example: 'Requests of 8192 + 1024 tokens with 3 draft slots meet a context of 9217.',
      recipe: onSglang(withMtp, '.context(9217)'),
      remedy: 'Raise the context to the figure in the message.',
    },
    'prefill-context': {
      severity: 'warning',
      cause:
        'Prefill has a tight context, and decode has a roomier one. ' +
        'Decode then waits for requests that prefill has refused.',
      example: "Prefill has a context of 9217, and decode has the model's own.",
      recipe: onSglang(prefillAndDecode, '.context(9217)', ".flags('decode', { 'context-length': undefined })"),
      remedy: 'Give both roles the same context, with one `.context()`.',
    },
    'eval-context': {
      severity: 'warning',
      cause:
        'An eval with a pass mark runs on servers whose context is under 8192 tokens. ' +
        'Long answers are then cut off, and scored as wrong.',
      example: 'An eval follows a 1k/1k run on the same servers.',
      recipe: onSglang('.fixedSeq(1024, 1024)', ".eval('gsm8k', { afterThroughput: true })"),
      remedy: 'Leave `afterThroughput` out, so that the eval gets its own job.',
    },
    'low-admission': {
      severity: 'warning',
      cause:
        'The concurrency is at least twice what the workers admit in all. The other requests wait in a queue, ' +
        'so the point measures the cap.',
      example: 'The server admits 32 requests, and the client sends 64.',
      recipe: onSglang(".flags({ 'max-running-requests': 32 })"),
      remedy: 'Raise the cap, or let it follow the point with `({ conc }) => conc`.',
    },
    'small-graphs': {
      severity: 'warning',
      cause: "The largest CUDA graph is smaller than one rank's batch, so full batches run on a slower path.",
      example: 'Graphs stop at 32 requests, and the client sends 64.',
      recipe: onSglang(".flags({ 'cuda-graph-max-bs': 32 })"),
      remedy:
        "Make the graphs cover one rank's load. vLLM counts tokens, " +
        'so count the draft tokens of each request too.',
    },
    'oversized-graphs': {
      severity: 'warning',
      cause:
        "Under data parallelism, a capture size or sequence limit is far above one rank's share of the load. " +
        'That can exhaust memory after the weights have loaded.',
      example: 'The capture size is 8192, and each of eight ranks gets 512 requests.',
      recipe: onVllm('.agg(dep8)', '.conc(4096)', ".flags({ 'max-cudagraph-capture-size': 8192 })"),
      remedy: "Size it from one rank's share, and not from the whole concurrency.",
    },
    'token-budget': {
      severity: 'error',
      except:
        'Some of its rules hold only in certain releases, ' +
        'and give a warning where the release is unknown or may be patched.',
      cause: [
        'The number of tokens that the engine takes in one step does not suit its other settings.',
        "- vLLM's `max-num-batched-tokens` is below `max-num-seqs`.",
        '- Before vLLM 0.28, draft slots use the budget up. That is an error in an unknown release too, if the load needs more than the budget.',
        "- TensorRT-LLM's `max_num_tokens`, 8192 by default, is below ISL without chunked prefill. Decode workers are exempt.",
        '- An SGLang chunk is not whole pages on each rank, or overflows the buffer of an all-to-all backend.',
      ].join('\n'),
      example: 'A step takes 256 tokens, and must serve 512 sequences.',
      recipe: onVllm(".flags({ 'max-num-batched-tokens': 256, 'max-num-seqs': 512 })"),
      remedy: 'Use the figure that the message gives.',
    },
  },
};
