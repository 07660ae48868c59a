import { groupBy } from '../../dsl/data.js';
import { type Collection, failuresIn } from '../collect.js';
import { type Change, type Comparison, regressed } from '../compare.js';
import { describeResult, type Named, type Point, type Result } from '../result.js';
import { withAxes } from './axes.js';
import { identityColumns, pointColumns, scoreColumns, type ScoreRow, scoreRows, unitOf } from './columns.js';
import { compileCacheTable } from './compile-cache.js';
import { memoryTable } from './memory.js';
import { searchTable } from './searches.js';
import { type Column, figure, type Table, tabulate } from './table.js';

const itself = (result: Result): Result => result;

/** Points share a table and charts when the same model got the same requests. */
export const sectionOf = ({ step }: Point): string => `${step.labels.model}: ${step.workload}`;

export function pointTable(title: string, points: readonly Named<Point>[]): Table {
  return tabulate(title, pointColumns(points), points, itself);
}

export function evalTable(rows: readonly ScoreRow[]): Table {
  return tabulate('Evals', withAxes(scoreColumns, rows), rows, itself);
}

export function problemTable(collection: Collection): Table {
  const problems = [
    ...failuresIn(collection).map((result) => {
      const { series, status, run, cause } = result;
      return { what: `${series}, ${describeResult(result)}`, status, folder: run.folder, cause, result };
    }),
    ...collection.faults.map((fault) => ({ what: 'whole run', status: 'failed', ...fault, result: undefined })),
  ];
  const columns: Column<(typeof problems)[number]>[] = [
    { title: 'Point', cell: ({ what }) => what },
    { title: 'Status', cell: ({ status }) => status },
    { title: 'Run', cell: ({ folder }) => folder },
    // The folder has its own column.
    {
      title: 'Cause',
      cell: ({ cause, folder }) => cause?.replaceAll(`${folder.replace(/^\.\/|\/$/g, '')}/logs/`, 'logs/'),
    },
  ];
  return tabulate('Failed or missing', columns, problems, ({ result }) => result);
}

const signed = new Intl.NumberFormat('en-US', {
  style: 'percent',
  minimumFractionDigits: 1,
  signDisplay: 'exceptZero',
});
export const shift = (change: number | undefined): string => (change === undefined ? '-' : signed.format(change));

export function changeTables({ changes }: Comparison, limit: number | undefined): Table[] {
  const unit = unitOf(changes.map(({ point }) => point));
  const verdict = (change: Change): string | undefined => {
    if (!change.point.metrics) return change.point.status;
    return limit === undefined ? undefined : regressed(change, limit) ? 'regressed' : 'passed';
  };
  const columns: Column<Change>[] = [
    ...identityColumns.map((column) => ({ ...column, cell: ({ point }: Change) => column.cell(point) })),
    { title: `Baseline tok/s/${unit}`, kind: 'figure', cell: ({ baseline }) => figure(baseline?.metrics?.throughput) },
    { title: 'Now', kind: 'figure', cell: ({ point }) => figure(point.metrics?.throughput) },
    { title: 'At equal conc', kind: 'figure', cell: ({ throughput }) => shift(throughput) },
    { title: 'At equal tok/s/user', kind: 'figure', cell: ({ atEqualInteractivity }) => shift(atEqualInteractivity) },
    { title: 'Tok/s/user change', kind: 'figure', cell: ({ interactivity }) => shift(interactivity) },
    { title: 'Status', cell: verdict },
  ];
  return [...groupBy(changes, ({ point }) => sectionOf(point))].map(([title, own]) =>
    tabulate(`Change from the baseline, ${title}`, columns, own, ({ point }) => point),
  );
}

export function tablesOf(collection: Collection): Table[] {
  const sections = [...groupBy(collection.points, sectionOf)].map(([title, points]) => pointTable(title, points));
  return [
    ...sections,
    searchTable(collection.searches),
    evalTable(scoreRows(collection.evals)),
    memoryTable(collection),
    compileCacheTable(collection),
    problemTable(collection),
  ].filter(({ rows }) => rows.length > 0);
}
