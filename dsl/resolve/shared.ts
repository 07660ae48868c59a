/** The one job of `shareServers()`. */
import { secondsOf } from '../allocation.js';
import type { EvalRequest } from '../builder/spec.js';
import { canonicalJson, groupBy } from '../data.js';
import { compareSettings, settingsOf } from '../identity.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import { isLoad } from '../schema/stage.js';
import type { Complete } from './complete.js';
import { type Draft, settingsAt, throughputDrafts } from './draft.js';
import { inParts, roundsOf } from './passes.js';
import { contextOf } from './roles.js';

const differencesShown = 5;

/** Infinity stands for the model's own. */
function widestContext(spec: Complete): number {
  const points = spec.conc.map((conc) => settingsAt(spec, conc, false));
  return Math.max(...points.map(({ point, job }) => contextOf(spec, point, job) ?? Infinity));
}

function requireAlike(first: Draft, other: Draft, position: number): void {
  const [ours, theirs] = [first, other].map((draft) => settingsOf({ ...(draft as Allocation), stages: [] }));
  const differences = compareSettings(ours!, theirs!).filter(
    ({ setting }) => !/^(slurm\.timeLimit|labels\.configKey)$/.test(setting),
  );
  if (differences.length === 0) return;
  const show = (value: unknown): string => JSON.stringify(value) ?? 'unset';
  const listed = differences
    .slice(0, differencesShown)
    .map((change) => `${change.setting} is ${show(change.new)}, not ${show(change.old)}`);
  const more = differences.length > listed.length ? `; and ${differences.length - listed.length} more` : '';
  throw new Problem(
    'different-servers',
    `Workload ${position} at concurrency ${other.stages[0]!.conc[0]} needs other servers than the first point: ${listed.join('; ')}${more}. ` +
      'Give every point the same settings, or a job of its own.',
  );
}

export function sharedDraft(workloads: readonly Complete[]): Draft {
  if (workloads.some(({ workload }) => workload.kind === 'custom'))
    throw new Problem('invalid-value', 'A .custom() workload cannot share servers. Give it a job of its own.');
  const sharedContext = Math.max(...workloads.map(widestContext));
  const all = workloads.flatMap((spec, index) =>
    throughputDrafts({ ...spec, sharedContext }).map((draft) => ({ spec, draft, position: index + 1 })),
  );
  const first = all[0]!.draft;
  for (const { draft, position } of all) requireAlike(first, draft, position);
  const stages = inParts(all.flatMap(({ draft }) => draft.stages.filter(isLoad)));
  const [longest] = all.map(({ draft }) => draft.slurm).sort((a, b) => secondsOf(b.timeLimit) - secondsOf(a.timeLimit));
  return {
    ...first,
    stages: stages.flatMap((stage, index) => roundsOf(all[index]!.spec, stage)),
    slurm: longest!,
    waivers: Object.assign({}, ...all.map(({ draft }) => draft.waivers)),
  };
}

/** An eval that several workloads ask for runs once, for the one with the widest context. */
export function evalsOf(workloads: readonly Complete[]): { spec: Complete; request: EvalRequest }[] {
  const widestFirst = workloads.toSorted((a, b) => widestContext(b) - widestContext(a) || 0);
  const asked = widestFirst.flatMap((spec) => spec.evals.map((request) => ({ spec, request })));
  return [...groupBy(asked, ({ request }) => canonicalJson(request)).values()].map(([first]) => first);
}
