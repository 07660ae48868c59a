/** What each builder call accepts, once its functions are evaluated. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { allocationSchema, labelsSchema } from '../schema/allocation.js';
import * as deployment from '../schema/deployment.js';
import { agenticSchema, customSchema, evalSchema, fixedSeqSchema } from '../schema/stage.js';
import { count, envName, flagName, json, jsonObject, line, mount, name, slurmOption, text } from '../schema/values.js';

/** A flag's value. Objects merge by key, and `undefined` removes what an earlier call set. */
export type FlagValue = string | number | boolean | null | undefined | readonly FlagValue[] | FlagObject;
export interface FlagObject {
  readonly [key: string]: FlagValue;
}
const flagValue: z.ZodType<FlagValue, FlagValue> = json.optional();
const flagChanges = z.record(flagName, flagValue);
const objectChanges = z.record(text, flagValue);
const word = z
  .union([text, z.number(), z.boolean()], { error: 'must be text, a number or a boolean' })
  .transform(String);
const envChanges = z.record(envName, word.optional());
const slurmValue = z.union([slurmOption.value, z.number(), z.literal(true)]);
const slurmChanges = z.record(
  slurmOption.key,
  slurmValue.transform((value) => (value === true ? '' : String(value))).optional(),
);

export const concurrencies = z
  .array(count.max(limits.concurrency, `must be at most ${limits.concurrency}`))
  .min(1, 'must list at least one concurrency')
  .max(limits.pointsPerBenchmark, `must list at most ${limits.pointsPerBenchmark} concurrencies`)
  .superRefine((values, context) => {
    const repeated = values.find((value, index) => values.indexOf(value) !== index);
    if (repeated !== undefined)
      context.addIssue({ code: 'custom', input: undefined, message: `lists ${repeated} twice; keep one` });
  });

export const repeats = count.max(limits.repeats, `must be at most ${limits.repeats}`);

export const profileOptions = z.strictObject({
  conc: concurrencies.element.optional(),
  steps: count.max(limits.steps, `must be at most ${limits.steps}`).default(5),
});

export const searchBounds = z
  .tuple([concurrencies.element, concurrencies.element], {
    error: 'must be a lower and an upper bound, such as [1, 512]',
  })
  .refine(([low, high]) => low <= high, 'must have the lower bound first');

export const roleOptions = deployment.roleSchema
  .pick({ gpus: true, nodes: true, hardware: true, image: true, extraArgs: true, kvEvents: true })
  .extend({ flags: flagChanges, env: envChanges })
  .partial();

const { frontendSchema, offloadSchema, serviceSchema } = deployment;
const frontendOptions = z
  .strictObject({
    ...frontendSchema.shape,
    /** The frontend's own flags, written without dashes. `undefined` removes one. */
    flags: flagChanges,
    /** The frontend's variables. `undefined` removes one. */
    env: envChanges,
    /** Where it runs: `head` is the first worker node, and `dedicated` adds a node to the job. Default: `head`. */
    node: deployment.nodeChoice,
  })
  .partial();
const serviceOptions = serviceSchema.omit({ name: true }).extend({
  /** The service's variables. */
  env: envChanges.optional(),
});
const setElsewhere = { kind: true, conc: true, part: true, repeat: true, search: true, profile: true } as const;
const fixedSeqOptions = fixedSeqSchema.omit({ ...setElsewhere, isl: true, osl: true }).partial();
const agenticOptions = agenticSchema.omit(setElsewhere).partial();
const { client, slurm, power } = allocationSchema.shape;

export const customOptions = customSchema
  .omit({ kind: true, conc: true })
  .extend({
    /**
     * Further fields of srt-slurm's `benchmark` block. `env`, `container_image` and `placement` become the client's
     * variables, image and node, unless `.client()` sets them. `isl` and `osl` tell the checks what the command
     * sends. Any other field reaches only the recipe, so no script is written.
     */
    fields: jsonObject,
  })
  .partial()
  .refine(({ type, command }) => type ?? command, 'needs a command or a type');

export const evalOptions = z
  .strictObject({
    /** Several run in turn on one server. */
    conc: z.preprocess((conc) => (typeof conc === 'number' ? [conc] : conc), concurrencies),
    /** Scores only this many samples (`EVAL_LIMIT`). Default: all of them. */
    limit: count,
    /**
     * The least passing score, from 0 to 1 (`EVAL_THRESHOLD`). With `ungated` any score passes, and is shown as
     * ungated. Default: the model's, else 0.9 for GSM8K, 0.3 for GPQA, 0.85 for other lm-eval tasks and 0 for tool-call
     * suites.
     */
    threshold: z.union([z.number().min(0).max(1), z.literal('ungated')]),
    /**
     * The tokens that a request and its answer may fill (`EVAL_MAX_MODEL_LEN`). An answer gets all but 4096 of them, up
     * to 16,384, or half of a shorter context (`EVAL_MAX_TOKENS`). Default: the larger of 9472 and ISL + OSL + 256,
     * within the model's `maxContext`. For other workloads than `.fixedSeq()` it is `maxContext`, or else 16,384.
     */
    context: evalSchema.shape.context,
    /**
     * The endpoint to use (`EVAL_BACKEND`). Base models, and tasks such as `mmlu` that score log-likelihoods, need
     * `openai`. Default: `openai-chat`.
     */
    backend: evalSchema.shape.backend,
    /**
     * Runs the eval in the throughput job once its points are done, on the servers as they are. Default: `false`, which
     * gives it a job of its own.
     */
    afterThroughput: z.boolean(),
  })
  .partial();

/** Everything that is set for the allocation as a whole. Each call sets a part, and later calls win. */
export const jobOptions = z
  .strictObject({
    image: line,
    engineOptions: objectChanges,
    speculation: deployment.speculationSchema.nullable(),
    transfer: deployment.transferName,
    offload: offloadSchema.omit({ dramGb: true }).nullable(),
    context: count,
    frontend: frontendOptions,
    services: z.record(name, serviceOptions.optional()),
    spread: z.boolean(),
    jobEnv: envChanges,
    secrets: z.record(envName, z.literal(true)),
    mounts: z.record(z.string(), mount),
    setupScript: line,
    fixedSeq: fixedSeqOptions,
    agentic: agenticOptions,
    client: client
      .extend({
        /**
         * The client's variables. They override the stage's own, except those that results are labelled or judged by,
         * such as `TP` and `ISL`. Another value for one of those is the error `client-override`.
         *
         * The same variables cannot be changed through `.jobEnv()`, `.secrets()` or `.srt()` either. Where the stage
         * sets one, its value wins over those of `.jobEnv()` and `.secrets()`.
         *
         * `DRAIN_SECONDS` is how long the workers may take to drain and flush their caches between points. The job
         * fails after that. Default: 300.
         */
        env: envChanges,
      })
      .partial(),
    slurm: slurm
      .omit({ removedDirectives: true })
      .extend({
        /**
         * Other options of `sbatch`, by their long names, over the cluster's. `true` is an option with no value, and
         * `undefined` removes the cluster's.
         */
        directives: slurmChanges,
        /** Other options of `srun`, written as `directives` are. */
        srunOptions: slurmChanges,
      })
      .partial(),
    power: power.unwrap().partial().nullable(),
    labels: labelsSchema.omit({ specDecoding: true }).partial(),
    srt: objectChanges,
    waivers: z.record(name, line),
  })
  .partial();

export type JobValues = z.output<typeof jobOptions>;
export type RoleValues = z.output<typeof roleOptions>;
export type EvalValues = z.output<typeof evalOptions>;
export type CustomValues = z.output<typeof customOptions>;

/** Lets a caller pass `as const` data wherever a list is wanted. */
type Given<T> = { readonly [K in keyof T]: T[K] extends (infer Item)[] | undefined ? readonly Item[] : T[K] };
type JobOption<K extends keyof JobValues> = Given<NonNullable<z.input<typeof jobOptions>[K]>>;

/** A variable's value. Numbers and booleans become text, and `undefined` removes the variable. */
export type EnvValue = string | number | boolean | undefined;
/** One role's placement and image. Each may be a function of the point. */
export type RoleOptions = Omit<Given<z.input<typeof roleOptions>>, 'flags' | 'env'>;
/** The router or frontend. Each option may be a function of the point. */
export type FrontendOptions = Omit<JobOption<'frontend'>, 'kind'>;
/** A process that runs beside the workers. */
export type ServiceOptions = Given<z.input<typeof serviceOptions>>;
/** How tokens are drafted. `method` and `steps` are required. */
export type SpeculationOptions = JobOption<'speculation'>;
/** Where the KV cache goes in host memory, and how much of that it may take. */
export type OffloadOptions = JobOption<'offload'>;
/** The load of `.fixedSeq()`. In brackets is each option's variable in the script. */
export type FixedSeqOptions = JobOption<'fixedSeq'>;
/** The replay of `.agentic()`. In brackets is each option's variable in the script. */
export type AgenticOptions = JobOption<'agentic'>;
/** Where the load generator and the evals run. */
export type ClientOptions = JobOption<'client'>;
/** What one benchmark's jobs ask of Slurm, and how long they wait. */
export type SlurmOptions = JobOption<'slurm'>;
/** How GPU power is sampled. */
export type PowerOptions = JobOption<'power'>;
/** How InferenceX files a benchmark's results. */
export type LabelOptions = JobOption<'labels'>;
/** A workload of your own. It needs a `command` or a `type`. */
export type CustomOptions = Given<z.input<typeof customOptions>>;
/**
 * How an eval runs and is judged. In brackets is each option's variable in the script.
 *
 * If the checkout in `paths.inferencex` has a file for the task, that file runs. Otherwise lm-eval's stock task runs.
 * The two word their prompts differently, so compare scores only when their `eval_task_source` is the same. InferenceX
 * itself pins an earlier lm-eval, 0.4.9.2.
 *
 * With a checkout, InferenceX's patch scores a model's `reasoning_content` when its answer is empty. vLLM 0.25 calls
 * that field `reasoning`, which the patch does not read.
 *
 * The results go to `logs/eval_results/`, with a subfolder for each suite if the job has several. They are InferenceX's
 * files: `meta_env.json`, `results*.json` and `sample*.jsonl`. `meta_env.json` also records `eval_threshold` (`null` if
 * ungated), `eval_limit` and `eval_task_source`.
 */
export type EvalOptions = Omit<z.input<typeof evalOptions>, 'conc'> & {
  /**
   * The concurrency, or a list of them (`EVAL_CONC`). Several run in turn on one server, even after one fails, and
   * their files end in `_conc<C>`. Default: the benchmark's highest.
   */
  readonly conc?: number | readonly number[];
};

type ByPercentile = { readonly [percentile: `p${number}`]: number };

/**
 * Limits that must all hold at once. Each latency takes percentiles from `p1` to `p100`.
 *
 * Percentiles are of the requests that succeeded. A probe also misses a limit if it loses more requests than that
 * percentile leaves out. For example, losing 2% misses every limit at `p99`.
 */
export interface SearchObjectives {
  /** The most milliseconds to the first token: `{ p99: 2000 }`. */
  readonly ttftMs?: ByPercentile;
  /**
   * The fewest tokens a second. `{ p90: 40 }` means that 90% of requests get 40 or more. A replay counts the wait for
   * the first token too, as InferenceX does at `p90`. Fixed sequences do not, so add `ttftMs` or `e2eMs` to notice
   * requests that wait in a queue.
   */
  readonly tokensPerUser?: ByPercentile;
  /** The most milliseconds to the last token: `{ p50: 20_000, p99: 60_000 }`. */
  readonly e2eMs?: ByPercentile;
  /**
   * The largest percentage of requests that may fail or end early: at most 5, or 10 for a replay. A probe that loses
   * more than that maximum fails the job. If every tier has this objective and the servers still answer, the search
   * goes on below that probe instead.
   */
  readonly failedPercent?: number;
}

/**
 * What a profile traces.
 *
 * On servers that the profile's job does not start:
 *
 * - With `run --on`, the traces move to the run's folder. A held vLLM keeps the `steps` that it was started with. A
 *   profiler may leave the servers slower, so profile after the runs that matter.
 * - With `run --url`, SGLang writes under `/tmp`. If that is on this machine, the traces move to the run's folder.
 * - With `run --url`, start vLLM with `--profiler-config`, giving `profiler`, `torch_profiler_dir` and
 *   `max_iterations`. The traces stay in that folder.
 *
 * A trace that stays with the server cannot be checked. The run passes, and `collect` says so.
 */
export interface ProfileOptions {
  /**
   * The load under which to trace. If the benchmark has several jobs, it must be one of their points. Default: the
   * benchmark's highest, which for a search is its upper bound.
   */
  readonly conc?: number;
  /** How many steps each worker traces, up to 1000. A step is one forward pass over a batch. Default: 5. */
  readonly steps?: number;
}

/**
 * Where a search looks, and what it must meet. Both are required.
 *
 * A search picks its probes in three steps:
 *
 * 1. It climbs from the lower bound, in steps of up to 8 times. The steps shorten as throughput flattens or a limit
 *    comes near.
 * 2. Once a probe misses, it closes in until the limit is known to 10%. If only TTFT missed, at a low concurrency, it
 *    first tries one probe higher up.
 * 3. It looks for a peak of throughput below that limit. Twice the concurrency must give 3% more throughput, or the
 *    lower one wins.
 *
 * It can miss the best load where TTFT is well over its limit and falls again higher up. On a noisy plateau the
 * concurrency found varies between searches, though its throughput hardly does.
 *
 * `submit --resume` goes on from the earlier probes, even if you have changed the bounds or the objectives. With
 * new objectives it always submits a job, even if the earlier probes already answer them. A probe is run again if they
 * need a percentile that its client did not report.
 */
export interface SearchOptions {
  /** The lowest and the highest concurrency to try. */
  readonly conc: readonly [from: number, to: number];
  /**
   * The objectives, or a list of up to 20 sets of them. Each set is a tier with an answer of its own, and the tiers
   * share their probes.
   */
  readonly meet: SearchObjectives | readonly SearchObjectives[];
}
