/** What each builder call accepts, once its functions are evaluated. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { allocationSchema, labelsSchema } from '../schema/allocation.js';
import * as deployment from '../schema/deployment.js';
import { agenticSchema, customSchema, evalSchema, fixedSeqSchema } from '../schema/stage.js';
import { count, envName, flagName, json, jsonObject, line, mount, name, slurmOption, text } from '../schema/values.js';

/** In any map of changes, `undefined` removes what an earlier call set. */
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
  .strictObject({ ...frontendSchema.shape, flags: flagChanges, env: envChanges, node: deployment.nodeChoice })
  .partial();
const serviceOptions = serviceSchema.omit({ name: true }).extend({ env: envChanges.optional() });
const setElsewhere = { kind: true, conc: true, part: true, repeat: true, search: true, profile: true } as const;
const fixedSeqOptions = fixedSeqSchema.omit({ ...setElsewhere, isl: true, osl: true }).partial();
const agenticOptions = agenticSchema.omit(setElsewhere).partial();
const { client, slurm, power } = allocationSchema.shape;

export const customOptions = customSchema
  .omit({ kind: true, conc: true })
  .extend({ fields: jsonObject })
  .partial()
  .refine(({ type, command }) => type ?? command, 'needs a command or a type');

export const evalOptions = z
  .strictObject({
    /** Default: the benchmark's highest. Several run in turn on one server. */
    conc: z.preprocess((conc) => (typeof conc === 'number' ? [conc] : conc), concurrencies),
    /** Score only this many samples. Default: all. */
    limit: count,
    /** The least passing score. Default: the model's, else the suite's. */
    threshold: z.union([z.number().min(0).max(1), z.literal('ungated')]),
    /** Default: 9472 tokens, or ISL + OSL + 256 if that is more. */
    context: evalSchema.shape.context,
    /** Default: the chat endpoint. Tasks that score log-likelihoods need `openai`. */
    backend: evalSchema.shape.backend,
    /** Run on the throughput job's servers once its points are done, instead of in a job of its own. */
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
    client: client.extend({ env: envChanges }).partial(),
    slurm: slurm
      .omit({ removedDirectives: true })
      .extend({ directives: slurmChanges, srunOptions: slurmChanges })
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

export type EnvValue = string | number | boolean | undefined;
export type RoleOptions = Omit<Given<z.input<typeof roleOptions>>, 'flags' | 'env'>;
export type FrontendOptions = Omit<JobOption<'frontend'>, 'kind'>;
export type ServiceOptions = Given<z.input<typeof serviceOptions>>;
export type SpeculationOptions = JobOption<'speculation'>;
export type OffloadOptions = JobOption<'offload'>;
export type FixedSeqOptions = JobOption<'fixedSeq'>;
export type AgenticOptions = JobOption<'agentic'>;
export type ClientOptions = JobOption<'client'>;
export type SlurmOptions = JobOption<'slurm'>;
export type PowerOptions = JobOption<'power'>;
export type LabelOptions = JobOption<'labels'>;
export type CustomOptions = Given<z.input<typeof customOptions>>;
export type EvalOptions = Omit<z.input<typeof evalOptions>, 'conc'> & { readonly conc?: number | readonly number[] };

type ByPercentile = { readonly [percentile: `p${number}`]: number };

/** All must hold at once. A request that failed counts as slower than any limit. */
export interface SearchObjectives {
  /** The most milliseconds to the first token: `{ p99: 2000 }`. */
  readonly ttftMs?: ByPercentile;
  /** The fewest tokens a second. `{ p90: 40 }` means that 90% of requests get 40 or more. A replay counts the wait for the first token too. */
  readonly tokensPerUser?: ByPercentile;
  /** The most milliseconds to the last token. */
  readonly e2eMs?: ByPercentile;
  /** The largest share of requests that may fail or end early. With it, a probe that overloads the servers is only a miss. */
  readonly failedPercent?: number;
}

export interface ProfileOptions {
  /** Default: the benchmark's highest concurrency. */
  readonly conc?: number;
  /** How many of the engine's steps to trace. Default: 5. */
  readonly steps?: number;
}

export interface SearchOptions {
  /** The lowest and the highest concurrency to try. */
  readonly conc: readonly [from: number, to: number];
  /** The objectives, or a list of them for several tiers. */
  readonly meet: SearchObjectives | readonly SearchObjectives[];
}
