/** The `search.json` that a search's client keeps beside its results. */
import { join } from 'node:path';
import { z } from 'zod';
import { type Probe, probeSchema } from '../../dsl/schema/search.js';
import { readJson } from '../read.js';
import { logsOf } from './logs.js';

const tierSchema = z.object({
  /** Of the best probe so far. */
  conc: z.int().nullable(),
  /** These two are there once the tier is settled. */
  outcome: z.enum(['found', 'nothing passes', 'nothing fails', 'plateau']).optional(),
  why: z.string().optional(),
});

const recordSchema = z.object({
  /** The probe to come, until the search ends. */
  next: z.int().nullable(),
  tiers: z.array(tierSchema),
  /** In order. `earlier` marks one that another job ran, and `meets` has an entry for each tier. */
  probes: z.array(probeSchema.extend({ earlier: z.boolean().optional(), meets: z.array(z.boolean()) })),
});

export type SearchRecord = z.infer<typeof recordSchema>;

export const searchFile = (runFolder: string, part?: string): string => join(logsOf(runFolder, part), 'search.json');

export const readSearchRecord = (file: string): SearchRecord => readJson(file, recordSchema, "a search's record");

export const notBegun = ({ from }: { from: number }): SearchRecord => ({ next: from, tiers: [], probes: [] });

/** A probe that lost too many requests left no sound result. */
export const isPoint = ({ figures }: Probe): boolean => figures.throughput !== null;

/** The points that this job has run, and the one that it is to run next. */
export function askedBy({ probes, next }: SearchRecord): number[] {
  const own = probes.filter((probe) => !probe.earlier && isPoint(probe)).map(({ conc }) => conc);
  return next === null ? own : [...own, next];
}
