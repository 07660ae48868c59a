import { onVllm, prefillAndDecode } from '../examples.js';
import type { Topic } from '../../explanation.js';

export const vllmTopic: Topic = {
  title: 'vLLM',
  codes: {
    'dense-model': {
      severity: 'warning',
      except: 'It is an error where vLLM cannot start.',
      cause:
        'DP attention is meant for models with experts, and this model has `dense: true`. ' +
        'vLLM cannot start it with expert parallelism, or with one replica to a node behind a frontend. ' +
        'Before 0.28, it cannot give one API to replicas on several nodes.',
      example: 'A dense model runs as eight replicas in one worker.',
      recipe: onVllm(
        ".model(defineModel({ id: 'org/dense', prefix: 'dense', precision: 'fp8', dense: true }))",
        '.agg(tp8.dpAttention(8))',
      ),
      remedy: 'Use separate workers, such as `tp1.workers(8)`.',
    },
    'invalid-port': {
      severity: 'error',
      cause: '`VLLM_MOONCAKE_BOOTSTRAP_PORT` is not a port number.',
      example: 'The variable holds a word.',
      recipe: onVllm(prefillAndDecode, ".transfer('mooncake')", ".env({ VLLM_MOONCAKE_BOOTSTRAP_PORT: 'any' })"),
      remedy: 'Leave it out, and each worker gets its own port.',
    },
  },
};
