import type { Severity } from '../diagnostic.js';
import type { ImageCatalogue } from '../flags/catalogue.js';
import type { Allocation } from '../schema/allocation.js';

export interface Finding {
  readonly code: string;
  readonly severity: Severity;
  /** The cause with its numbers, then the remedy. */
  readonly message: string;
  /** What to point at: a flag or variable as it is spelt in the role, or a builder call such as `fixedSeq`. */
  readonly at?: string;
}

/** Judges one allocation, given the flag catalogues that the user has saved. */
export type Check = (allocation: Allocation, catalogues?: readonly ImageCatalogue[]) => Iterable<Finding>;

/** Judges all allocations together, blaming one of them for each finding. */
export type PlanCheck = (allocations: readonly Allocation[]) => Iterable<Finding & { readonly allocation: string }>;
