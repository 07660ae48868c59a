import { z } from 'zod';
import { clusterPath } from './cluster.js';
import { count, jsonObject, line, name, text } from './values.js';

/** `inferencex` runs the code in the cluster's InferenceX checkout; `aiperf` runs the released AIPerf. */
const loadGenerator = z.enum(['inferencex', 'aiperf']);

export const fixedSeqSchema = z.strictObject({
  kind: z.literal('fixedSeq'),
  isl: count,
  osl: count,
  conc: z.array(count).min(1),
  /** Lengths are drawn from [ratio x length, length]. */
  rangeRatio: z.number().gt(0).max(1),
  /** A point sends max(promptsPerConc x concurrency, minPrompts) requests. */
  promptsPerConc: count,
  minPrompts: count,
  warmupsPerConc: z.int().nonnegative(),
  requestRate: z.union([z.literal('inf'), z.number().positive()]),
  chatTemplate: z.boolean(),
  trustRemoteCode: z.boolean(),
  percentileMetrics: z.array(z.enum(['ttft', 'tpot', 'itl', 'e2el'])).min(1),
  percentiles: z.array(z.number().gt(0).max(100)).min(1),
  seed: z.int().nonnegative(),
  backend: z.enum(['openai', 'openai-chat']),
  client: loadGenerator,
});

export const agenticSchema = z.strictObject({
  kind: z.literal('agentic'),
  /** Always one: each concurrency gets fresh servers. */
  conc: z.array(count).length(1),
  durationSeconds: count,
  warmupsPerLane: z.int().nonnegative(),
  /** The shortened mode, whose results are for iteration only. */
  fast: z.boolean(),
  traces: z.union([z.strictObject({ corpus: name }), z.strictObject({ file: clusterPath })]),
  thinking: z.boolean(),
  /** Send all turns of a conversation to one worker. */
  sessionAffinity: z.boolean(),
  client: loadGenerator,
});

export const evalSchema = z.strictObject({
  kind: z.literal('eval'),
  framework: z.enum(['lm-eval', 'kimi-vendor', 'minimax-vendor', 'bfcl']),
  /** An lm-eval task, or one of the framework's suites. */
  suite: name,
  conc: z.array(count).min(1),
  /** Default: the chat endpoint. Tasks that score log-likelihoods need `openai`. */
  backend: z.enum(['openai', 'openai-chat']).optional(),
  /** Score only this many samples. */
  limit: count.optional(),
  /** The least passing score. `null` means ungated. */
  threshold: z.number().min(0).max(1).nullable(),
  /** The tokens that a request and its answer may fill. */
  context: count,
  /** Of the benchmark that it vouches for; 0 for trace replay. */
  isl: z.int().nonnegative(),
  osl: z.int().nonnegative(),
});

/** A workload that benchsmith does not model: a shell command, or another of srt-slurm's benchmark types. */
export const customSchema = z.strictObject({
  kind: z.literal('custom'),
  type: name,
  command: text.optional(),
  conc: z.array(count),
  /** Further fields of srt-slurm's `benchmark` block. */
  fields: jsonObject,
  /** What `command` is known to run, for labels and checks. */
  scenario: line.optional(),
});

export const stageSchema = z.discriminatedUnion('kind', [fixedSeqSchema, agenticSchema, evalSchema, customSchema]);

export type FixedSeqStage = z.infer<typeof fixedSeqSchema>;
export type AgenticStage = z.infer<typeof agenticSchema>;
export type EvalStage = z.infer<typeof evalSchema>;
export type CustomStage = z.infer<typeof customSchema>;
export type Stage = z.infer<typeof stageSchema>;
