/** A search for the concurrency with the most throughput that meets some objectives. */
import { z } from 'zod';
import { count } from './values.js';

const percentile = z
  .string()
  .regex(/^p(100|[1-9]\d?(\.\d*[1-9])?)$/, 'must be a percentile from p1 to p100, such as p50, p99 or p99.9');
const noLimit = 'must give a limit at a percentile, such as { p99: 2000 }';
const limits = z
  .record(percentile, z.number().positive('must be above 0, or nothing could meet it'), { error: noLimit })
  .refine((given) => Object.keys(given).length > 0, noLimit);

const objectives = { ttftMs: limits, tokensPerUser: limits, e2eMs: limits, failedPercent: z.number().min(0) };
const choices = `Choose from ${Object.keys(objectives).join(', ')}`;

export const objectivesSchema = z
  .strictObject(objectives, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `there is no objective called ${issue.keys.join(' or ')}. ${choices}`
        : `must be objectives. ${choices}`,
  })
  .partial()
  .refine((given) => Object.values(given).some((each) => each !== undefined), {
    error: `names no objective. ${choices}`,
    when: ({ issues }) => issues.length === 0,
  });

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
