import type { Severity } from './diagnostic.js';
import type { Allocation } from './schema/allocation.js';

export interface Finding {
  readonly code: string;
  readonly severity: Severity;
  /** The cause with its numbers, then the remedy. It names no allocation, so that alike findings are stated once. */
  readonly message: string;
  /** What to point at: a flag or variable as it is spelt in the role, or a builder call such as `fixedSeq`. */
  readonly at?: string;
}

/** Judges all allocations together, blaming one of them for each finding. */
export type PlanCheck = (allocations: readonly Allocation[]) => Iterable<Finding & { readonly allocation: string }>;

const finding =
  (severity: Severity) =>
  (code: string, at: string | undefined, ...sentences: string[]): Finding => ({
    code,
    severity,
    message: sentences.filter(Boolean).join(' '),
    at,
  });

/** The job would fail, or its number would be false. */
export const error = finding('error');
/** Likely a mistake, but sometimes meant. */
export const warning = finding('warning');
export const note = finding('note');

/** One of the three above. */
export type Report = typeof error;
