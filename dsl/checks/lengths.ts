import { contextFlag } from '../engines/checking.js';
import { error, type Finding, warning } from '../finding.js';
import type { Allocation } from '../schema/allocation.js';
import { generatingServer, serversOf } from '../servers.js';
import { contextMargin, sweepsOf } from '../sweeps.js';

/** Below this, the prompt's reserve leaves too little of the context for a reasoning model's answer. */
const leastEvalContext = 8192;

export function* contextTooShort(allocation: Allocation): Iterable<Finding> {
  const { maxContext } = allocation.model;
  for (const { isl, osl } of sweepsOf(allocation)) {
    for (const server of serversOf(allocation)) {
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

export function* evalContext(allocation: Allocation): Iterable<Finding> {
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
