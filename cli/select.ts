import picomatch from 'picomatch';
import { Problem } from '../dsl/problem.js';
import type { Allocation } from '../dsl/schema/allocation.js';

function matching(allocations: readonly Allocation[], pattern: string): Allocation[] {
  const exact = allocations.filter(({ name }) => name === pattern);
  if (exact.length > 0) return exact;
  const matches = pattern === '' ? () => false : picomatch(pattern);
  const found = allocations.filter(({ name, benchmark, labels, cluster, source }) =>
    [name, benchmark, labels.configKey, `${cluster.name}/${name}`, source].some((each) => matches(each)),
  );
  if (found.length > 0) return found;
  const message = `No allocation, benchmark or config key matches ${JSON.stringify(pattern)}. \`benchsmith list\` shows them.`;
  throw new Problem('no-such-allocation', message);
}

/** An allocation's own name chooses it alone. Other patterns also match benchmark, config key, CLUSTER/NAME and file. */
export function selectAllocations(allocations: readonly Allocation[], patterns: readonly string[]): Allocation[] {
  const chosen = new Set(patterns.length === 0 ? allocations : patterns.flatMap((each) => matching(allocations, each)));
  return allocations.filter((allocation) => chosen.has(allocation));
}
