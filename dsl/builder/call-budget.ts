/** Nested loops can build millions of benchmarks before any is exported, so the calls themselves are counted. */
import { limits } from '../limits.js';
import { Problem } from '../problem.js';

let calls = 0;

export function resetCallBudget(): void {
  calls = 0;
}

export function spendCall(): void {
  if (++calls <= limits.builderCalls) return;
  throw new Problem(
    'too-large',
    `The recipes make over ${limits.builderCalls} builder calls, for at most ${limits.allocations} allocations. Narrow the sweep.`,
  );
}
