import type { Benchmark } from '../builder/benchmark.js';
import { workloadsOf } from '../builder/spec.js';
import { frozen, groupBy, merge, unlessEmpty } from '../data.js';
import { checkFrontend } from '../frontends/check.js';
import { place } from '../placement/place.js';
import { Problem } from '../problem.js';
import { type Allocation, allocationSchema } from '../schema/allocation.js';
import { parse } from '../schema/parse.js';
import { partOf } from '../schema/stage.js';
import { type Complete, complete } from './complete.js';
import { concOf, type Draft, draftAt, leavesCache, throughputDrafts } from './draft.js';
import { followedBy } from './following.js';
import { defaultName } from './labels.js';
import { roundsOf } from './passes.js';
import { withProfile } from './profiles.js';
import { evalsOf, sharedDraft } from './shared.js';
import { evalStage } from './workload.js';

/** The cluster and the model are valid and frozen since their definition, and allocations share them. */
const ownFields = allocationSchema.omit({ cluster: true, model: true });

/** The rounds of a repeat send the same prompts, so each needs a job of its own where the cache cannot be flushed. */
function inRounds(spec: Complete, draft: Draft): [suffix: string, Draft][] {
  const [workload, ...after] = draft.stages;
  const [first, ...later] = roundsOf(spec, workload!);
  if (later.length === 0 || !leavesCache(spec, draft))
    return [['', { ...draft, stages: [first!, ...later, ...after] }]];
  const alone = later.map((round): [string, Draft] => [`-${partOf(round)}`, { ...draft, stages: [round] }]);
  return [['', { ...draft, stages: [first!, ...after] }], ...alone];
}

/** Makes every decision for one benchmark. Throws a `Problem` for a benchmark that has no meaning. */
export function resolveAsWritten(benchmark: Benchmark, source: string): Allocation[] {
  const workloads = workloadsOf(benchmark.spec).map(complete);
  const [spec, isShared] = [workloads[0]!, benchmark.spec.others !== undefined];
  const evals = isShared ? evalsOf(workloads) : spec.evals.map((request) => ({ spec, request }));
  const alone = evals
    .filter(({ request }) => !request.afterThroughput)
    .map(({ spec, request }) => ({ spec, stage: evalStage(spec, request) }));
  const measured = evals
    .filter(({ request }) => request.afterThroughput)
    .reduce(
      (drafts, { spec, request }) => followedBy(spec, drafts, request),
      isShared ? [sharedDraft(workloads)] : throughputDrafts(spec),
    );
  const throughput = workloads.reduce<readonly Draft[]>(withProfile, measured);
  const speculates = throughput.every(({ labels }) => labels.specDecoding !== 'none');
  const stem = spec.name ?? defaultName(spec, throughput[0]!.deployment, speculates);
  const name = stem + (spec.axes ?? []).map(({ suffix }) => suffix).join('');
  const axes = unlessEmpty(Object.fromEntries((spec.axes ?? []).map(({ axis, value }) => [axis, value])));
  const finish = (suffix: string, { cluster, model, ...draft }: Draft): Allocation => {
    const own = parse(ownFields, merge({}, { ...draft, name: name + suffix, benchmark: name, axes, source }), '');
    return Object.freeze({ ...frozen(own), cluster, model });
  };

  const allocations = [
    ...throughput.flatMap((draft) => {
      const suffix = throughput.length > 1 ? `-c${Math.max(...concOf(draft))}` : '';
      return isShared
        ? finish(suffix, draft)
        : inRounds(spec, draft).map(([round, each]) => finish(suffix + round, each));
    }),
    ...alone.map(({ spec, stage }) => {
      const conc = Math.max(...stage.conc);
      const isRepeated = alone.some((other) => other.stage !== stage && other.stage.suite === stage.suite);
      return finish(`-${stage.suite}${isRepeated ? `-c${conc}` : ''}`, draftAt(spec, conc, stage));
    }),
  ];
  const [twice] = [...groupBy(allocations, ({ name }) => name)].find(([, alike]) => alike.length > 1) ?? [];
  if (twice) throw new Problem('duplicate-name', `Two evals would be named ${twice}. Give them the same options.`);
  return allocations;
}

/** Also throws if a frontend cannot serve its workers, or they do not fit, so that every allocation can be placed. */
export function resolve(benchmark: Benchmark, source = 'recipes'): Allocation[] {
  const allocations = resolveAsWritten(benchmark, source);
  for (const allocation of allocations) {
    checkFrontend(allocation.deployment);
    place(allocation);
  }
  return allocations;
}
