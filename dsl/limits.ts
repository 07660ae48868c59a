/** Far above real use, and low enough that a runaway range or loop is refused at once. */
export const limits = {
  /** The GPUs of one worker, and the workers of one role. */
  gpus: 1024,
  concurrency: 1_000_000,
  rangeLength: 10_000,
  pointsPerBenchmark: 1000,
  repeats: 100,
  /** Of one `.profile()`. */
  steps: 1000,
  /** Of one `.search()`. */
  tiers: 20,
  /** Of one `.vary()`. */
  combinations: 1000,
  points: 100_000,
  allocations: 10_000,
  builderCalls: 100_000,
} as const;
