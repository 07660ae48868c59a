import { error, type Finding, warning } from '../finding.js';
import { contextMargin } from '../resolve/workload.js';
import type { Allocation } from '../schema/allocation.js';
import { generatingServer, type Server, serversOf, tokensPerStep } from '../servers.js';
import { sweepsOf } from '../sweeps.js';

/** Below this, the prompt's reserve leaves too little of the context for a reasoning model's answer. */
const leastEvalContext = 8192;

const contextFlag = (server: Server): string =>
  server.spelling('context-length', 'max-model-len', 'max_seq_len', 'ctx-size') ?? 'context';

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

/** SGLang charges these to every request's context. */
function draftSlots(server: Server): number {
  const { flags } = server;
  if (!/^(EAGLE3?|NEXTN)$/i.test(flags.text('speculative-algorithm') ?? '')) return 0;
  return Math.max(flags.size('speculative-eagle-topk') * flags.size('speculative-num-steps'), tokensPerStep(server));
}

export function* tightContext(allocation: Allocation): Iterable<Finding> {
  const server = serversOf(allocation, 'sglang').at(-1);
  if (server?.context === undefined) return;
  const { context } = server;
  const slots = draftSlots(server);
  for (const { isl, osl, rangeRatio } of sweepsOf(allocation)) {
    const needed = isl + osl + slots;
    if (context < isl + osl || context > needed) continue;
    const report = context < needed && rangeRatio === 1 ? error : warning;
    const refused = rangeRatio === 1 ? 'every request' : 'the longest requests';
    yield report(
      'tight-context',
      contextFlag(server),
      `ISL ${isl} + OSL ${osl}${slots > 0 ? ` + ${slots} draft slots` : ''} is ${needed} tokens, in a context of ${context}.`,
      `${rangeRatio === undefined ? '' : `At range ratio ${rangeRatio}, `}SGLang ${context < needed ? 'refuses' : 'refuses or cuts short'} ${refused}.`,
      `Raise the context to ${isl + osl + contextMargin}.`,
    );
  }
}

export function* prefillContext(allocation: Allocation): Iterable<Finding> {
  const [prefill, decode] = serversOf(allocation, 'sglang');
  if (!decode || prefill?.context === undefined || prefill.context >= (decode.context ?? Infinity)) return;
  for (const { isl, osl } of sweepsOf(allocation)) {
    if (prefill.context < isl || prefill.context >= isl + osl + contextMargin) continue;
    yield warning(
      'prefill-context',
      contextFlag(prefill),
      `prefill's context of ${prefill.context} is tight for ISL ${isl} + OSL ${osl}, and decode's is ${decode.context ?? 'unset'}.`,
      'Decode then waits for requests that prefill has refused. Give both roles one context with .context().',
    );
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
