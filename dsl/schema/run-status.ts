import { z } from 'zod';
import { parseVersioned } from '../stored-plan.js';
import { parse } from './parse.js';

export const statusFile = 'status.json';
const version = 1;

const proofSchema = z.object({
  /** Only `disproven` fails the point. */
  verdict: z.enum(['proven', 'not proven', 'disproven']),
  /** The reason, unless it is `proven`. */
  why: z.string().optional(),
  /** The requests that each worker finished, warm-up included. Names start with the role, as in `decode_w0`. */
  requests: z.record(z.string(), z.number()),
});

const pointSchema = z.object({
  /** The kind of stage that asked for the point, such as `fixedSeq` or `eval`. */
  stage: z.string(),
  /** The suite, if it is an eval. */
  suite: z.string().optional(),
  /** The folder under `logs/` of a later workload or round. */
  part: z.string().optional(),
  /** The concurrency. */
  conc: z.int(),
  /** A point that is still `pending` when the job ends becomes `missing`. */
  status: z.enum(['pending', 'passed', 'failed', 'missing']),
  /** Why it failed. */
  cause: z.string().optional(),
  /** Its result, relative to `logs/`. */
  file: z.string().optional(),
  /** The hash of that file, or of a replay's request records, without carriage returns. The first release wrote none. */
  sha256: z.string().optional(),
  /** What the workers' own counters showed of the point. */
  proof: proofSchema.optional(),
  /** The time from the drain before it to its verdict, warm-up included. The first release wrote none. */
  seconds: z.number().optional(),
  /** A first measurement that was thrown away, because the workers compiled during it. */
  remeasured: z
    .object({
      /** How long that measurement took. */
      seconds: z.number(),
      /** How many files the workers compiled. */
      files: z.int(),
    })
    .optional(),
});

const compileCacheSchema = z.object({
  /** Whether the role began with files that an earlier job had compiled for the same image and GPU. */
  warm: z.boolean(),
  /** The name of the cache's folder under the cluster's `paths.compileCache`. */
  key: z.string().optional(),
  /** How many files a node began with. */
  restored: z.int().optional(),
  /** How many files a node added. In a job that fails, the count ends where its servers became ready. */
  compiled: z.int().optional(),
});

const memorySchema = z.object({
  /** The size of one rank's weights. */
  weightsGib: z.number().optional(),
  /** The size of one rank's KV pool. */
  poolGib: z.number().optional(),
  /** The tokens that the pool holds. */
  poolTokens: z.number().optional(),
});

const grantSchema = z.object({
  /** Left out where Slurm does not hand out GPUs. */
  gpus: z.int().optional(),
  /** The CPUs that a task may use. */
  cpus: z.int(),
  /** Left out where Slurm does not hand out memory. */
  memoryMib: z.int().optional(),
  /** The hard limit on open files, if there is one. */
  openFiles: z.int().optional(),
  /** The hard limit on locked memory, if there is one. */
  lockedMemoryKib: z.int().optional(),
});

const failureSchema = z.object({
  /** What happened, and then the first error in `log`, if it holds one. */
  cause: z.string(),
  /** `node` means that the same job may pass elsewhere, and `slurm` that it may pass later. A cancelled job has `none`. */
  fault: z.enum(['node', 'slurm', 'benchmark', 'none']),
  /** The phase in which it failed. */
  phase: z.string(),
  /**
   * The process at fault. After an exit it is the one that exited, unless the log of another shows the real error.
   * After a wait it is one that was not ready: one whose log holds an error, or else the one that was silent longest.
   */
  process: z.string().optional(),
  /** That process's role. */
  role: z.string().optional(),
  /** Host names, with commas between them. */
  node: z.string().optional(),
  /** That process's exit code. An engine that kills itself after an error has 137, so that need not mean a lack of memory. */
  exitCode: z.int().optional(),
  /** The log to read, relative to the run folder. */
  log: z.string().optional(),
});

const holdSchema = z.object({
  /** The URL of the servers. */
  endpoint: z.string(),
  /** When the hold ends at the latest. */
  until: z.number(),
  /** How long the servers may lie idle. */
  idleSeconds: z.number(),
  /** When the servers were last used. A hold has just one of `idleSince`, `run` and `released`. */
  idleSince: z.number().optional(),
  /** The id of the run in progress. */
  run: z.string().optional(),
  /** Why the hold ended. */
  released: z.string().optional(),
});

const phaseSchema = z.object({
  /** Such as `nodes` or `workers`. */
  name: z.string(),
  /** When it began. */
  startedAt: z.number(),
  /** How long it took. The phase in progress has none. */
  seconds: z.number().optional(),
});

const variablesSchema = z.object({
  /** The values of those that the processes got, without secrets or a URL's password. */
  passed: z.record(z.string(), z.string()),
  /** The names of the others. */
  withheld: z.array(z.string()),
});

/** A run folder's `status.json`. The comments on its fields are published in docs/reference/formats.md. */
export const runStatusSchema = z.object({
  /** The version of the format, which is also that of the run folder. */
  version: z.literal(version),
  /** Slurm's id for the job. A run on held servers has an id of its own. */
  jobId: z.string(),
  /** The allocation's name. */
  name: z.string(),
  /** A job that was killed outright stays `running`, so `benchsmith status` asks Slurm too. */
  state: z.enum(['running', 'passed', 'failed', 'cancelled', 'timeout']),
  /** When the job started. */
  startedAt: z.number(),
  /** When it ended. */
  endedAt: z.number().optional(),
  /** The host names of its nodes. */
  nodes: z.array(z.string()),
  /** The partition that Slurm gave each part of the job. */
  partitions: z.array(z.string()).optional(),
  /** The time limit as the job started, if it had one. */
  timeLimitSeconds: z.number().optional(),
  /** What the job may use on each node, once the nodes have been checked. */
  granted: z.record(z.string(), grantSchema).optional(),
  /** The commit of a model from the Hub, as the cache held it. */
  modelCommit: z.string().optional(),
  /** The variables of the shell that submitted the job. */
  variables: variablesSchema.optional(),
  /** The phases so far, in order. */
  phases: z.array(phaseSchema),
  /** Every point and eval requested, in the order of the stages. */
  points: z.array(pointSchema),
  /** Why the job did not pass. */
  failure: failureSchema.optional(),
  /** For a job of `prepare` that has tried all its work: the allocations that cannot run, each with the reason. */
  unready: z.record(z.string(), z.string()).optional(),
  /** Present once the job has begun to hold its servers. */
  hold: holdSchema.optional(),
  /** What each role's first worker logged of its memory. It is written as the job ends. */
  memory: z.record(z.string(), memorySchema).optional(),
  /** Each role's compile cache, if the cluster names a folder for them. A run on held servers has their job's. */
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
