import { error, type Finding, warning } from '../../finding.js';
import { numberOf } from '../../flags/flag-set.js';
import { containerPaths, localWeights } from '../../launch/paths.js';
import { contextMargin, sweepsOf } from '../../sweeps.js';
import { contextFlag, rankCap, tokensPerStep } from '../checking.js';
import type { OwnChecks, Server, Subject } from '../engine.js';
import { checkOf } from '../rules.js';
import { moriBuffer, table } from './rules.js';

/** SGLang charges these to every request's context. */
function draftSlots(server: Server): number {
  const { flags } = server;
  if (!/^(EAGLE3?|NEXTN)$/i.test(flags.text('speculative-algorithm') ?? '')) return 0;
  return Math.max(flags.size('speculative-eagle-topk') * flags.size('speculative-num-steps'), tokensPerStep(server));
}

function* tightContext(allocation: Subject): Iterable<Finding> {
  const server = allocation.servers.at(-1);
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

function* prefillContext(allocation: Subject): Iterable<Finding> {
  const [prefill, decode] = allocation.servers;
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

function* dispatchBuffer(allocation: Subject): Iterable<Finding> {
  const server = allocation.servers.at(-1);
  if (server?.flags.text('moe-a2a-backend') !== 'mori') return;
  const buffer = numberOf(server.env[moriBuffer.variable]) ?? moriBuffer.tokens;
  // A router may send one rank more than its share, so only the cap bounds it.
  const requests = Math.min(rankCap(server), Math.max(0, ...allocation.stages.flatMap(({ conc }) => conc)));
  const tokens = tokensPerStep(server);
  if (buffer >= requests * tokens) return;
  yield warning(
    'dispatch-buffer',
    moriBuffer.variable,
    `Each ${server.role.name} rank can dispatch ${requests} requests x ${tokens} tokens, but MoRI's buffer holds ${buffer}.`,
    `An overflow corrupts the output silently. Raise ${moriBuffer.variable} to ${requests * tokens}.`,
  );
}

function* decodeOnlySpeculation(allocation: Subject): Iterable<Finding> {
  const [prefill, decode] = allocation.servers;
  if (prefill?.speculation || !decode?.speculation) return;
  const isMori = decode.transfer === 'mori';
  yield (isMori ? error : warning)(
    'decode-only-speculation',
    allocation.deployment.speculation ? 'speculate' : decode.spelling('speculative-algorithm'),
    "Only decode speculates, so SGLang's draft model gets no state from prefill.",
    isMori ? 'With MoRI that lowers accuracy or fails to start.' : 'That can lower acceptance and accuracy.',
    'Speculate on both roles.',
  );
}

function* ignoredModelPath(allocation: Subject): Iterable<Finding> {
  for (const { flags, spelling } of allocation.servers) {
    const path = flags.text('model-path')?.replace(/\/+$/, '');
    if (!path || [containerPaths.model, allocation.model.id, localWeights(allocation)].includes(path)) continue;
    yield warning(
      'ignored-flag',
      spelling('model-path'),
      `The script and srtctl both drop model-path, so ${path} is not what is loaded. Give the model a path instead.`,
    );
  }
}

export const checks: OwnChecks = {
  context: [tightContext, prefillContext],
  load: [dispatchBuffer],
  layout: [checkOf(table)],
  speculation: [decodeOnlySpeculation],
  ignored: [ignoredModelPath],
};
