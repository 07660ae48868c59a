import type { Severity } from '../diagnostic.js';
import type { Allocation } from '../schema/allocation.js';

export interface Finding {
  readonly code: string;
  readonly severity: Severity;
  /** The cause with its numbers, then the remedy. */
  readonly message: string;
  /** What to point at: a flag or variable as it is spelt in the role, or a builder call such as `fixedSeq`. */
  readonly at?: string;
}

/** Judges one allocation. */
export type Check = (allocation: Allocation) => Iterable<Finding>;

/** Judges all allocations together, blaming one of them for each finding. */
export type PlanCheck = (allocations: readonly Allocation[]) => Iterable<Finding & { readonly allocation: string }>;
