/** InferenceX counts at most 3 TB of a node's memory. */
const countedMib = 2_861_022;
/** Integer arithmetic keeps a share such as 0.8 exact, as InferenceX's decimals do. */
const scale = 1e9;

/** The gigabytes of host memory that one worker's KV cache may take on a node, by InferenceX's formula. */
export function dramBudgetGb(node: { dramMib: number; gpus: number }, workerGpus: number, utilization: number): number {
  const bytes = BigInt(Math.min(node.dramMib, countedMib)) * 2n ** 20n;
  const share = BigInt(Math.round(utilization * scale)) * BigInt(Math.min(workerGpus, node.gpus));
  return Number((bytes * share) / (BigInt(scale) * BigInt(node.gpus) * 10n ** 9n));
}
