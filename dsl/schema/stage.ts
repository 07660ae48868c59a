import { z } from 'zod';
import { clusterPath } from './cluster.js';
import { type SearchPlan, searchSchema } from './search.js';
import { count, jsonObject, line, name, text } from './values.js';

/** `inferencex` runs the code in the cluster's InferenceX checkout; `aiperf` runs the released AIPerf. */
const loadGenerator = z.enum(['inferencex', 'aiperf']);

/** How a workload is put to the servers. None of these changes what one point measures. */
export const passSchema = z
  .strictObject({
    /** The folder under `logs/` for its results, where an earlier stage of the job has `logs/` itself. */
    part: name,
    /** Each round of `.repeat()` is a stage. */
    repeat: z.strictObject({ round: count, of: count }),
    search: searchSchema,
    /** Its load runs under the engine's profiler, so it is no measurement. */
    profile: z.strictObject({ steps: count }),
  })
  .partial();

export const fixedSeqSchema = z.strictObject({
  kind: z.literal('fixedSeq'),
  isl: count,
  osl: count,
  conc: z.array(count).min(1),
  /** Lengths are drawn from [ratio x length, length]. Default: 0.8. */
  rangeRatio: z.number().gt(0).max(1),
  /** A point sends max(promptsPerConc x concurrency, minPrompts) requests. Default: 10. */
  promptsPerConc: count,
  /** Default: 1. */
  minPrompts: count,
  /** Unmeasured repeats of the first prompt, per unit of concurrency. Default: 2. */
  warmupsPerConc: z.int().nonnegative(),
  /** Poisson arrivals per second, still capped by the concurrency. Default: `inf`. */
  requestRate: z.union([z.literal('inf'), z.number().positive()]),
  /** The client wraps each prompt, within ISL. Default: on, unless the chat endpoint does so. */
  chatTemplate: z.boolean(),
  /** For the tokenizer. Default: on. */
  trustRemoteCode: z.boolean(),
  /** Default: all four. */
  percentileMetrics: z.array(z.enum(['ttft', 'tpot', 'itl', 'e2el'])).min(1),
  /** Default: 90, 99 and 99.9. */
  percentiles: z.array(z.number().gt(0).max(100)).min(1),
  /** Of the prompts and their lengths. Default: 0. */
  seed: z.int().nonnegative(),
  /** The completions or the chat endpoint. Default: completions, or chat on llama.cpp. */
  backend: z.enum(['openai', 'openai-chat']),
  /** Default: `inferencex` if the cluster names a checkout, else `aiperf`. */
  client: loadGenerator,
  ...passSchema.shape,
});

export const agenticSchema = z.strictObject({
  kind: z.literal('agentic'),
  /** Always one: each concurrency gets fresh servers. */
  conc: z.array(count).length(1),
  /** Default: 3600, or 1200 with `fast`. */
  durationSeconds: count,
  /** Default: 10, or 1 with `fast`. */
  warmupsPerLane: z.int().nonnegative(),
  /** The shortened mode, whose results are for iteration only. */
  fast: z.boolean(),
  /** An InferenceX corpus, or a trace file of your own. Default: the model's corpus. */
  traces: z.union([z.strictObject({ corpus: name }), z.strictObject({ file: clusterPath })]),
  /** Default: on. */
  thinking: z.boolean(),
  /** Send all turns of a conversation to one worker. Default: on. */
  sessionAffinity: z.boolean(),
  /** Default: `aiperf` for a trace file, else `inferencex`. */
  client: loadGenerator,
  ...passSchema.shape,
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
export type LoadStage = FixedSeqStage | AgenticStage;
export type EvalStage = z.infer<typeof evalSchema>;
export type Stage = z.infer<typeof stageSchema>;

export const isLoad = (stage: Stage): stage is LoadStage => stage.kind === 'fixedSeq' || stage.kind === 'agentic';
export const isProfile = (stage: Stage): boolean => isLoad(stage) && stage.profile !== undefined;
export const isMeasured = (stage: Stage): stage is LoadStage => isLoad(stage) && !stage.profile;
export const partOf = (stage: Stage): string | undefined => (isLoad(stage) ? stage.part : undefined);
export const searchOf = (stage: Stage): SearchPlan | undefined => (isLoad(stage) ? stage.search : undefined);

/** Whether it only measures again what an earlier stage does. */
export const isLaterRound = (stage: Stage): boolean => isLoad(stage) && (stage.repeat?.round ?? 1) > 1;
