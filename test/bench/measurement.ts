export interface Measurement {
  name: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

/** The median wall time of several runs, in seconds. */
export async function seconds(work: (run: number) => unknown, runs = 1) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}
