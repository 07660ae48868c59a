import type { TopLevelSpec } from 'vega-lite';
import type { Point, Search } from '../result.js';
import { figure } from '../tables/table.js';
import type { Datum } from './focus.js';
import { colours, keyOf, theme } from './theme.js';

/** One probe, or after the last of them the outcome. `id` is the search, and `point` the probe's own entry. */
export interface ProbeDatum extends Datum {
  readonly point?: number;
  readonly order: number;
  readonly text: string;
  readonly state: 'met' | 'missed' | 'found' | 'outcome';
}

export function probeData(search: Search, own: Datum, idOf: (point: Point) => number, unit: string): ProbeDatum[] {
  const { probes, found, best, outcome } = search;
  const result = best ? `: ${figure(best.metrics?.throughput)} tok/s/${unit} at ${best.conc}` : '';
  return [
    ...probes.map(({ conc, meets, point }, order): ProbeDatum => {
      const state = !meets ? 'missed' : conc === found ? 'found' : 'met';
      return { ...own, point: point && idOf(point), order, text: `${meets ? '✓' : '✗'} ${conc}`, state };
    }),
    { ...own, order: probes.length, text: outcome + result, state: 'outcome' },
  ];
}

const step = 54;
/** Room for the longest outcome. */
const tail = 260;

/** Each search as a row of its probes. Its data is named `rows`. */
export function searchChart(data: readonly ProbeDatum[]): TopLevelSpec {
  const width = step * data.reduce((most, { order }) => Math.max(most, order), 0) + tail;
  const scale = { domain: [0, width], nice: false };
  const x = (field: string) => ({ field, type: 'quantitative', scale, axis: null }) as const;
  const by = (range: string[]) => ({
    field: 'state',
    scale: { domain: ['met', 'missed', 'found'], range },
    legend: null,
  });
  const probes = [{ filter: "datum.state != 'outcome'" }];
  const hover = { tooltip: { value: 'details' } };
  return {
    config: theme,
    title: keyOf([
      'Concurrencies in the order probed.',
      '✓ met the objectives, ✗ missed them.',
      'Filled: the one found.',
    ]),
    data: { name: 'rows' },
    width,
    height: { step: 28 },
    transform: [
      { calculate: `datum.order * ${step} + 4`, as: 'left' },
      { calculate: `datum.left + ${step - 4}`, as: 'right' },
      { calculate: '(datum.left + datum.right) / 2', as: 'middle' },
    ],
    encoding: {
      y: {
        field: 'line',
        title: null,
        sort: { field: 'rank', op: 'min' },
        axis: { labelLimit: 900, labelColor: colours.ink },
      },
    },
    resolve: { scale: { color: 'independent' } },
    layer: [
      {
        name: 'probes',
        transform: probes,
        mark: { type: 'bar', height: 22, cornerRadius: 11, cursor: 'pointer' },
        encoding: {
          x: x('left'),
          x2: { field: 'right' },
          color: by([colours.goodTint, colours.badTint, colours.good]),
          ...hover,
        },
      },
      {
        transform: probes,
        mark: { type: 'text', fontSize: 11, fontWeight: 600, cursor: 'pointer' },
        encoding: {
          x: x('middle'),
          text: { field: 'text' },
          color: by([colours.good, colours.bad, 'white']),
          ...hover,
        },
      },
      {
        transform: [{ filter: "datum.state == 'outcome'" }],
        mark: { type: 'text', align: 'left', dx: 4, fontSize: 12, color: colours.ink, cursor: 'pointer' },
        encoding: { x: x('left'), text: { field: 'text' }, ...hover },
      },
    ],
  };
}
