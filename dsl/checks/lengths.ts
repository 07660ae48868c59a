import type { Allocation } from '../schema/allocation.js';
import type { Finding } from './check.js';

/** SGLang charges speculation's draft slots to the context, on top of the prompt and the answer. */
export function* tightContext({ deployment, stages }: Allocation): Iterable<Finding> {
  const flags = deployment.roles.at(-1)?.flags;
  if (deployment.engine !== 'sglang' || !flags) return;
  const context = Number(flags['context-length']);
  const slots = Number(flags['speculative-num-draft-tokens'] ?? 0);
  for (const stage of stages) {
    if (stage.kind !== 'fixedSeq' || !(context < stage.isl + stage.osl + slots)) continue;
    yield {
      code: 'tight-context',
      severity: stage.rangeRatio === 1 ? 'error' : 'warning',
      message: `A ${context}-token context cannot hold ${stage.isl} + ${stage.osl} tokens and ${slots} draft slots. Raise it.`,
      at: 'context-length',
    };
  }
}
