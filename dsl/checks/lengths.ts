import { contextFlag, generatingServer } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { error, type Finding, warning } from '../finding.js';
import { contextMargin, sweepsOf } from '../sweeps.js';

/** Below this, the prompt's reserve leaves too little of the context for a reasoning model's answer. */
const leastEvalContext = 8192;

export function* contextTooShort(allocation: Subject): Iterable<Finding> {
  const { maxContext } = allocation.model;
  for (const { isl, osl } of sweepsOf(allocation)) {
    for (const server of allocation.servers) {
      const { role, context = maxContext } = server;
      // Prefill writes only the first token.
      const [needed, parts] = role.name === 'prefill' ? [isl, `ISL ${isl}`] : [isl + osl, `ISL ${isl} + OSL ${osl}`];
      if (context === undefined || context >= needed) continue;
      yield error(
        'context-too-short',
        contextFlag(server),
        `${role.name}'s context of ${context} tokens cannot hold ${parts}, so the longest requests are refused.`,
        `Raise it to ${needed + contextMargin}, or shorten the requests.`,
      );
    }
  }
}

export function* evalContext(allocation: Subject): Iterable<Finding> {
  const server = generatingServer(allocation);
  const least = Math.min(leastEvalContext, allocation.model.maxContext ?? Infinity);
  for (const stage of allocation.stages) {
    if (stage.kind !== 'eval' || stage.threshold === null) continue;
    const context = Math.min(stage.context, server.context ?? Infinity);
    if (context >= least) continue;
    yield warning(
      'eval-context',
      'eval',
      `${stage.suite} has a context of ${context} tokens, so long answers are cut off and scored as wrong.`,
      `Give it at least ${least}, or a job of its own, whose context is widened.`,
    );
  }
}
