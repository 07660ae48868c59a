/** How far apart the repeats of a point lie. */
import type { Metrics, Point } from '../result.js';
import type { ResultRecord } from './table.js';

/** The lowest and the highest of the repeats. One measurement has no range. */
export function rangeOf({ repeats = [] }: Point, figure: keyof Metrics): [low: number, high: number] | undefined {
  const values = repeats.flatMap(({ metrics }) => metrics?.[figure] ?? []);
  return values.length > 1 ? [Math.min(...values), Math.max(...values)] : undefined;
}

/** The range as a fraction of the median. */
export function spreadOf(point: Point, figure: keyof Metrics): number | undefined {
  const [range, median] = [rangeOf(point, figure), point.metrics?.[figure]];
  return range && median ? (range[1] - range[0]) / median : undefined;
}

export function spreadFields(point: Point): ResultRecord {
  if (!point.repeats) return {};
  const interactivity = point.step.kind === 'agentic' ? 'p90_e2e_norm_intvty' : 'median_intvty';
  const figures = {
    tput_per_gpu: 'throughput',
    [interactivity]: 'interactivity',
    median_ttft: 'ttft',
    median_e2el: 'latency',
  } as const;
  const fields = Object.entries(figures).flatMap(([name, figure]) => {
    const [min, max] = rangeOf(point, figure) ?? [];
    return Object.entries({ min, max, spread: spreadOf(point, figure) }).map(([end, value]) => [
      `${name}_${end}`,
      value,
    ]);
  });
  return { repeats: point.repeats.length, ...Object.fromEntries(fields) };
}
