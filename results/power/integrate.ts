/** One reading. `watts` is NaN where the sampler recorded something else than a number. */
export interface Sample {
  readonly time: number;
  readonly watts: number;
}

/** Why power is not valid. The codes are InferenceX's. */
export interface Reason {
  readonly code: string;
  readonly detail: string;
}

const longestGapSeconds = 3;

/** The number of leading samples for which `holds` is true. */
function countWhile(samples: readonly Sample[], holds: (time: number) => boolean): number {
  let [low, high] = [0, samples.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(samples[middle]!.time)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Sorts readings by time. Some tools stamp whole seconds, so readings that share a time are averaged. */
export function inOrder(readings: readonly Sample[]): Sample[] {
  const byTime = new Map<number, { sum: number; count: number }>();
  for (const { time, watts } of readings) {
    const { sum, count } = byTime.get(time) ?? { sum: 0, count: 0 };
    byTime.set(time, { sum: sum + watts, count: count + 1 });
  }
  return [...byTime].map(([time, { sum, count }]) => ({ time, watts: sum / count })).sort((a, b) => a.time - b.time);
}

/** One GPU's joules from `start` to `end`, by trapezoids interpolated at both ends, or why they cannot be known. */
export function integrate(samples: readonly Sample[], start: number, end: number): number | Reason {
  if (samples.length === 0) return { code: 'expected_device_missing', detail: 'has no samples' };
  const first = countWhile(samples, (time) => time <= start) - 1;
  const last = countWhile(samples, (time) => time < end);
  if (first < 0 || last === samples.length) {
    const side = first < 0 ? 'before the start' : 'after the end';
    return { code: 'benchmark_window_not_bracketed', detail: `has no sample at or ${side} of the measurement` };
  }
  let joules = 0;
  for (let index = first; index < last; index++) {
    const [left, right] = [samples[index]!, samples[index + 1]!];
    const gap = right.time - left.time;
    if (gap > longestGapSeconds) {
      const detail = `has ${gap.toFixed(2)} s between samples, over the limit of ${longestGapSeconds} s`;
      return { code: 'sampling_gap_exceeded', detail };
    }
    if (!(left.watts >= 0 && right.watts >= 0)) {
      return { code: 'invalid_power_sample', detail: 'has a reading that is not a number of watts' };
    }
    const wattsAt = (time: number): number => left.watts + ((time - left.time) / gap) * (right.watts - left.watts);
    const [from, to] = [Math.max(left.time, start), Math.min(right.time, end)];
    joules += ((to - from) * (wattsAt(from) + wattsAt(to))) / 2;
  }
  return joules;
}
