import type { z } from 'zod';
import { type Place, Problem } from '../problem.js';

function describeIssue(issue: z.core.$ZodIssue, subject: string): string {
  const path = [subject, ...issue.path.map(String)].filter(Boolean).join('.');
  const cause = (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined) ?? issue.message;
  const { input } = issue;
  const shown = typeof input === 'string' ? JSON.stringify(input.slice(0, 80)) : String(input);
  const isScalar = input !== undefined && typeof input !== 'object' && typeof input !== 'function';
  return `${path}: ${cause}${isScalar ? ` (got ${shown})` : ''}.`;
}

/** Validates a value, or throws a `Problem` that names each bad field, what it holds and what it must be. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, subject: string, place?: Place): T {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, 5).map((issue) => describeIssue(issue, subject));
  throw new Problem('invalid-value', issues.join(' '), place);
}
