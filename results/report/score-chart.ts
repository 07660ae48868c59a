import type { TopLevelSpec } from 'vega-lite';
import { type ScoreRow, verdictOf } from '../tables/columns.js';
import type { Datum } from './focus.js';
import { colours, theme } from './theme.js';

/** It shares its line with the other metrics of its task. */
export interface ScoreDatum extends Datum {
  readonly metric: string;
  readonly score: number;
  readonly low: number;
  readonly high: number;
  readonly threshold: number | null;
  readonly verdict: string;
}

export function scoreData(row: ScoreRow, own: Datum): ScoreDatum[] {
  if (!row.score) return [];
  const { metric, value, stderr = 0, threshold } = row.score;
  const [low, high] = [Math.max(0, value - stderr), value + stderr];
  return [{ ...own, metric, score: value, low, high, threshold, verdict: verdictOf(row) }];
}

/** Each score with its standard error, beside its threshold. Its data is named `rows`. */
export function scoreChart(data: readonly ScoreDatum[]): TopLevelSpec {
  const values = data.flatMap(({ low, high, threshold }) => [low, high, threshold ?? high]).sort((a, b) => a - b);
  const domain = [Math.max(0, values[0]! - 0.05), Math.max(1, values.at(-1)!)];
  const x = {
    type: 'quantitative',
    title: 'Score, with its standard error. An upright bar is the threshold.',
    scale: { domain, padding: 12, nice: false },
    axis: { format: '.0%', tickCount: 8 },
  } as const;
  const verdicts = { passed: colours.good, failed: colours.bad, ungated: colours.muted };
  const seen = Object.entries(verdicts).filter(([name]) => data.some(({ verdict }) => verdict === name));
  const color = { field: 'verdict', scale: { domain: seen.map(([name]) => name), range: seen.map(([, hue]) => hue) } };
  return {
    config: theme,
    data: { name: 'rows' },
    width: 620,
    height: { step: 30 },
    encoding: {
      y: {
        field: 'line',
        title: null,
        sort: { field: 'rank', op: 'min' },
        axis: { grid: true, labelLimit: 900, labelColor: colours.ink },
      },
    },
    layer: [
      {
        transform: [{ filter: 'isValid(datum.threshold)' }],
        mark: { type: 'tick', color: colours.ink, thickness: 3, size: 20, opacity: 1 },
        encoding: { x: { ...x, field: 'threshold' } },
      },
      {
        mark: { type: 'rule', strokeWidth: 2, opacity: 0.5 },
        encoding: { x: { ...x, field: 'low' }, x2: { field: 'high' }, color },
      },
      {
        name: 'dots_score',
        mark: { type: 'point', filled: true, size: 90, opacity: 1, stroke: 'white', strokeWidth: 1, cursor: 'pointer' },
        encoding: { x: { ...x, field: 'score' }, color, shape: { field: 'metric' }, tooltip: { value: 'details' } },
      },
    ],
  };
}
