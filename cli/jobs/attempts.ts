/** What a job has tried, or is about to, and what came of it. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalJson } from '../../dsl/data.js';
import { identityOf } from '../../dsl/identity.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { PointStatus } from '../../dsl/schema/run-status.js';
import type { Probe } from '../../dsl/schema/search.js';
import { roundOf, searchOf, type Stage } from '../../dsl/schema/stage.js';
import { isOutcomeOf } from '../../results/result.js';
import { askedBy } from '../../results/runs/search-record.js';
import { allocationIn, searchIn } from './job.js';
import type { Sighting } from './observer.js';
import { willRun } from './state.js';

/** A stage with no concurrencies counts as one point. */
export const pointsOf = (stage: Stage): readonly number[] => (stage.conc.length > 0 ? stage.conc : [0]);

/** `collect` has no use for a result that has since been deleted or cut short. */
function isWhole(file: string): boolean {
  if (!file.endsWith('.json')) return existsSync(file);
  try {
    return readFileSync(file, 'utf8').trimEnd().endsWith('}');
  } catch {
    return false;
  }
}

function hasPassed(
  { job, state, status, points }: Sighting,
  { power }: Allocation,
  stage: Stage,
  conc: number,
): boolean {
  // Required power is judged only at a job's end, and a custom stage has no points of its own.
  const unjudged = power?.required && stage.kind !== 'eval' && status?.endedAt === undefined;
  if (stage.kind === 'custom' || unjudged) return state === 'passed';
  const isKept = ({ file }: PointStatus): boolean => !file || isWhole(join(job.folder, 'logs', file));
  return points.some((point) => isOutcomeOf(point, stage, conc) && point.status === 'passed' && isKept(point));
}

/** One job's try at one point. */
export interface Attempt {
  /** The measurement, and which of its points, rounds, probes or searches. */
  readonly point: string;
  readonly benchmark: string;
  readonly gates: string;
  readonly isLive: boolean;
  readonly passed: boolean;
  /** What a search learnt at this concurrency. */
  readonly probe?: Probe;
  /** For a whole search, the concurrencies that its answer rests on. */
  readonly needs?: readonly number[];
}

export const pointKey = (id: string, stage: Stage, conc: number): string => `${id} ${conc} ${roundOf(stage)}`;

export const probeKey = (id: string, conc: number): string => `${id} ${conc} probe`;

export const searchKey = (id: string, stage: Stage): string =>
  `${id} ${canonicalJson([stage.conc, { ...searchOf(stage), known: undefined }])}`;

export function attemptsOf(sighting: Sighting): Attempt[] {
  const { folder, submitted, queued } = sighting.job;
  // Results are judged by the plan that lies beside them. srtctl keeps none, and a waiting job has none yet.
  const ran = allocationIn(sighting.status && folder) ?? allocationIn(submitted?.snapshot) ?? queued;
  if (!ran) return [];
  return ran.stages.flatMap((stage) => {
    const { id, gates } = identityOf(ran, stage);
    const common = { benchmark: ran.benchmark, gates, isLive: willRun(sighting) };
    const attemptAt = (conc: number): Attempt => ({
      ...common,
      point: pointKey(id, stage, conc),
      passed: hasPassed(sighting, ran, stage, conc),
    });
    const search = searchIn(folder, stage);
    if (!search) return pointsOf(stage).map(attemptAt);
    const own = search.probes.filter(({ earlier }) => !earlier);
    const hasFailed = (conc: number): boolean =>
      sighting.points.some((point) => isOutcomeOf(point, stage, conc) && point.status === 'failed');
    return [
      {
        ...common,
        point: searchKey(id, stage),
        passed: search.next === null,
        needs: search.probes.map(({ conc }) => conc),
      },
      ...askedBy(search)
        .filter((conc) => conc !== search.next || hasFailed(conc))
        .map(attemptAt),
      ...own.map((probe) => ({ ...common, point: probeKey(id, probe.conc), passed: true, probe })),
    ];
  });
}
