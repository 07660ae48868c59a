import { z } from 'zod';
import { parseVersioned } from '../stored-plan.js';
import { parse } from './parse.js';

export const statusFile = 'status.json';
const version = 1;

/** What the workers' own counters showed of a point. */
const proofSchema = z.object({
  verdict: z.enum(['proven', 'not proven', 'disproven']),
  why: z.string().optional(),
  /** The requests that each worker finished, warm-up included. Names start with the role, as in `decode_w0`. */
  requests: z.record(z.string(), z.number()),
});

const pointSchema = z.object({
  /** The kind of stage that asked for it. */
  stage: z.string(),
  suite: z.string().optional(),
  /** The folder under `logs/` of a later workload or round. */
  part: z.string().optional(),
  conc: z.int(),
  /** What is still `pending` when the job ends becomes `missing`. */
  status: z.enum(['pending', 'passed', 'failed', 'missing']),
  cause: z.string().optional(),
  /** Its result, relative to `logs/`. */
  file: z.string().optional(),
  /** Of that file, or of a replay's request records, without carriage returns. The first release wrote none. */
  sha256: z.string().optional(),
  proof: proofSchema.optional(),
  /** From the drain before it to its verdict, warm-up included. The first release wrote none. */
  seconds: z.number().optional(),
  /** Of the measurement that was thrown away because the workers compiled during it: how long it took, and how many files they wrote. */
  remeasured: z.object({ seconds: z.number(), files: z.int() }).optional(),
});

const compileCacheSchema = z.object({
  /** It began with files that an earlier job had compiled for the same image and GPU. */
  warm: z.boolean(),
  /** Its folder's name under the cluster's `paths.compileCache`. */
  key: z.string().optional(),
  /** How many files it began with, and how many it has added. */
  restored: z.int().optional(),
  compiled: z.int().optional(),
});

/** Of one rank, as a role's first worker logged them. */
const memorySchema = z.object({ weightsGib: z.number(), poolGib: z.number(), poolTokens: z.number() }).partial();

/** What a task may use on one node. A field is left out where Slurm does not hand that out, or where there is no limit. */
const grantSchema = z.object({
  gpus: z.int().optional(),
  cpus: z.int(),
  memoryMib: z.int().optional(),
  openFiles: z.int().optional(),
  lockedMemoryKib: z.int().optional(),
});

const failureSchema = z.object({
  /** What happened, and then the first error in `log`, if it holds one. */
  cause: z.string(),
  /** `node` means that the same job may pass elsewhere. `slurm` means that it may pass later. A cancelled job is nobody's fault. */
  fault: z.enum(['node', 'slurm', 'benchmark', 'none']),
  phase: z.string(),
  /** The one at fault, which need not be the one that exited. */
  process: z.string().optional(),
  role: z.string().optional(),
  /** Host names, with commas between them. */
  node: z.string().optional(),
  exitCode: z.int().optional(),
  /** Relative to the run folder. */
  log: z.string().optional(),
});

const holdSchema = z.object({
  endpoint: z.string(),
  until: z.number(),
  idleSeconds: z.number(),
  /** One of these three is there: when the servers were last used, the id of the run on them, or why the hold ran out. */
  idleSince: z.number().optional(),
  run: z.string().optional(),
  released: z.string().optional(),
});

/**
 * A run folder's `status.json`. The job replaces it atomically as it goes, so it can be read at any time. A job that
 * was killed outright stays `running`: only Slurm knows better. Fields may be added within a version.
 */
export const runStatusSchema = z.object({
  version: z.literal(version),
  jobId: z.string(),
  name: z.string(),
  state: z.enum(['running', 'passed', 'failed', 'cancelled', 'timeout']),
  /** Times are Unix seconds. */
  startedAt: z.number(),
  endedAt: z.number().optional(),
  nodes: z.array(z.string()),
  /** What Slurm granted: a partition for each part of the job, and its limit at the start, if it had one. */
  partitions: z.array(z.string()).optional(),
  timeLimitSeconds: z.number().optional(),
  /** By node, once they have been checked. */
  granted: z.record(z.string(), grantSchema).optional(),
  /** Of a model from the Hub, as the cache held it. */
  modelCommit: z.string().optional(),
  /** The submitter's variables: those that processes got, secrets aside, and the names of those that they did not. */
  variables: z.object({ passed: z.record(z.string(), z.string()), withheld: z.array(z.string()) }).optional(),
  /** In order. The one in progress has no `seconds`. */
  phases: z.array(z.object({ name: z.string(), startedAt: z.number(), seconds: z.number().optional() })),
  /** Every point and eval requested, in the order of the stages. */
  points: z.array(pointSchema),
  failure: failureSchema.optional(),
  /** Once a job of `prepare` has tried all its work, why each allocation that cannot run cannot. */
  unready: z.record(z.string(), z.string()).optional(),
  /** Once the job has begun to hold its servers. */
  hold: holdSchema.optional(),
  /** By role, once the job has ended. */
  memory: z.record(z.string(), memorySchema).optional(),
  /** By role, if the cluster names a folder for compile caches. A run on held servers has their job's. */
  compileCache: z.record(z.string(), compileCacheSchema).optional(),
  /** The SHA-256 of each file under `files/`. */
  files: z.record(z.string(), z.string()),
});

export type RunStatus = z.infer<typeof runStatusSchema>;
export type Hold = z.infer<typeof holdSchema>;
export type LoggedMemory = z.infer<typeof memorySchema>;
export type Proof = z.infer<typeof proofSchema>;
export type PointStatus = z.infer<typeof pointSchema>;

/** `file` names it in errors. */
export function parseRunStatus(text: string, file: string): RunStatus {
  return parse(runStatusSchema, parseVersioned(text, file, version), 'status', { file });
}
