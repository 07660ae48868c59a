import type { TopLevelSpec } from 'vega-lite';
import { groupBy } from '../../dsl/data.js';
import type { Collection } from '../collect.js';
import { type Comparison, regressed } from '../compare.js';
import { proofOf } from '../proof.js';
import type { Named, Point, Result } from '../result.js';
import {
  hardwareOf,
  pointColumns,
  scoreColumns,
  type ScoreRow,
  scoreRows,
  speculationOf,
  unitOf,
  verdictOf,
} from '../tables/columns.js';
import type { Column, Table } from '../tables/table.js';
import { changeTables, evalTable, pointTable, problemTable, sectionOf } from '../tables/tables.js';
import { pointCharts, type PointDatum } from './point-charts.js';
import { scoreChart, type ScoreDatum } from './score-chart.js';

/** What the page knows of one result. Its place in the list is the `id` of its dots and table rows. */
export interface Entry {
  readonly title: string;
  /** The values that the page's filters test. */
  readonly tags: Readonly<Record<string, string>>;
  readonly facts: readonly (readonly [name: string, value: string])[];
  /** Entries of one family are of one benchmark and workload. The page says where their settings differ. */
  readonly family: string;
  /** A key of the report's `settings`. */
  readonly settings: string;
}

export interface Section {
  readonly table: Table;
  readonly chart?: {
    readonly file: string;
    readonly spec: TopLevelSpec;
    readonly rows: readonly { readonly id: number }[];
  };
}

export interface Report {
  readonly collection: Collection;
  /** Whether a point fell further below its baseline than was allowed. */
  readonly regressed: boolean;
  readonly sections: readonly Section[];
  readonly entries: readonly Entry[];
  readonly settings: Readonly<Record<string, Readonly<Record<string, string>>>>;
  readonly idOf: ReadonlyMap<Result, number>;
}

function entryOf<T extends Named<Result>>(result: T, columns: readonly Column<T>[], prefix = ''): Entry {
  const { run, step, series, cause } = result;
  const proof = proofOf(result);
  const facts = [
    ...columns.filter(({ title }) => title !== 'Benchmark').map(({ title, cell }) => [title, cell(result)]),
    ['Cause', cause],
    ['Not proven', proof?.verdict === 'not proven' ? proof.why : undefined],
    ['Image', step.labels.image],
    ['Job', `${run.jobId} (${run.allocation})`],
  ];
  return {
    title: prefix + series,
    tags: { Hardware: hardwareOf(result), Engine: run.engine, Speculation: speculationOf(result) },
    facts: facts.filter((fact): fact is [string, string] => !!fact[1]),
    family: `${run.benchmark} ${step.kind === 'eval' ? step.suite : step.workload}`,
    settings: step.settings.id,
  };
}

function pointDatum(point: Named<Point>, id: number, baseline: boolean): PointDatum[] {
  const { metrics, series, step, conc, energy } = point;
  if (!metrics) return [];
  const [curve, joules] = [series + step.settings.id, energy?.metrics.joules_per_output_token];
  return [{ id, series, curve, hardware: hardwareOf(point), baseline, conc, ...metrics, joules }];
}

function scoreDatum(row: ScoreRow, id: number): ScoreDatum[] {
  if (!row.score) return [];
  const { task, metric, value, stderr = 0, threshold } = row.score;
  const line = `${row.series}: ${task}${row.step.dataset ? ' (local data)' : ''} at ${row.conc}`;
  return [
    {
      id,
      line,
      metric,
      score: value,
      low: Math.max(0, value - stderr),
      high: value + stderr,
      threshold,
      verdict: verdictOf(row),
    },
  ];
}

/** The number keeps two titles apart that differ only in what a file name cannot hold. */
function pictureName(title: string, index: number): string {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `${[index + 1, ...words].join('-').slice(0, 100)}.svg`;
}

/** Everything that the page and its pictures show, in order. */
export function reportOf(collection: Collection, comparison?: Comparison, maxRegression?: number): Report {
  const [scores, baseline] = [scoreRows(collection.evals), comparison?.baseline ?? []];
  const results = [...collection.points, ...baseline, ...scores];
  const idOf = new Map<Result, number>(results.map((result, id) => [result, id]));

  const earlier = groupBy(baseline, sectionOf);
  const workloads = [...groupBy(collection.points, sectionOf)].map(([title, points], index): Section => {
    const own = points.flatMap((point) => pointDatum(point, idOf.get(point)!, false));
    const rows = [...(earlier.get(title) ?? []).flatMap((point) => pointDatum(point, idOf.get(point)!, true)), ...own];
    return {
      table: pointTable(title, points),
      chart:
        own.length > 0 ? { file: pictureName(title, index), spec: pointCharts(rows, unitOf(points)), rows } : undefined,
    };
  });
  const rows = scores.flatMap((row) => scoreDatum(row, idOf.get(row)!));
  const sections: Section[] = [
    { table: problemTable(collection) },
    ...workloads,
    ...(comparison ? changeTables(comparison, maxRegression) : []).map((table) => ({ table })),
    {
      table: evalTable(scores),
      chart: rows.length > 0 ? { file: 'evals.svg', spec: scoreChart(rows), rows } : undefined,
    },
  ];
  return {
    collection,
    regressed: maxRegression !== undefined && !!comparison?.changes.some((each) => regressed(each, maxRegression)),
    sections: sections.filter(({ table }) => table.rows.length > 0),
    entries: [
      ...collection.points.map((point) => entryOf(point, pointColumns([point]))),
      ...baseline.map((point) => entryOf(point, pointColumns([point]), 'Baseline: ')),
      ...scores.map((row) => entryOf(row, scoreColumns)),
    ],
    settings: Object.fromEntries(results.map(({ step }) => [step.settings.id, step.settings.values])),
    idOf,
  };
}
