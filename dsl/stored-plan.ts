import { z } from 'zod';
import { Problem } from './problem.js';
import { type Allocation, allocationSchema } from './schema/allocation.js';
import { parse } from './schema/parse.js';

export const planFile = 'plan.json';
const version = 1;
const planSchema = z.strictObject({ version: z.literal(version), allocations: z.array(allocationSchema) });

/** One allocation to a line, so that the plan takes few lines of a review and merges like the files beside it. */
export function formatPlan(allocations: readonly Allocation[]): string {
  const lines = allocations.map((allocation) => JSON.stringify(allocation));
  return `{"version":${version},"allocations":[\n${lines.join(',\n')}\n]}\n`;
}

/** Reads a stored plan: `generated/plan.json`, or the copy in a run folder. `file` names it in errors. */
export function parsePlan(text: string, file: string): Allocation[] {
  return parse(planSchema, parseVersioned(text, file, version), 'plan', { file }).allocations;
}

/** Parses a stored JSON file, refusing a format newer than `newest` rather than misreading it. */
export function parseVersioned(text: string, file: string, newest: number): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    const cause = (error as Error).message;
    throw new Problem('unreadable-file', `Not valid JSON (${cause}). Restore the file, or write it anew.`, { file });
  }
  const found = (value as { version?: unknown } | null)?.version;
  if (typeof found === 'number' && found > newest) {
    throw new Problem('newer-format', `Format version ${found} is newer than ${newest}. Upgrade benchsmith.`, { file });
  }
  return value;
}
