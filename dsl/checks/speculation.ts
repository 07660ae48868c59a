import { canonicalJson } from '../data.js';
import { reportIfRefused } from '../engines/checking.js';
import { engines } from '../engines/index.js';
import { error, type Finding, warning } from '../finding.js';
import { isBefore } from '../flags/image-version.js';
import type { Allocation } from '../schema/allocation.js';
import { generatingServer, type Server, serversOf } from '../servers.js';
import { sweepsOf } from '../sweeps.js';
import { suitesOf } from './evals.js';

const stepFlags = ['speculative-num-steps', 'speculative-num-draft-tokens', 'num-speculative-tokens', 'spec-tokens'];

export function* speculationOff(allocation: Allocation): Iterable<Finding> {
  const servers = serversOf(allocation);
  const generating = generatingServer(allocation);
  if (generating.speculation) return;
  const steps = servers.flatMap(
    ({ flags, spelling }) => spelling(...stepFlags.filter((flag) => flags.number(flag))) ?? [],
  )[0];
  if (!steps && !allocation.deployment.speculation && !servers.some(({ speculation }) => speculation)) return;
  yield error(
    'speculation-off',
    steps ?? 'speculate',
    `${steps ?? 'Speculation'} is set, but ${generating.role.name} names no speculative algorithm, so this measures plain decoding.`,
    'Let .speculate() set all of its flags, or remove the rest.',
  );
}

export function* speculationWithoutTemplate(allocation: Allocation): Iterable<Finding> {
  if (!sweepsOf(allocation).some(({ isRaw }) => isRaw) || !generatingServer(allocation).speculation) return;
  yield error(
    'speculation-without-template',
    'fixedSeq',
    'Speculation is measured on prompts with no chat template, so its acceptance rate is not one that users would see.',
    "Turn the client's chat template on.",
  );
}

export function* decodeOnlySpeculation(allocation: Allocation): Iterable<Finding> {
  const [prefill, decode] = serversOf(allocation, 'sglang');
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

export function* speculationLayout(allocation: Allocation): Iterable<Finding> {
  for (const server of serversOf(allocation, 'sglang')) {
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

/** The flag or variable, if any, that makes a server's output something other than the model's. */
function falsifier({ deployment }: Allocation, { flags, env, acceptance }: Server): string | undefined {
  const honest = engines[deployment.engine].forEval({ flags: flags.flags, env }, 0);
  const flag = Object.keys(flags.flags).find(
    (name) => canonicalJson(flags.flags[name]) !== canonicalJson(honest.flags[name]),
  );
  const dropped = acceptance === undefined ? [] : Object.keys(env).filter((name) => !(name in honest.env));
  return flag ?? dropped.sort()[0];
}

export function* simulatedEval(allocation: Allocation): Iterable<Finding> {
  const [suite] = suitesOf(allocation);
  if (!suite) return;
  for (const server of serversOf(allocation)) {
    const setting = falsifier(allocation, server);
    if (!setting) continue;
    yield error(
      'simulated-eval',
      setting,
      `${suite} would score a server whose ${setting} fakes part of the model's work.`,
      'Remove it, or use .eval() with a job of its own, which drops it from .flags(), .env() and .speculate().',
    );
  }
}

/** Golden lengths are published to two decimals. */
const rounding = 0.0101;

export function* acceptanceNotGolden(allocation: Allocation): Iterable<Finding> {
  const server = generatingServer(allocation);
  const { acceptance, speculation } = server;
  if (acceptance === undefined || !speculation) return;
  const { model, stages } = allocation;
  const thinking = stages.find((stage) => stage.kind === 'agentic')?.thinking;
  const modes =
    thinking === undefined ? (['thinking', 'plain'] as const) : ([thinking ? 'thinking' : 'plain'] as const);
  const golden = Object.values(model.acceptance ?? {}).flatMap((table) =>
    modes.flatMap((mode) => table[mode]?.[(speculation.steps ?? 0) - 1] ?? []),
  );
  if (golden.some((length) => Math.abs(length - acceptance) < rounding)) return;
  const [report, verdict] =
    golden.length > 0
      ? [
          error,
          `the golden one is ${golden.join(' or ')}. Use .speculate({ simulateAcceptance: true }), which looks it up.`,
        ]
      : [
          warning,
          "the model has no golden one to compare it with. Add the measured lengths to the model's `acceptance`.",
        ];
  yield report(
    'acceptance-not-golden',
    falsifier(allocation, server),
    `The simulated acceptance length is ${acceptance}. For ${speculation.steps ?? 'these'} steps in ${modes.join(' or ')} mode, ${verdict}`,
  );
}
