import { groupBy } from '../../dsl/data.js';
import type { Named, Search } from '../result.js';
import { unitOf } from '../tables/columns.js';
import { type Column, figure, type Table, tabulate } from '../tables/table.js';
import { sectionOf, shift } from '../tables/tables.js';
import { type Contrast, measurementsOf, type Row } from './contrast.js';
import type { Figure } from './rule.js';

const figureNames = { throughput: 'tok/s', interactivity: 'tok/s/user' } satisfies Record<Figure, string>;

/** What the verdict rests on, where the figures do not show it. */
export function reasonFor(row: Row): string | undefined {
  const shifts = (['throughput', 'interactivity'] as const).flatMap((name) =>
    row[name] ? { name, ...row[name] } : [],
  );
  const [up, down] = ['better', 'worse'].map((wanted) => shifts.find(({ verdict }) => verdict === wanted));
  if (up && down) return `a trade-off: more ${figureNames[up.name]}, less ${figureNames[down.name]}`;
  const swing = ({ byJob }: (typeof shifts)[number]): number => Math.max(...byJob.map(Math.abs));
  const [most] = shifts.filter(({ verdict }) => verdict === row.verdict).sort((a, b) => swing(b) - swing(a));
  if (!most) return row.why;
  if (most.byJob.length > 1) return `${figureNames[most.name]} by job: ${most.byJob.map(shift).join(', ')}`;
  const isRepeated = measurementsOf(row.point)[0]!.length > 1;
  if (row.verdict === 'unsure') return isRepeated ? 'its repeats do not settle it' : 'seen once';
  return isRepeated && row.verdict !== 'same' ? 'in every repeat' : undefined;
}

function pointTable(title: string, rows: readonly Row[]): Table {
  const unit = unitOf(rows.map(({ point }) => point));
  const figureColumns = (name: Figure, heading: string): Column<Row>[] => {
    const before = (row: Row): number | undefined =>
      row[name]?.a ?? (row.verdict === 'only in A' ? row.point : row.baseline)?.metrics?.[name];
    const after = (row: Row): number | undefined =>
      row.verdict === 'only in A' ? undefined : (row[name]?.b ?? row.point.metrics?.[name]);
    const change = ({ [name]: own }: Row): string | undefined =>
      own && shift(own.change) + (own.noise === undefined ? '' : ` ±${(own.noise * 100).toFixed(1)}`);
    return [
      { title: `${heading}: A`, kind: 'figure', cell: (row) => figure(before(row)) },
      { title: 'B', kind: 'figure', cell: (row) => figure(after(row)) },
      { title: 'Change', kind: 'figure', cell: change },
    ];
  };
  const isRenamed = rows.some(({ point, baseline }) => baseline && baseline.series !== point.series);
  const columns: Column<Row>[] = [
    { title: 'Benchmark', cell: ({ point }) => point.series },
    { title: 'Held to', kind: 'label', cell: ({ baseline }) => (isRenamed ? baseline?.series : undefined) },
    { title: 'Conc', kind: 'figure', cell: ({ point }) => String(point.conc) },
    ...figureColumns('throughput', `Tok/s/${unit}`),
    ...figureColumns('interactivity', 'Tok/s/user'),
    {
      title: 'At equal tok/s/user',
      kind: 'figure',
      cell: ({ atEqualInteractivity: change }) => (change === undefined ? undefined : shift(change)),
    },
    { title: 'Verdict', cell: ({ verdict }) => verdict },
    // A failure's cause may be long, and is said with the other findings.
    {
      title: 'Why',
      cell: (row) => (row.verdict === 'failed' ? row.point.status.replace('failed', '-') : reasonFor(row)),
    },
  ];
  return tabulate(title, columns, rows);
}

function listed(names: readonly string[], most = 3): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

function settingTable({ settings, rows }: Contrast): Table {
  const compared = new Set(rows.flatMap(({ point, baseline }) => (baseline ? point.series : [])));
  const isEverywhere = settings.every(({ series }) => series.length >= compared.size);
  const columns: Column<(typeof settings)[number]>[] = [
    { title: 'Setting', cell: ({ setting }) => setting },
    { title: 'A', cell: ({ old = '(unset)' }) => String(old) },
    { title: 'B', cell: ({ new: now = '(unset)' }) => String(now) },
    { title: 'In', cell: ({ series }) => (isEverywhere ? undefined : listed(series)) },
  ];
  return tabulate('Settings that differ', columns, settings);
}

function searchTable({ searches }: Contrast): Table {
  const answer = (search?: Named<Search>): string | undefined =>
    search && (search.found ? `${search.found} (${search.outcome})` : search.outcome);
  const columns: Column<(typeof searches)[number]>[] = [
    { title: 'Benchmark', cell: ({ b }) => b.series },
    { title: 'Objectives', cell: ({ b }) => b.objectives },
    { title: 'Conc: A', cell: ({ a }) => answer(a) ?? '-' },
    { title: 'B', cell: ({ b }) => answer(b) },
    { title: 'Throughput: A', kind: 'figure', cell: ({ a }) => figure(a?.best?.metrics?.throughput) },
    { title: 'B', kind: 'figure', cell: ({ b }) => figure(b.best?.metrics?.throughput) },
  ];
  return tabulate('Searches', columns, searches);
}

/** A series with no partner at all takes one line, however many points it has. */
function asideTable(rows: readonly Row[]): Table {
  const groups = [...groupBy(rows, ({ point, verdict, why }) => `${point.step.workload}\0${verdict}\0${why}`).values()];
  const columns: Column<(typeof groups)[number]>[] = [
    { title: 'Benchmark', cell: (own) => listed([...new Set(own.map(({ point }) => point.series))]) },
    { title: 'Workload', kind: 'label', cell: ([{ point }]) => point.step.workload },
    { title: 'Verdict', cell: ([{ verdict }]) => verdict },
    { title: 'Why', cell: ([{ why }]) => why },
  ];
  return tabulate('Not compared', columns, groups);
}

export function contrastTables(contrast: Contrast): Table[] {
  const isAside = ({ verdict, why }: Row): boolean => verdict !== 'failed' && why !== undefined;
  const sections = groupBy(
    contrast.rows.filter((row) => !isAside(row)),
    ({ point }) => sectionOf(point),
  );
  return [
    settingTable(contrast),
    ...[...sections].map(([title, rows]) => pointTable(title, rows)),
    searchTable(contrast),
    asideTable(contrast.rows.filter(isAside)),
  ].filter(({ rows }) => rows.length > 0);
}
