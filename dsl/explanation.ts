import type { Severity } from './diagnostic.js';

/** What `benchsmith explain CODE` and the reference say of a code. The texts are Markdown, with no links. */
export interface Explanation {
  /** The usual one. */
  readonly severity: Severity;
  /** When it has another. */
  readonly except?: string;
  readonly cause: string;
  readonly example: string;
  /** The example as a benchmark. A test draws the code from it. */
  readonly recipe?: string;
  readonly remedy: string;
  /** The page under docs/ that says more, with any anchor. */
  readonly see?: string;
}

/** One section of the reference. */
export interface Topic {
  readonly title: string;
  readonly codes: Readonly<Record<string, Explanation>>;
}

export const byRelease = "It is a warning where the image's release is unknown, or may be patched.";
