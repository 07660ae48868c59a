import { error, type Finding, warning } from '../../finding.js';
import { numberOf } from '../../flags/flag-set.js';
import { isBefore } from '../../flags/image-version.js';
import { containerPaths, localWeights } from '../../launch/paths.js';
import { contextMargin, sweepsOf } from '../../sweeps.js';
import { capFlag, contextFlag, rankCap, reportIfRefused, tokensPerStep } from '../checking.js';
import type { OwnChecks, Server, Subject } from '../engine.js';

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

function* noRequestPerRank({ servers }: Subject): Iterable<Finding> {
  for (const server of servers) {
    if (rankCap(server) >= 1) continue;
    const { role, admission, layout } = server;
    yield error(
      'no-request-per-rank',
      capFlag(server),
      `SGLang divides ${role.name}'s max-running-requests of ${admission} by dp ${layout.dp}, which leaves 0 per rank.`,
      `Raise it to at least ${layout.dp}.`,
    );
  }
}

const dispatchVariable = 'SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK';
const defaultDispatchTokens = 4096;

function* dispatchBuffer(allocation: Subject): Iterable<Finding> {
  const server = allocation.servers.at(-1);
  if (server?.flags.text('moe-a2a-backend') !== 'mori') return;
  const buffer = numberOf(server.env[dispatchVariable]) ?? defaultDispatchTokens;
  // A router may send one rank more than its share, so only the cap bounds it.
  const requests = Math.min(rankCap(server), Math.max(0, ...allocation.stages.flatMap(({ conc }) => conc)));
  const tokens = tokensPerStep(server);
  if (buffer >= requests * tokens) return;
  yield warning(
    'dispatch-buffer',
    dispatchVariable,
    `Each ${server.role.name} rank can dispatch ${requests} requests x ${tokens} tokens, but MoRI's buffer holds ${buffer}.`,
    `An overflow corrupts the output silently. Raise ${dispatchVariable} to ${requests * tokens}.`,
  );
}

function* kvMismatch({ servers }: Subject): Iterable<Finding> {
  const [prefill, decode] = servers;
  if (!prefill || !decode) return;
  for (const flag of ['page-size', 'kv-cache-dtype']) {
    const [sent, expected] = [prefill.flags.get(flag), decode.flags.get(flag)];
    // A model may choose its own value for a role that leaves it open.
    if (!sent || !expected || [sent, expected].includes('auto') || String(sent) === String(expected)) continue;
    yield error(
      'kv-mismatch',
      decode.spelling(flag),
      `${flag} is ${String(sent)} on prefill and ${String(expected)} on decode, so SGLang refuses the first transfer.`,
      'Set it once, for both roles.',
    );
  }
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

/** Whether a release of SGLang speculates with this algorithm in a pipeline. */
function speculatesInPipeline(release: string, algorithm: string, { role, layout, env }: Server): boolean {
  if (isBefore(release, '0.5.21')) return false;
  const isOptedIn = /^(1|true|yes|y)$/i.test(env.SGLANG_ENABLE_PP_SPEC ?? '');
  const isEagle = ['EAGLE', 'NEXTN'].includes(algorithm);
  if (isOptedIn) return isEagle && role.name === 'agg' && layout.dp === 1;
  const draftsBlocks = algorithm === 'DSPARK' || (algorithm === 'DFLASH' && !isBefore(release, '1.0.0'));
  return role.name === 'prefill' && (isEagle || draftsBlocks);
}

function* speculationLayout(allocation: Subject): Iterable<Finding> {
  for (const server of allocation.servers) {
    const { role, layout, flags, spelling } = server;
    const algorithm = flags.text('speculative-algorithm')?.toUpperCase();
    if (!algorithm) continue;
    const at = allocation.deployment.speculation ? 'speculate' : spelling('speculative-algorithm');
    const rules: [refuses: (release: string) => boolean, cause: string, remedy: string][] = [
      [
        (release) => layout.pp > 1 && !speculatesInPipeline(release, algorithm, server),
        `SGLang refuses ${role.name}'s ${algorithm} speculation with pp ${layout.pp}. Drop one of the two.`,
        'From 0.5.21 it allows EAGLE and DSPARK on prefill, and EAGLE on aggregated workers with SGLANG_ENABLE_PP_SPEC=1.',
      ],
      [
        () => algorithm === 'STANDALONE' && layout.dp > 1,
        `SGLang refuses a standalone draft model with ${role.name}'s DP attention.`,
        'Use a layout without it, or the method mtp or eagle3.',
      ],
    ];
    for (const [refuses, cause, remedy] of rules) {
      const report = reportIfRefused(allocation, role, refuses);
      if (report) yield report('speculation-layout', at, cause, remedy);
    }
  }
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
  admission: [noRequestPerRank],
  load: [dispatchBuffer],
  layout: [kvMismatch],
  speculation: [decodeOnlySpeculation, speculationLayout],
  ignored: [ignoredModelPath],
};
