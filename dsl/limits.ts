/** Far above real use, and low enough that a runaway range or loop is refused at once. */
export const limits = {
  /** The GPUs of one worker, and the workers of one role. */
  gpus: 1024,
  gpusPerJob: 8192,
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

/** Of one YAML file that benchsmith reads. */
export const yamlLimits = {
  fileMib: 4,
  /** With aliases expanded. */
  expandedMib: 8,
  depth: 64,
  /** A recipe's values, without its comments. */
  recipeKib: 256,
  /** The recipes of a bundle or a sweep. */
  variants: 1000,
} as const;
