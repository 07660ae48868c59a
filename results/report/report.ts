import type { TopLevelSpec } from 'vega-lite';
import { groupBy } from '../../dsl/data.js';
import type { Collection } from '../collect.js';
import { type Comparison, regressed } from '../compare.js';
import { costOf } from '../cost/cost.js';
import { costTables } from '../cost/tables.js';
import type { Named, Point, Result, Search } from '../result.js';
import { withAxes } from '../tables/axes.js';
import { hardwareOf, pointColumns, scoreColumns, type ScoreRow, scoreRows, unitOf } from '../tables/columns.js';
import { searchColumns } from '../tables/searches.js';
import { type Column, type Table, tabulate } from '../tables/table.js';
import { changeTables, evalTable, pointTable, problemTable, sectionOf } from '../tables/tables.js';
import { asBaseline, type Entry, entryOf } from './entries.js';
import type { Datum, focuses, Room } from './focus.js';
import { pointCharts, pointData } from './point-charts.js';
import { scoreChart, scoreData } from './score-chart.js';
import { probeData, searchChart } from './search-chart.js';
import { type Slos, slosOf } from './slos.js';
import { palette, shapes } from './theme.js';

export interface Chart {
  readonly file: string;
  readonly spec: TopLevelSpec;
  readonly rows: readonly Datum[];
  /** How the lines to show first are chosen, where there are too many. */
  readonly focus: keyof typeof focuses;
  readonly room: Room;
  /** Says what those are, after "12 of 200". */
  readonly first: string;
}

export interface Section {
  readonly table: Table;
  readonly chart?: Chart;
  readonly slos?: Slos;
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

/** A result's place in the report. */
type Locate = (result: Result) => Datum;

const curveRoom: Room = { few: palette.length, most: palette.length * shapes.length };
const listRoom: Room = { few: 12, most: 12 };

/** The number keeps two titles apart that differ only in what a file name cannot hold. */
function pictureName(title: string, index: number): string {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `${[index + 1, ...words].join('-').slice(0, 100)}.svg`;
}

function workloadSections({ points, searches }: Collection, baseline: readonly Point[], locate: Locate): Section[] {
  const [earlier, searched] = [groupBy(baseline, sectionOf), groupBy(searches, sectionOf)];
  return [...groupBy(points, sectionOf)].map(([title, own], index) => {
    const table = pointTable(title, own);
    const current = own.flatMap((point) => pointData(point, locate(point), false));
    if (current.length === 0) return { table };
    const rows = [...(earlier.get(title) ?? []).flatMap((point) => pointData(point, locate(point), true)), ...current];
    const [file, first] = [pictureName(title, index), 'benchmarks are named, for their points on the frontier.'];
    return {
      table,
      chart: { file, spec: pointCharts(rows, own), rows, focus: 'frontier', room: curveRoom, first },
      slos: slosOf(own, searched.get(title) ?? [], (point) => locate(point).id),
    };
  });
}

/** A section's heading and chart say the rest. */
const columnsOfSearches = (searches: readonly Named<Search>[]): Column<Named<Search>>[] => [
  ...searchColumns(searches).filter(({ title }) => !/^(Workload|Objectives|Probes \(missed\))$/.test(title)),
  { title: 'Why', cell: ({ why }) => why },
];

/** Searches are ranked together where they asked the same of one workload. */
function searchSections({ searches }: Collection, locate: Locate): Section[] {
  const found = ({ best }: Search): number => best?.metrics?.throughput ?? 0;
  const rivals = groupBy(searches, (search) => `Search for ${search.objectives}, ${sectionOf(search)}`);
  return [...rivals].map(([title, own], index) => {
    const ranked = own.toSorted((a, b) => found(b) - found(a));
    const rows = ranked.flatMap((each) => probeData(each, locate(each), (point) => locate(point).id, unitOf(own)));
    const [file, first] = [
      `search-${pictureName(sectionOf(own[0]), index)}`,
      'searches come first, by the throughput that they found.',
    ];
    return {
      table: tabulate(title, columnsOfSearches(ranked), ranked, (each) => each),
      chart: { file, spec: searchChart(rows), rows, focus: 'first', room: listRoom, first },
    };
  });
}

function evalSection(scores: readonly ScoreRow[], locate: Locate): Section {
  const table = evalTable(scores);
  const rows = scores.flatMap((row) => scoreData(row, locate(row)));
  if (rows.length === 0) return { table };
  const failed = ({ verdict }: (typeof rows)[number]): number => Number(verdict === 'failed');
  rows.sort((a, b) => failed(b) - failed(a) || a.score - b.score);
  const first = 'evals come first: failures, then the lowest scores.';
  return { table, chart: { file: 'evals.svg', spec: scoreChart(rows), rows, focus: 'first', room: listRoom, first } };
}

/** Everything that the page and its pictures show, in order. */
export function reportOf(collection: Collection, comparison?: Comparison, maxRegression?: number): Report {
  const { points, searches, evals } = collection;
  const rowsOfEvals = new Map(evals.map((each) => [each, scoreRows([each])]));
  const [scores, baseline] = [[...rowsOfEvals.values()].flat(), comparison?.baseline ?? []];
  const results = [...points, ...baseline, ...searches, ...scores];
  const idOf = new Map<Result, number>(results.map((result, id) => [result, id]));
  for (const [evaluation, [row]] of rowsOfEvals) idOf.set(evaluation, idOf.get(row!)!);

  const nameOf = ({ series, run }: Named<Result>): string => series + (run.url ? ' (settings unverified)' : '');
  // Each hardware has its own frontier, and one name may be run on several.
  const isMixed = new Set(points.map(hardwareOf)).size > 1;
  const lineOf = (result: Named<Result>): string => nameOf(result) + (isMixed ? ` on ${hardwareOf(result)}` : '');
  const pointEntry = (point: Named<Point>): Entry => entryOf(point, pointColumns([point]), lineOf(point));
  const entries = [
    ...points.map(pointEntry),
    ...baseline.map(pointEntry).map(asBaseline),
    ...searches.map((search) => entryOf(search, columnsOfSearches([search]), lineOf(search))),
    ...scores.map((row) => {
      const task = `${row.score?.task ?? row.step.suite}${row.step.dataset ? ' (local data)' : ''}`;
      return entryOf(row, withAxes(scoreColumns, [row]), `${nameOf(row)}: ${task} at ${row.conc}`);
    }),
  ];
  const locate: Locate = (result) => ({ id: idOf.get(result)!, line: entries[idOf.get(result)!]!.line });

  const sections: Section[] = [
    { table: problemTable(collection) },
    ...workloadSections(collection, baseline, locate),
    ...searchSections(collection, locate),
    ...(comparison ? changeTables(comparison, maxRegression) : []).map((table) => ({ table })),
    evalSection(scores, locate),
    ...costTables(costOf(collection)).map((table) => ({ table })),
  ];
  return {
    collection,
    regressed: maxRegression !== undefined && !!comparison?.changes.some((each) => regressed(each, maxRegression)),
    sections: sections.filter(({ table }) => table.rows.length > 0),
    entries,
    settings: Object.fromEntries(results.map(({ step }) => [step.settings.id, step.settings.values])),
    idOf,
  };
}
