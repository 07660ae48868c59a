import { canonicalJson } from '../data.js';
import { generatingServer } from '../engines/checking.js';
import type { Server, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { error, type Finding, warning } from '../finding.js';
import { goldenCurves } from '../golden.js';
import { sweepsOf } from '../sweeps.js';
import { suitesOf } from './evals.js';

const stepFlags = ['speculative-num-steps', 'speculative-num-draft-tokens', 'num-speculative-tokens', 'spec-tokens'];

export function* speculationOff(allocation: Subject): Iterable<Finding> {
  const servers = allocation.servers;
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

export function* speculationWithoutTemplate(allocation: Subject): Iterable<Finding> {
  if (!sweepsOf(allocation).some(({ isRaw }) => isRaw) || !generatingServer(allocation).speculation) return;
  yield error(
    'speculation-without-template',
    'fixedSeq',
    'Speculation is measured on prompts with no chat template, so its acceptance rate is not one that users would see.',
    "Turn the client's chat template on.",
  );
}

/** The flag or variable, if any, that makes a server's output something other than the model's. */
function falsifier({ deployment }: Subject, { flags, env, acceptance }: Server): string | undefined {
  const honest = engines[deployment.engine].forEval({ flags: flags.flags, env }, 0);
  const flag = Object.keys(flags.flags).find(
    (name) => canonicalJson(flags.flags[name]) !== canonicalJson(honest.flags[name]),
  );
  const dropped = acceptance === undefined ? [] : Object.keys(env).filter((name) => !(name in honest.env));
  return flag ?? dropped.sort()[0];
}

export function* simulatedEval(allocation: Subject): Iterable<Finding> {
  const [suite] = suitesOf(allocation);
  if (!suite) return;
  for (const server of allocation.servers) {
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

export function* acceptanceNotGolden(allocation: Subject): Iterable<Finding> {
  const server = generatingServer(allocation);
  const { acceptance, speculation } = server;
  if (acceptance === undefined || !speculation) return;
  const { model, stages } = allocation;
  const thinking = stages.find((stage) => stage.kind === 'agentic')?.thinking;
  const modes =
    thinking === undefined ? (['thinking', 'plain'] as const) : ([thinking ? 'thinking' : 'plain'] as const);
  const sampling = engines[allocation.deployment.engine].draftSampling?.(server.role.flags);
  // An engine with no such choice may be compared with any curve.
  const golden = Object.values(sampling ? goldenCurves(model, sampling) : (model.acceptance ?? {})).flatMap((table) =>
    modes.flatMap((mode) => table[mode]?.[(speculation.steps ?? 0) - 1] ?? []),
  );
  if (golden.some((length) => Math.abs(length - acceptance) < rounding)) return;
  const [report, verdict] =
    golden.length > 0
      ? [
          // A published result may have been made with another length, and must be repeatable.
          'acceptance-not-golden' in allocation.waivers ? warning : error,
          `the golden one is ${golden.join(' or ')}. Use .speculate({ simulateAcceptance: true }), which looks it up.`,
        ]
      : [
          warning,
          "the model has no golden one to compare it with. Add the measured lengths to the model's `acceptance`.",
        ];
  yield report(
    'acceptance-not-golden',
    falsifier(allocation, server),
    `The simulated acceptance length is ${acceptance}. For ${speculation.steps ?? 'these'} steps${sampling ? ` of ${sampling} drafts` : ''} in ${modes.join(' or ')} mode, ${verdict}`,
  );
}
