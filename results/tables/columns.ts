import { describeHardware, describeTopology } from '../label-fields.js';
import { proofOf, unevenShares } from '../proof.js';
import { describeRequests } from '../requests.js';
import type { Evaluation, Named, Point, Result } from '../result.js';
import { percent } from '../scores/eval-folder.js';
import { passes, type Score } from '../scores/result-file.js';
import { withAxes } from './axes.js';
import { spreadOf } from './spread.js';
import { type Column, figure } from './table.js';

/** One line of the eval table. An eval that scored nothing still has one. */
export type ScoreRow = Named<Evaluation> & { readonly score?: Score };

export const hardwareOf = ({ step }: Result): string => describeHardware(step.labels);
export const speculationOf = ({ step }: Result): string => step.labels['spec-decoding'];

/** What rates are divided by. A CPU cluster's labels count one device for each worker. */
export const unitOf = (results: readonly Result[]): string =>
  results.some(({ run }) => run.hasGpus) ? 'GPU' : 'worker';

export const identityColumns: readonly Column<Named<Result>>[] = [
  { title: 'Benchmark', kind: 'subject', cell: ({ series }) => series },
  { title: 'Hardware', kind: 'label', cell: hardwareOf },
  { title: 'Engine', kind: 'label', cell: ({ run }) => run.engine },
  { title: 'Precision', kind: 'label', cell: ({ step }) => step.labels.precision },
  { title: 'Speculation', kind: 'label', cell: speculationOf },
  { title: 'Topology', kind: 'subject', cell: ({ step }) => describeTopology(step.labels) },
  { title: 'GPUs', kind: 'subject', cell: ({ run, step }) => (run.hasGpus ? String(step.labels.gpus) : undefined) },
  { title: 'Conc', kind: 'figure', cell: ({ conc }) => String(conc) },
];

const proofColumns: readonly Column<Result>[] = [
  { title: 'Server', kind: 'label', cell: ({ run }) => run.url && `${run.url}, settings unverified` },
  { title: 'Uneven shares', cell: unevenShares },
  { title: 'Work', cell: (result) => proofOf(result)?.verdict },
];

function powerOf({ energy }: Point): string | undefined {
  return energy?.reasons.length ? 'invalid' : figure(energy?.metrics.avg_power_w);
}

const share = (fraction?: number): string | undefined =>
  fraction === undefined ? undefined : `${(fraction * 100).toFixed(1)}%`;

/** A replay's interactivity is another figure than that of fixed sequences, so it has another title. */
export const interactivityTitle = (results: readonly Result[]): string =>
  results.some(({ step }) => step.kind === 'agentic') ? 'Tok/s/user (p90 E2E)' : 'Tok/s/user';

/** For points of one workload. */
export function pointColumns(points: readonly Named<Point>[]): Column<Named<Point>>[] {
  const unit = unitOf(points);
  const figures: Record<string, (point: Point) => string | undefined> = {
    [`Total tok/s/${unit}`]: ({ metrics }) => figure(metrics?.throughput),
    [`Output tok/s/${unit}`]: ({ metrics }) => figure(metrics?.outputThroughput),
    [interactivityTitle(points)]: ({ metrics }) => figure(metrics?.interactivity),
    'TTFT (s)': ({ metrics }) => figure(metrics?.ttft),
    'TTFT p90 (s)': ({ metrics }) => figure(metrics?.ttftP90),
    'E2E (s)': ({ metrics }) => figure(metrics?.latency),
    Repeats: ({ repeats }) => repeats && String(repeats.length),
    'Tok/s spread': (point) => share(spreadOf(point, 'throughput')),
    'Tok/s/user spread': (point) => share(spreadOf(point, 'interactivity')),
    'W/GPU': powerOf,
    'J/output tok': ({ energy }) => figure(energy?.metrics.joules_per_output_token),
  };
  const columns: Column<Named<Point>>[] = [
    ...identityColumns,
    { title: 'Requests', kind: 'figure', cell: ({ requests }) => (requests ? describeRequests(requests) : '-') },
    ...Object.entries(figures).map(([title, cell]) => ({ title, kind: 'figure' as const, cell })),
    ...proofColumns,
    { title: 'Status', cell: ({ status }) => status },
  ];
  return withAxes(columns, points);
}

export function scoreRows(evals: readonly Named<Evaluation>[]): ScoreRow[] {
  return evals.flatMap((each) => (each.scores.length > 0 ? each.scores.map((score) => ({ ...each, score })) : [each]));
}

/** An ungated score has passed nothing, and does not say that it has. */
export function verdictOf({ status, score, scores }: ScoreRow): string {
  if (score && !scores.every(passes)) return passes(score) ? 'passed' : 'failed';
  return status === 'passed' && score?.threshold === null ? 'ungated' : status;
}

function describeScore({ value, stderr }: Score): string {
  return `${percent(value)}${stderr ? ` ± ${(stderr * 100).toFixed(2)}` : ''}`;
}

export const scoreColumns: readonly Column<ScoreRow>[] = [
  ...identityColumns.toSpliced(1, 0, { title: 'Model', kind: 'label', cell: ({ step }) => step.labels.model }),
  { title: 'Task', cell: ({ step, score }) => score?.task ?? step.suite },
  { title: 'Local data', kind: 'label', cell: ({ step }) => step.dataset },
  { title: 'Metric', cell: ({ score }) => score?.metric },
  { title: 'Samples', kind: 'figure', cell: ({ score }) => score?.samples?.toLocaleString('en-US') },
  { title: 'Score', kind: 'figure', cell: ({ score }) => score && describeScore(score) },
  {
    title: 'Threshold',
    kind: 'figure',
    cell: ({ score }) => score && (score.threshold === null ? 'none' : percent(score.threshold)),
  },
  ...proofColumns,
  { title: 'Status', cell: verdictOf },
];
