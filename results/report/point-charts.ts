import type { TopLevelSpec } from 'vega-lite';
import type { Point } from '../result.js';
import { hardwareOf, unitOf } from '../tables/columns.js';
import { rangeOf } from '../tables/spread.js';
import type { Datum, Figure, PointDatum } from './focus.js';
import { colours, keyOf, palette, shapes, theme } from './theme.js';

const figures: readonly Figure[] = ['throughput', 'interactivity', 'latency', 'ttft'];

export function pointData(point: Point, own: Datum, baseline: boolean): PointDatum[] {
  const { metrics, step, conc, energy } = point;
  if (!metrics) return [];
  const values = figures.flatMap((name) => {
    const [low, high] = rangeOf(point, name) ?? [];
    return Object.entries({ [name]: metrics[name], [`${name}Low`]: low, [`${name}High`]: high });
  });
  const [curve, joules] = [own.line + step.settings.id, energy?.metrics.joules_per_output_token];
  const measured = { ...Object.fromEntries(values), throughput: metrics.throughput, joules };
  // Nothing shows what a user's server runs on, so it has a frontier of its own.
  const hardware = hardwareOf(point) + (point.run.url ?? '');
  return [{ ...own, curve, hardware, baseline, conc, ...measured }];
}

type Measure = Figure | 'conc' | 'joules';
type Titles = Readonly<Record<Measure, string>>;
type Chart = Extract<TopLevelSpec, { layer: unknown }>;
type Layer = Chart['layer'][number];

interface View {
  readonly title: string;
  readonly x: Measure;
  readonly y: Measure;
  /** The field that `focusOnFrontier` sets on the points of this view's Pareto frontier. */
  readonly frontier?: 'onFrontier' | 'onLatencyFrontier';
  readonly isMain?: boolean;
}

/** About what fits under the main chart. */
const legendCharacters = 150;
/** A search probes too many concurrencies to give each a grid line. */
const mostTicks = 10;
const distinct = <T>(values: readonly T[]): T[] => [...new Set(values)];

function titlesOf(points: readonly Point[]): Titles {
  const isReplay = points.some(({ step }) => step.kind === 'agentic');
  return {
    conc: 'Concurrency',
    throughput: `Total tokens/s per ${unitOf(points)}`,
    interactivity: `Interactivity (${isReplay ? 'p90 end-to-end' : 'median'} tokens/s per user)`,
    latency: 'Median end-to-end latency (s)',
    ttft: 'Median TTFT (s)',
    joules: 'Joules per output token',
  };
}

function axisFor(measure: Measure, data: readonly PointDatum[], titles: Titles): NonNullable<Chart['encoding']>['x'] {
  const common = { field: measure, type: 'quantitative', title: titles[measure] } as const;
  const values = distinct(data.flatMap((datum) => datum[measure] ?? [])).sort((a, b) => a - b);
  if (measure === 'conc') {
    const ticks = values.length > mostTicks ? distinct(values.map((each) => 2 ** Math.round(Math.log2(each)))) : values;
    const axis = { values: ticks, format: ',d', labelOverlap: 'greedy' } as const;
    return { ...common, scale: { type: 'log', base: 2, nice: false, padding: 16 }, axis };
  }
  // Times run from a fraction of a second to minutes as the queue grows.
  const wide = (measure === 'latency' || measure === 'ttft') && values.at(-1)! > 50 * values[0]!;
  return {
    ...common,
    scale: wide ? { type: 'log' } : { zero: true },
    axis: { tickCount: wide ? 3 : 6, format: ',~r', labelOverlap: 'greedy' },
  };
}

/** The two scales have lengths with no common factor, so each line gets its own pair, and neighbours differ in both. */
function styleOf(data: readonly PointDatum[], hasLegend: boolean): Record<'color' | 'shape', object> {
  const longest = data.reduce((most, { line }) => Math.max(most, line.length), 0);
  const columns = Math.max(1, Math.floor(legendCharacters / (longest + 6)));
  const legend = hasLegend ? { columns, orient: 'bottom', symbolLimit: 0, values: { expr: 'named' } } : null;
  // A few lines keep their colours, whatever the filters hide.
  const lines = distinct(data.filter(({ baseline }) => !baseline).map(({ line }) => line));
  const domain = lines.length <= palette.length ? lines : { expr: 'named' };
  const by = (range: readonly string[]): object => ({ field: 'line', scale: { domain, range }, legend });
  return { color: by(palette), shape: by(shapes) };
}

function chartOf({ title, x, y, frontier, isMain }: View, data: readonly PointDatum[], titles: Titles): Chart {
  const { color, shape } = styleOf(data, !!isMain);
  const where = (...tests: string[]) => ({ transform: tests.map((filter) => ({ filter })) });
  const [current, leading] = ['!datum.baseline', frontier ? `datum.${frontier}` : 'false'];
  const named = where(current, 'datum.named');
  const along = (field: string) => ({ detail: { field }, order: { field: 'conc', type: 'quantitative' } }) as const;
  const hover = { tooltip: { value: 'details' } };
  const size = isMain ? 100 : 50;
  const dot = { type: 'point', filled: true, stroke: 'white', strokeWidth: 0.75, cursor: 'pointer' } as const;
  const unlessFaint = (value: number, faint: number) => ({ condition: { test: 'datum.faint', value: faint }, value });
  const curve = { type: 'line', strokeWidth: { expr: 'crowded ? 1 : 2' }, opacity: { expr: 'crowded ? 0.4 : 1' } };
  const whisker = (channel: 'x' | 'y', measure: Measure): object | false =>
    data.some((datum) => datum[`${measure as Figure}Low`] !== undefined) && {
      name: `spread_${channel}_${x}_${y}`,
      ...where(current, 'datum.named', `isValid(datum.${measure}Low)`),
      mark: { type: 'rule', strokeWidth: 2 },
      encoding: {
        [channel]: { ...axisFor(measure, data, titles), field: `${measure}Low` },
        [`${channel}2`]: { field: `${measure}High` },
        color,
        opacity: unlessFaint(1, 0.4),
      },
    };
  const earlier = where('datum.baseline', 'datum.named');
  const hasBaseline = data.some(({ baseline }) => baseline);
  const layer = [
    frontier && {
      name: `frontier_${x}`,
      ...where(leading),
      mark: {
        type: 'line',
        color: colours.frontier,
        strokeWidth: isMain ? 16 : 11,
        strokeCap: 'round',
        strokeJoin: 'round',
      },
      encoding: { detail: { field: 'hardware' } },
    },
    {
      name: `rest_${x}_${y}`,
      ...where(current, '!datum.named', `datum.asked || ${leading}`),
      mark: { ...dot, stroke: null, color: colours.rest, size: size / 3, opacity: 0.55 },
      encoding: hover,
    },
    hasBaseline && {
      ...earlier,
      mark: { type: 'line', color: colours.muted, strokeWidth: 1, strokeDash: [4, 3] },
      encoding: along('line'),
    },
    hasBaseline && {
      ...earlier,
      mark: { type: 'point', color: colours.muted, fill: 'white', size: size / 3, strokeWidth: 1 },
      encoding: hover,
    },
    // The solid line covers the dotted one, except between points whose settings differ.
    {
      name: `series_${x}_${y}`,
      transform: [
        ...named.transform,
        { joinaggregate: [{ op: 'distinct', field: 'curve', as: 'curves' }], groupby: ['line'] },
        { filter: 'datum.curves > 1' },
      ],
      mark: { ...curve, strokeDash: [2, 2] },
      encoding: { ...along('line'), color },
    },
    { ...named, mark: curve, encoding: { ...along('curve'), color } },
    whisker('x', x),
    whisker('y', y),
    {
      name: `pointed_${x}_${y}`,
      ...where(current, 'datum.line === pointed'),
      mark: { type: 'line', color: colours.ink, strokeWidth: 2 },
      encoding: along('line'),
    },
    {
      name: `dots_${x}_${y}`,
      // Those on the frontier are drawn last.
      transform: [...named.transform, { calculate: 'datum.faint ? 0 : 1', as: 'height' }],
      mark: dot,
      encoding: {
        color,
        shape,
        size: unlessFaint(size, size / 3),
        opacity: unlessFaint(1, 0.6),
        order: { field: 'height', type: 'quantitative' },
        ...hover,
      },
    },
    isMain && {
      ...where('datum.numbered'),
      // Beyond the frontier, where no other point can be.
      mark: { type: 'text', align: 'left', dx: 9, dy: -11, fontSize: 10, color: colours.muted },
      encoding: { text: { field: 'conc' } },
    },
  ];
  return {
    title: { text: title, frame: 'group' },
    ...(isMain ? { width: 940, height: 380 } : { width: 258, height: 200 }),
    ...where(`isValid(datum.${x}) && isValid(datum.${y})`),
    encoding: { x: axisFor(x, data, titles), y: axisFor(y, data, titles) },
    layer: layer.filter(Boolean) as Layer[],
  } as Chart;
}

/**
 * The four charts of one model and workload, as one picture. Its data, named `rows`, and its signals come from
 * `focusOnFrontier`. The signal `pointed` is the line under the pointer.
 */
export function pointCharts(data: readonly PointDatum[], points: readonly Point[]): TopLevelSpec {
  const main: View = {
    title: 'Throughput against interactivity',
    x: 'interactivity',
    y: 'throughput',
    frontier: 'onFrontier',
    isMain: true,
  };
  const others: View[] = [
    { title: 'Throughput against latency', x: 'latency', y: 'throughput', frontier: 'onLatencyFrontier' },
    { title: 'Time to first token', x: 'conc', y: 'ttft' },
    data.some(({ joules }) => joules)
      ? { title: 'Energy per token', x: 'interactivity', y: 'joules' }
      : { title: 'Throughput by concurrency', x: 'conc', y: 'throughput' },
  ];
  const own = data.filter(({ baseline }) => !baseline);
  const [titles, independent] = [titlesOf(points), { color: 'independent', shape: 'independent' } as const];
  return {
    config: theme,
    title: keyOf([
      "Yellow: each hardware's Pareto frontier.",
      'Numbers: concurrencies.',
      own.some(({ throughputLow }) => throughputLow) && 'Bars: the range of repeats.',
      distinct(own.map(({ curve }) => curve)).length > distinct(own.map(({ line }) => line)).length &&
        'Dotted: the settings differ.',
      own.length < data.length && 'Dashed: the baseline.',
    ]),
    data: { name: 'rows' },
    params: [
      { name: 'pointed', value: null },
      { name: 'named', value: [] },
      { name: 'crowded', value: false },
    ],
    spacing: 28,
    resolve: { scale: independent },
    vconcat: [chartOf(main, data, titles), { spacing: 24, hconcat: others.map((view) => chartOf(view, data, titles)) }],
  };
}
