/** Two sets of runs side by side: what was changed, and what came of it. */
import { groupBy } from '../../dsl/data.js';
import { type Change as SettingChange, compareSettings, ruleFor } from '../../dsl/identity.js';
import type { Collection } from '../collect.js';
import { asksAlike, type Change, compare, kindOf, nearestFirst } from '../compare.js';
import { hasPassed, type Named, type Point, type Result, type Search } from '../result.js';
import { type Jobs, judge, type Judgement, type Verdict } from './rule.js';

export interface Row extends Omit<Judgement, 'verdict'> {
  readonly verdict: Verdict | 'failed' | 'only in A' | 'only in B' | 'incomparable';
  /** B's point, unless only A has one. */
  readonly point: Named<Point>;
  /** The point of A that it is held to. */
  readonly baseline?: Named<Point>;
  readonly atEqualInteractivity?: number;
  readonly why?: string;
}

export interface Contrast {
  /** Each with the series of B in which it differs. */
  readonly settings: readonly (SettingChange & { readonly series: readonly string[] })[];
  readonly rows: readonly Row[];
  readonly searches: readonly { readonly a?: Named<Search>; readonly b: Named<Search> }[];
}

const taskOf = ({ step }: Point): string => [step.labels.model, step.workload, step.method].join('\0');
const nameOf = (point: Point): string => `${point.run.benchmark}\0${taskOf(point)}`;
const curveOf = (point: Named<Point>): string => `${point.series}\0${taskOf(point)}`;

/** Layouts, engines and hardware may differ too, where it is plain what was meant: A has that name, or has no other. */
function pairingsOf(a: Collection, b: Collection): ((point: Point) => string)[] {
  const inB = new Set(b.points.map(nameOf));
  const isSole = (points: [Point, ...Point[]]): boolean =>
    groupBy(points, nameOf).size === 1 && !inB.has(nameOf(points[0]));
  const sole = new Set([...groupBy(a.points, taskOf)].flatMap(([task, points]) => (isSole(points) ? task : [])));
  return [nameOf, (point) => (sole.has(taskOf(point)) ? taskOf(point) : kindOf(point))];
}

interface Pairs {
  readonly changeOf: ReadonlyMap<Point, Change>;
  /** For each series of B, a point of the series that it is held to, though no concurrency may match. */
  readonly partners: ReadonlyMap<string, Named<Point>>;
}

/** Each pairing takes the series that those before it left. */
function pair(a: Collection, b: Collection, pairings: readonly ((point: Point) => string)[]): Pairs {
  const [changeOf, partners] = [new Map<Point, Change>(), new Map<string, Named<Point>>()];
  for (const keyOf of pairings) {
    const left = b.points.filter((point) => !partners.has(curveOf(point)));
    const { changes, baseline } = compare({ ...b, points: left }, a, keyOf);
    for (const change of changes) changeOf.set(change.point, change);
    const peers = groupBy(baseline, keyOf);
    for (const [curve, points] of groupBy(left, curveOf)) {
      const paired = points.map((point) => changeOf.get(point)?.baseline).find(Boolean);
      const alike = peers.get(keyOf(points[0]))?.filter((peer) => asksAlike(points[0], peer)) ?? [];
      const partner = paired ?? nearestFirst(points, alike)[0]?.[0];
      if (partner) partners.set(curve, partner);
    }
  }
  return { changeOf, partners };
}

/** A point's sound measurements, job by job. */
export const measurementsOf = (point: Point): [Point, ...Point[]][] => [
  ...groupBy(point.history?.length ? point.history : [point], ({ run }) => run).values(),
];

const jobsOf = (point: Point): Jobs => measurementsOf(point).map((job) => job.flatMap(({ metrics }) => metrics ?? []));

function changesBetween({ step: { settings: a } }: Result, { step: { settings: b } }: Result): SettingChange[] {
  if (a.id === b.id) return [];
  // A plan and a recipe spell the same settings differently.
  if (!a.inferredId !== !b.inferredId) {
    const [old, now] = [a, b].map(({ inferredId }) => (inferredId ? 'srtctl' : 'sbatch'));
    return [{ setting: 'launcher (other settings cannot be matched across the two)', old, new: now }];
  }
  return compareSettings(new Map(Object.entries(a.values)), new Map(Object.entries(b.values)));
}

function otherQuestion(a: Named<Point>, b: Point): string {
  const reasons = changesBetween(a, b).flatMap(({ setting, old = 'unset', new: now = 'unset' }) => {
    const rule = ruleFor(setting);
    return rule?.kind === 'question' ? { why: rule.why, how: `${setting}: ${old} -> ${now}` } : [];
  });
  const said = [...groupBy(reasons, ({ why }) => why)].map(
    ([why, own]) => `${why} (${own.map(({ how }) => how).join(', ')})`,
  );
  const [before, after] = [a, b].map(({ step }) => `${step.labels.model}, ${step.workload}, ${step.method}`);
  return `It asks another question than ${a.series}: ${said.join('; ') || `${before} -> ${after}`}.`;
}

/** Why a whole series of B found no partner. */
function unpaired(series: readonly [Point, ...Point[]], a: Collection, byName: boolean): Pick<Row, 'verdict' | 'why'> {
  const [point] = series;
  const namesakes = a.points.filter(({ run }) => run.benchmark === point.run.benchmark);
  const candidates = byName || namesakes.length > 0 ? namesakes : a.points;
  const alike = candidates.filter((other) => taskOf(other) === taskOf(point) && asksAlike(point, other));
  if (alike.length === 0 && candidates.length > 0)
    return { verdict: 'incomparable', why: otherQuestion(nearestFirst(series, candidates)[0]![0]!, point) };
  if (alike.length === 0) return { verdict: 'only in B', why: 'A has no such benchmark.' };
  const why = alike.some(({ metrics }) => metrics)
    ? 'No benchmark of A is plainly its baseline. To hold it to one, compare just those two.'
    : 'A has no sound result for it.';
  return { verdict: 'only in B', why };
}

function settingsIn(rows: readonly Row[], partnerOf: (point: Named<Point>) => Point | undefined): Contrast['settings'] {
  const changes = rows.flatMap(({ point, baseline = partnerOf(point) }) =>
    baseline ? changesBetween(baseline, point).map((change) => ({ change, series: point.series })) : [],
  );
  return [...groupBy(changes, ({ change }) => JSON.stringify(change)).values()].map((own) => ({
    ...own[0].change,
    series: [...new Set(own.map(({ series }) => series))],
  }));
}

/** With `byName`, a benchmark is held only to its own earlier results. */
export function contrast(a: Collection, b: Collection, byName = false): Contrast {
  const { changeOf, partners } = pair(a, b, byName ? [nameOf] : pairingsOf(a, b));
  const ofB = [...groupBy(b.points, curveOf)].flatMap(([curve, points]) => {
    const alone = partners.get(curve) ? { verdict: 'only in B' as const } : unpaired(points, a, byName);
    return points.map((point): Row => {
      const { baseline, atEqualInteractivity: alongFrontier } = changeOf.get(point) ?? {};
      if (!hasPassed(point)) return { point, baseline, verdict: 'failed', why: point.cause };
      const judgement = baseline ? judge(jobsOf(baseline), jobsOf(point)) : alone;
      // A frontier multiplies noise, so it speaks only where equal concurrency is no fair match.
      const isFair = baseline && kindOf(baseline) === kindOf(point);
      return { point, baseline, atEqualInteractivity: isFair ? undefined : alongFrontier, ...judgement };
    });
  });
  const used = new Set(ofB.map(({ baseline }) => baseline));
  const partnered = new Set([...partners.values()].map(curveOf));
  const ofA = a.points
    .filter((point) => point.metrics && !used.has(point))
    .map((point): Row => {
      const why = partnered.has(curveOf(point)) ? undefined : 'Nothing in B is held to it.';
      return { point, verdict: 'only in A', why };
    });

  const searches = b.searches.map((search) => {
    const probe = search.probes.find(({ point }) => point)?.point;
    const partner = probe && partners.get(curveOf(probe));
    const isPartner = ({ series, step, objectives }: Named<Search>): boolean =>
      series === (partner ?? search).series &&
      step.workload === search.step.workload &&
      objectives === search.objectives;
    return { a: a.searches.find(isPartner), b: search };
  });
  return { settings: settingsIn(ofB, (point) => partners.get(curveOf(point))), rows: [...ofB, ...ofA], searches };
}
