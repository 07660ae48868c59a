/** How long a job will take: its start-up, its stages and its teardown, each as in the earlier runs most like it. */
import { groupBy, median, sum } from '../../dsl/data.js';
import { compareSettings, digestOf, type Identity, identityOf, ruleFor, serverSettings } from '../../dsl/identity.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { isLoad, isProfile, type Stage } from '../../dsl/schema/stage.js';
import { familyOf, type Precedent, unlessDamaged } from './history.js';
import { kindOf, type PhaseKind } from './phases.js';
import { estimateStage, lastRanOut, newest, type PastStage, type StageEstimate } from './stage-times.js';

/** Closest first. */
export const likenesses = ['same measurement', 'other settings', 'other size'] as const;
export type Likeness = (typeof likenesses)[number];

/** What an estimate rests on. */
export interface Basis {
  /** How many runs it rests on. */
  readonly runs: number;
  /** Of its least like stage. */
  readonly likeness: Likeness;
  readonly extrapolated: boolean;
}

export interface Estimate extends Basis {
  readonly seconds: number;
  /** What the slowest start and points among like runs took beyond the expected ones, as when an image was imported. */
  readonly slackSeconds: number;
  /** Whether the newest job of the same points reached its time limit, so that the others may no longer tell. */
  readonly ranOut: boolean;
}

/** Settings of the question that say only how much of it is asked. */
const sizeSetting = /^(eval\..+\.limit|agentic\.(durationSeconds|fast))$/;
/** What is in the cache is only looked for, which takes no longer than this. */
const cachedSeconds = 10;

/** The earlier stages of one measurement. */
interface Series {
  readonly identity: Identity;
  readonly pasts: PastStage[];
}

/** The earlier runs of one model on one cluster. */
interface Family {
  readonly runs: readonly Precedent[];
  readonly byServers: ReadonlyMap<string, readonly Precedent[]>;
  readonly bySubject: ReadonlyMap<string, readonly Series[]>;
}

const serversOf = (allocation: Allocation): string => digestOf(serverSettings(allocation));

const subjectOf = ({ settings }: Identity): string =>
  digestOf(new Map([...settings].filter(([name]) => ruleFor(name)?.kind === 'question' && !sizeSetting.test(name))));

function indexed(runs: readonly Precedent[]): Family {
  const plans = new Map(
    [...new Set(runs.map(({ allocation }) => allocation))].map((plan) => [
      plan,
      unlessDamaged(() => ({
        servers: serversOf(plan),
        identities: plan.stages.map((stage) => identityOf(plan, stage)),
      })),
    ]),
  );
  const stages = runs.flatMap(
    (run) =>
      plans
        .get(run.allocation)
        ?.identities.map((identity, at) => ({ identity, run, stage: run.allocation.stages[at]! })) ?? [],
  );
  const series = [...groupBy(stages, ({ identity }) => identity.id).values()].map((pasts) => ({
    identity: pasts[0].identity,
    pasts,
  }));
  return {
    runs,
    byServers: groupBy(runs, ({ allocation }) => plans.get(allocation)?.servers ?? ''),
    bySubject: groupBy(series, ({ identity }) => subjectOf(identity)),
  };
}

/** From the measurement that differs in the fewest settings, and has something to say. */
function fromNearest(
  allocation: Allocation,
  stage: Stage,
  family: Family,
): (StageEstimate & { likeness: Likeness; ranOut?: boolean }) | undefined {
  const identity = identityOf(allocation, stage);
  const related = family.bySubject.get(subjectOf(identity)) ?? [];
  const same = related.find((each) => each.identity.id === identity.id)?.pasts ?? [];
  const own = estimateStage(stage, same);
  if (own) return { ...own, likeness: 'same measurement', ranOut: lastRanOut(stage, same) };

  const ranked = related.map(({ identity: { settings }, pasts }) => {
    const changes = compareSettings(settings, identity.settings);
    const likeness: Likeness = changes.some(({ setting }) => sizeSetting.test(setting))
      ? 'other size'
      : 'other settings';
    return { pasts, likeness, distance: changes.length };
  });
  for (const equals of groupBy(
    ranked.sort((a, b) => a.distance - b.distance),
    ({ distance }) => distance,
  ).values()) {
    const pasts = equals.flatMap((each) => each.pasts).sort((a, b) => b.run.status.startedAt - a.run.status.startedAt);
    const found = estimateStage(stage, pasts);
    if (found) return { ...found, likeness: leastLike(equals) };
  }
  // Before its first profile, a workload's own point stands in for the load under the profiler.
  const plain = isLoad(stage) && isProfile(stage) && fromNearest(allocation, { ...stage, profile: undefined }, family);
  return plain ? { ...plain, isExtrapolated: true } : undefined;
}

const leastLike = (all: readonly { likeness: Likeness }[]): Likeness =>
  likenesses.findLast((each) => all.some(({ likeness }) => likeness === each))!;

const secondsIn = ({ status, allocation }: Precedent, ...kinds: PhaseKind[]): number =>
  sum(status.phases.map(({ name, seconds = 0 }) => (kinds.includes(kindOf(name, allocation)) ? seconds : 0)));

/** Whether it started servers of its own, and they became ready. */
const hasStarted = ({ status, allocation }: Precedent): boolean =>
  !allocation.heldBy && status.phases.some(({ name }) => ['stage', 'hold'].includes(kindOf(name, allocation)));

/** With the measurements that it threw away because its workers were still compiling. */
const slowSeconds = (run: Precedent): number =>
  secondsIn(run, 'start') + sum(run.status.points.map(({ remeasured }) => remeasured?.seconds ?? 0));

const imagesOf = ({ deployment }: Allocation): string => deployment.roles.map(({ image }) => image).join();

function estimateOf(allocation: Allocation, family: Family): Estimate | undefined {
  const stages = allocation.stages.flatMap((stage) => fromNearest(allocation, stage, family) ?? []);
  if (stages.length === 0 || stages.length < allocation.stages.length) return undefined;
  const sources = [...new Set(stages.flatMap((stage) => stage.sources))];
  const started = family.runs.filter(hasStarted);
  const holders = started.filter(({ status }) => sources.some((run) => run.allocation.heldBy === status.jobId));
  const sameServers = family.byServers.get(serversOf(allocation)) ?? [];
  const starts = [sources.filter((run) => sameServers.includes(run)), sameServers, sources, holders]
    .map((runs) => newest(runs.filter(hasStarted)))
    .find((runs) => runs.length > 0);
  if (!starts) return undefined;

  const fetches = started.map((run) => secondsIn(run, 'fetch'));
  const imports = started.map(({ status }) => status.phases.find(({ name }) => name === 'images')?.seconds ?? 0);
  const isImported = started.some((run) => imagesOf(run.allocation) === imagesOf(allocation));
  const fetch = Math.min(cachedSeconds, ...fetches) + (isImported ? 0 : Math.max(...imports));
  const start = fetch + median(starts.map((run) => secondsIn(run, 'start')));
  const coldest = Math.max(...fetches) + Math.max(...[...starts, ...sameServers].filter(hasStarted).map(slowSeconds));
  return {
    seconds: start + sum(stages.map(({ seconds }) => seconds)) + median(starts.map((run) => secondsIn(run, 'end'))),
    slackSeconds:
      Math.max(0, coldest - start) + sum(stages.map(({ seconds, slowest }) => Math.max(0, slowest - seconds))),
    ranOut: stages.some(({ ranOut }) => ranOut),
    runs: new Set([...sources, ...starts]).size,
    likeness: leastLike(stages),
    extrapolated: stages.some(({ isExtrapolated }) => isExtrapolated),
  };
}

/** By name, for the allocations of which every stage has been run in some form. */
export type Estimates = ReadonlyMap<string, Estimate>;

export function estimatesOf(allocations: readonly Allocation[], history: readonly Precedent[]): Estimates {
  const estimates = new Map<string, Estimate>();
  const earlier = groupBy(history, ({ allocation }) => familyOf(allocation));
  for (const [name, own] of groupBy(allocations, familyOf)) {
    if (!earlier.has(name)) continue;
    const family = indexed(earlier.get(name)!);
    for (const allocation of own) {
      const estimate = estimateOf(allocation, family);
      if (estimate && estimate.seconds > 0) estimates.set(allocation.name, estimate);
    }
  }
  return estimates;
}
