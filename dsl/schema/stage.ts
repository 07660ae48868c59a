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
  /**
   * Input and output lengths are drawn between this share of the length and all of it (`RANDOM_RANGE_RATIO`). Default:
   * 0.8.
   */
  rangeRatio: z.number().gt(0).max(1),
  /** A point sends this many requests for each unit of concurrency (`PROMPTS_PER_CONC`). Default: 10. */
  promptsPerConc: count,
  /** The fewest requests that a point sends (`MIN_PROMPTS`). Default: 1. */
  minPrompts: count,
  /** Unmeasured repeats of the first prompt, for each unit of concurrency (`WARMUPS_PER_CONC`). Default: 2. */
  warmupsPerConc: z.int().nonnegative(),
  /** Poisson arrivals per second, still capped by the concurrency (`REQUEST_RATE`). Default: `inf`. */
  requestRate: z.union([z.literal('inf'), z.number().positive()]),
  /**
   * The client wraps each prompt in the chat template, within ISL (`USE_CHAT_TEMPLATE`). With `openai-chat` the server
   * does that, so `true` is refused. Default: `true` with the `openai` backend.
   */
  chatTemplate: z.boolean(),
  /** Lets the client's tokenizer run the model's own code (`TRUST_REMOTE_CODE`). Default: `true`. */
  trustRemoteCode: z.boolean(),
  /** The latencies that get percentiles (`PERCENTILE_METRICS`). Default: all four. */
  percentileMetrics: z.array(z.enum(['ttft', 'tpot', 'itl', 'e2el'])).min(1),
  /** The percentiles to report (`METRIC_PERCENTILES`). Default: 90, 99 and 99.9. */
  percentiles: z.array(z.number().gt(0).max(100)).min(1),
  /** The seed of the prompts and their lengths (`RANDOM_SEED`). Default: 0. */
  seed: z.int().nonnegative(),
  /**
   * The endpoint (`CLIENT_BACKEND`): `openai` is `/v1/completions`, and `openai-chat` is `/v1/chat/completions`.
   * Default: `openai`, or `openai-chat` on llama.cpp.
   */
  backend: z.enum(['openai', 'openai-chat']),
  /**
   * The load generator (`LOAD_GENERATOR`). Default: `inferencex` if the cluster has `paths.inferencex`, else `aiperf`.
   *
   * - `inferencex` runs the checkout's `benchmark_serving.py` unmodified. Use it for figures to set beside
   *   InferenceX's.
   * - `aiperf` needs no checkout. It sends the same lengths from the same seed, and benchsmith computes InferenceX's
   *   metrics from its records, which stay in `logs/aiperf/`.
   *
   * Do not compare TTFT between the two. AIPerf measures it higher, and ignores streamed chunks that have no text.
   */
  client: loadGenerator,
  ...passSchema.shape,
});

export const agenticSchema = z.strictObject({
  kind: z.literal('agentic'),
  /** Always one: each concurrency gets fresh servers. */
  conc: z.array(count).length(1),
  /**
   * How long each concurrency is replayed (`DURATION`). InferenceX takes nothing under 900 as a submission. Default:
   * 3600, or 1200 with `fast`.
   */
  durationSeconds: count,
  /**
   * Unmeasured requests for each unit of concurrency (`AIPERF_WARMUP_REQUESTS_PER_LANE`). Default: 10, or 1 with
   * `fast`.
   */
  warmupsPerLane: z.int().nonnegative(),
  /** The shortened mode, whose results are only for iterating (`AIPERF_EXPERIMENTAL_FAST`). Default: `false`. */
  fast: z.boolean(),
  /** What to replay: `{ corpus }` or `{ file }`. Default: InferenceX's corpus for the model. */
  traces: z.union([
    z.strictObject({
      /**
       * The name of an InferenceX corpus (`WEKA_LOADER_OVERRIDE`).
       *
       * This is an official run. The checkout's own AgentX client installs the AIPerf build that it pins, and downloads
       * the corpus. Set InferenceX's other `AIPERF_*` variables with `.client({ env })`.
       */
      corpus: name,
    }),
    z.strictObject({
      /**
       * A trace file of your own, in a format that AIPerf reads (`TRACE_FILE`).
       *
       * The released AIPerf replays it. Conversations repeat until the time is up, each time with a new prefix, so that
       * a repeat is not a cache hit.
       *
       * In the simplest format each line is one turn, with its new input tokens and the milliseconds to wait before it:
       * `{"session_id": "fix-test", "input_length": 400, "output_length": 90, "delay": 2000}`. With this format, the
       * job also checks the server's count of prompt tokens against the trace.
       */
      file: clusterPath,
    }),
  ]),
  /**
   * Chooses the simulated acceptance length (`THINKING_MODE`). When it is off, requests also tell the chat template so.
   * Default: `true`.
   */
  thinking: z.boolean(),
  /**
   * Sends each conversation's id, and has Dynamo, sglang-router or vllm-router keep it on one worker
   * (`AIPERF_HTTP_X_*_FROM_CORRELATION_ID`). Default: `true`.
   */
  sessionAffinity: z.boolean(),
  /** The program that replays. Default: `aiperf` for a trace file, else `inferencex`. */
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
  /** One of srt-slurm's benchmark types. Any but `custom` gets a recipe and no script. Default: `custom`. */
  type: name,
  /** The shell command, which runs under `bash -lc` where the client runs. */
  command: text.optional(),
  conc: z.array(count),
  /** Further fields of srt-slurm's `benchmark` block. */
  fields: jsonObject,
  /** The InferenceX scenario that `command` runs, such as `agentic-coding`, for labels and checks. Default: none. */
  scenario: line.optional(),
});

export const stageSchema = z.discriminatedUnion('kind', [fixedSeqSchema, agenticSchema, evalSchema, customSchema]);

export type FixedSeqStage = z.infer<typeof fixedSeqSchema>;
export type AgenticStage = z.infer<typeof agenticSchema>;
export type LoadStage = FixedSeqStage | AgenticStage;
export type EvalStage = z.infer<typeof evalSchema>;
/** One thing that a job does once its servers are ready. Its `kind` says which. */
export type Stage = z.infer<typeof stageSchema>;

export const isLoad = (stage: Stage): stage is LoadStage => stage.kind === 'fixedSeq' || stage.kind === 'agentic';
export const isProfile = (stage: Stage): boolean => isLoad(stage) && stage.profile !== undefined;
export const isMeasured = (stage: Stage): stage is LoadStage => isLoad(stage) && !stage.profile;
export const partOf = (stage: Stage): string | undefined => (isLoad(stage) ? stage.part : undefined);
export const searchOf = (stage: Stage): SearchPlan | undefined => (isLoad(stage) ? stage.search : undefined);

/** Of a stage, or of the step that results know it as. One that is not repeated is a first round. */
export const roundOf = (stage: { kind: Stage['kind']; repeat?: LoadStage['repeat'] }): number =>
  stage.repeat?.round ?? 1;

/** Whether it only measures again what an earlier stage does. */
export const isLaterRound = (stage: Stage): boolean => roundOf(stage) > 1;
