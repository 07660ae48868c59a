/** A search for the concurrency with the most throughput that meets some objectives. */
import { z } from 'zod';
import { count } from './values.js';

const percentile = z
  .string()
  .regex(/^p(100|[1-9]\d?(\.\d*[1-9])?)$/, 'must be a percentile from p1 to p100, such as p50, p99 or p99.9');
const limits = z
  .record(percentile, z.number().positive(), { error: 'must give a limit at a percentile, such as { p99: 2000 }' })
  .refine((given) => Object.keys(given).length > 0, 'must give a limit at a percentile, such as { p99: 2000 }');

/** All must hold at once. A request that failed counts as slower than any limit. */
export const objectivesSchema = z
  .strictObject({
    /** The most milliseconds to the first token. */
    ttftMs: limits,
    /** The fewest tokens a second. `{ p90: 40 }` means that 90% of requests get 40 or more. */
    tokensPerUser: limits,
    /** The most milliseconds to the last token. */
    e2eMs: limits,
    /** The largest share of requests that may fail or end early. */
    failedPercent: z.number().min(0),
  })
  .partial();

/** What a probe measured: `throughput`, `failedPercent`, and such as `ttftMs.p99`. `null` means that no limit is met. */
export const probeSchema = z.object({ conc: count, figures: z.record(z.string(), z.number().nullable()) });

export const searchSchema = z.strictObject({
  /** The lower bound. The upper one is the stage's only concurrency, for which the servers are sized. */
  from: count,
  /** One set of objectives for each tier. */
  meet: z.array(objectivesSchema).min(1),
  /** The probes of earlier jobs, which `--resume` goes on from. */
  known: z.array(probeSchema).optional(),
});

export type Objectives = z.infer<typeof objectivesSchema>;
export type Probe = z.infer<typeof probeSchema>;
export type SearchPlan = z.infer<typeof searchSchema>;
