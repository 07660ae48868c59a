import type { Env } from '../schema/values.js';
import { srtctlDefaults } from './keys.js';

/** The sa-bench fields that the shared client has too, with the same defaults: its option and its variable for each. */
export const saBenchFields = [
  ['random_range_ratio', 'rangeRatio', 'RANDOM_RANGE_RATIO'],
  ['num_prompts_mult', 'promptsPerConc', 'PROMPTS_PER_CONC'],
  ['num_warmup_mult', 'warmupsPerConc', 'WARMUPS_PER_CONC'],
  ['req_rate', 'requestRate', 'REQUEST_RATE'],
  ['use_chat_template', 'chatTemplate', 'USE_CHAT_TEMPLATE'],
] as const;

/** The items of `benchmark.concurrencies`, which is a list, one number, or `4x8x16`. */
export function listedConcurrencies(written: unknown): unknown[] {
  const items: unknown[] = Array.isArray(written) ? written : String(written ?? '').split('x');
  return items.map((item) => (/^\s*\d+\s*$/.test(String(item)) ? Number(item) : item));
}

/** The variables that would make the shared client do what a recipe's `benchmark` block asks of sa-bench. */
export function saBenchEnv(benchmark: Readonly<Record<string, unknown>>): Env {
  const valueOf = (field: string): string => String(benchmark[field] ?? srtctlDefaults[`benchmark.${field}`]);
  const options = saBenchFields.map(([field, , variable]) => [variable, valueOf(field).replace(/^inf.*/i, 'inf')]);
  return { ISL: valueOf('isl'), OSL: valueOf('osl'), ...Object.fromEntries(options) };
}
