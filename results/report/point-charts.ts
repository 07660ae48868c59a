import type { TopLevelSpec } from 'vega-lite';
import type { Metrics } from '../result.js';
import { colours, seriesColours, theme } from './theme.js';

/** One dot of the charts. `curve` names the part of its series that one set of settings produced. */
export interface PointDatum extends Metrics {
  readonly id: number;
  readonly series: string;
  readonly curve: string;
  readonly hardware: string;
  readonly baseline: boolean;
  readonly conc: number;
  readonly joules?: number;
}

type Measure = 'conc' | 'throughput' | 'interactivity' | 'latency' | 'ttft' | 'joules';
type Chart = Extract<TopLevelSpec, { layer: unknown }>;
type Layer = Chart['layer'][number];

interface View {
  readonly title: string;
  readonly x: Measure;
  readonly y: Measure;
  /** The direction of x that is better. With it, the view gets a Pareto frontier. */
  readonly better?: 'ascending' | 'descending';
}

/** Beyond this many points, a number beside each would hide the curves. */
const mostLabelled = 32;
/** About what fits across the charts, leaving room for the legend of hardware. */
const legendCharacters = 120;
const current = { filter: '!datum.baseline' };
const distinct = <T>(values: readonly T[]): T[] => [...new Set(values)];

function axisFor(
  measure: Measure,
  data: readonly PointDatum[],
  unit: string,
): NonNullable<Chart['encoding']>['x'] & object {
  const titles: Record<Measure, string> = {
    conc: 'Concurrency',
    throughput: `Total tokens/s per ${unit}`,
    interactivity: 'Interactivity (median tokens/s per user)',
    latency: 'Median end-to-end latency (s)',
    ttft: 'Median time to first token (s)',
    joules: 'Joules per output token',
  };
  const common = { field: measure, type: 'quantitative', title: titles[measure] } as const;
  const values = data.flatMap((datum) => datum[measure] ?? []).sort((a, b) => a - b);
  if (measure === 'conc') {
    const axis = { values: distinct(values), format: ',d', labelOverlap: 'greedy' } as const;
    return { ...common, scale: { type: 'log', base: 2, nice: false, padding: 16 }, axis };
  }
  // Times run from a fraction of a second to minutes as the queue grows.
  const wide = (measure === 'latency' || measure === 'ttft') && values.at(-1)! > 50 * values[0]!;
  return {
    ...common,
    scale: wide ? { type: 'log' } : { zero: true },
    axis: { tickCount: 6, format: ',~r', labelOverlap: 'greedy' },
  };
}

/** Worked out by the chart, so that it follows the page's filters. Without a frontier, every point is kept. */
function onFrontier({ x, y, better }: View): NonNullable<Layer['transform']> {
  if (!better) return [current];
  const sort = [
    { field: x, order: better },
    { field: y, order: 'descending' as const },
  ];
  return [
    current,
    { window: [{ op: 'max', field: y, as: 'best' }], sort, groupby: ['hardware'] },
    { filter: `datum.${y} >= datum.best` },
  ];
}

function chartOf(view: View, data: readonly PointDatum[], unit: string): Chart {
  const own = data.filter(({ baseline }) => !baseline);
  const [series, hardware] = [distinct(own.map((datum) => datum.series)), distinct(own.map((datum) => datum.hardware))];
  const longest = Math.max(...series.map(({ length }) => length));
  const columns = Math.max(1, Math.floor(legendCharacters / (longest + 6)));
  const color = { field: 'series', scale: { domain: series, ...seriesColours(series.length) }, legend: { columns } };
  const shape = hardware.length > 1 && { shape: { field: 'hardware', scale: { domain: hardware } } };
  const along = (field: string) => ({ detail: { field }, order: { field: 'conc', type: 'quantitative' } }) as const;
  const hover = { tooltip: { value: 'details' } };
  const earlier = { transform: [{ filter: 'datum.baseline' }] };
  const layer: (Layer | false | undefined)[] = [
    view.better && {
      name: `frontier_${view.x}`,
      transform: onFrontier(view),
      mark: { type: 'line', color: colours.frontier, strokeWidth: 13, strokeCap: 'round', strokeJoin: 'round' },
      encoding: { detail: { field: 'hardware' } },
    },
    view.better && {
      transform: onFrontier(view),
      mark: { type: 'point', color: colours.ink, fill: 'white', size: 190, opacity: 1, strokeWidth: 1.25 },
    },
    {
      ...earlier,
      mark: { type: 'line', color: colours.muted, strokeWidth: 1, strokeDash: [4, 3] },
      encoding: along('series'),
    },
    {
      ...earlier,
      mark: { type: 'point', color: colours.muted, fill: 'white', size: 36, strokeWidth: 1 },
      encoding: hover,
    },
    // The solid line covers the dotted one, except between points whose settings differ.
    {
      name: `series_${view.x}_${view.y}`,
      transform: [current],
      mark: { type: 'line', strokeWidth: 2, strokeDash: [2, 2] },
      encoding: { ...along('series'), color },
    },
    { transform: [current], mark: { type: 'line', strokeWidth: 2 }, encoding: { ...along('curve'), color } },
    {
      name: `dots_${view.x}_${view.y}`,
      transform: [current],
      mark: { type: 'point', filled: true, size: 90, opacity: 1, stroke: 'white', strokeWidth: 1, cursor: 'pointer' },
      encoding: { color, ...shape, ...hover },
    },
    view.x !== 'conc' &&
      own.length <= mostLabelled && {
        transform: onFrontier(view),
        mark: {
          type: 'text',
          // Beyond the frontier, where no other point can be.
          align: view.better === 'ascending' ? 'right' : 'left',
          dx: view.better === 'ascending' ? -9 : 8,
          dy: -10,
          fontSize: 10,
          color: colours.muted,
        },
        encoding: { text: { field: 'conc' } },
      },
  ];
  return {
    title: { text: view.title, frame: 'group' },
    width: 470,
    height: 290,
    transform: [{ filter: `isValid(datum.${view.x}) && isValid(datum.${view.y})` }],
    encoding: { x: axisFor(view.x, data, unit), y: axisFor(view.y, data, unit) },
    layer: layer.filter((each) => !!each),
  } as Chart;
}

/** The four charts of one model and workload, as one picture. Its data is named `rows`. */
export function pointCharts(data: readonly PointDatum[], unit: string): TopLevelSpec {
  const views: View[] = [
    { title: 'Throughput against interactivity', x: 'interactivity', y: 'throughput', better: 'descending' },
    { title: 'Throughput against end-to-end latency', x: 'latency', y: 'throughput', better: 'ascending' },
    { title: 'Time to first token', x: 'conc', y: 'ttft' },
    data.some(({ joules }) => joules)
      ? { title: 'Energy per token', x: 'interactivity', y: 'joules' }
      : { title: 'Throughput by concurrency', x: 'conc', y: 'throughput' },
  ];
  const own = data.filter(({ baseline }) => !baseline);
  const key = [
    'Yellow band and rings: the Pareto frontier of each hardware.',
    new Set(own.map(({ curve }) => curve)).size > new Set(own.map(({ series }) => series)).size &&
      'Dotted: the settings differ between two points.',
    own.length <= mostLabelled && 'Numbers are concurrencies.',
    data.some(({ baseline }) => baseline) && 'Dashed: the baseline.',
  ];
  return {
    config: theme,
    title: {
      text: key.filter(Boolean).join('  '),
      orient: 'bottom',
      fontSize: 12,
      fontWeight: 400,
      color: colours.muted,
      offset: 20,
    },
    data: { name: 'rows' },
    columns: 2,
    spacing: 40,
    concat: views.map((view) => chartOf(view, data, unit)),
  };
}
