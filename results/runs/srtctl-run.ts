import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { isPassVariable } from '../../dsl/clients/passes.js';
import { merge } from '../../dsl/data.js';
import { digestOf, flatten } from '../../dsl/identity.js';
import type { Env } from '../../dsl/schema/values.js';
import { enrootReference, imageField } from '../../dsl/srt/values.js';
import { isOn, parseLabels } from '../labels.js';
import { readJson } from '../read.js';
import { builtInThresholds } from '../scores/thresholds.js';
import { type ClientCall, clientCalls } from './client-calls.js';
import { linesOf, logsOf, readOutcomes } from './logs.js';
import { axesOf, engineOf, inferLabels, readRecipe, type Recipe } from './recipe.js';
import { describeAgentic, describeFixedSeq, type LoadStep, type Run, type Settings, shown, type Step } from './run.js';

/** Variables that follow from which points a job was asked for, or that only later releases write. */
const incidental =
  /^(CONC_LIST|EVAL_(CONC|THRESHOLD|RESULT_DIR)|EXP_NAME|WORKER_PROBES|PROOF_\w+|STALL_SECONDS|STAGE_IDS|BENCHMARK_AXES|RECIPE_FINGERPRINT|(\w+_)?DP_SIZE)$/;
/** A job's stages share one set of variables, and these belong to those that measure load. */
const ofLoad =
  /^(RANDOM_|PROMPTS_|MIN_PROMPTS|WARMUPS_|REQUEST_RATE|CLIENT_BACKEND|(USE_)?CHAT_|TOKENIZER|TRUST_REMOTE|(METRIC_)?PERCENTILE|LOAD_GENERATOR|AIPERF_|AGENTIC_|DURATION|THINKING_MODE|TRACE_FILE|WEKA_)/;

/** Each submission mounts the library and its inputs from a snapshot of its own, so only their names count. */
function mountsOf(listed: unknown, kind: Step['kind']): string[] {
  return (Array.isArray(listed) ? listed.map(String) : [])
    .filter((mount) => kind !== 'eval' || !mount.endsWith('/traces.jsonl'))
    .map((mount) => mount.replace(/^[^:]*\/(?=[^:/]*:\/benchsmith)/, ''));
}

function settingsOf(recipe: Recipe, { kind, env, id }: ClientCall): Settings {
  const { name, slurm, sbatch_directives, telemetry, health_check, extra_mount, benchmark, ...serving } = recipe;
  const { command, concurrencies, ...client } = benchmark;
  const own = Object.entries(env).filter(
    ([key]) => !incidental.test(key) && !isPassVariable(key) && !(kind === 'eval' ? ofLoad : /EVAL_/).test(key),
  );
  // Where models are cached, whether a container can be written and how its registry is spelt change no measurement.
  const mounts = mountsOf(extra_mount, kind).filter((mount) => !/:\/hf_hub_cache(\/hub)?$/.test(mount));
  const measured = merge(serving, { srun_options: { 'container-writable': undefined } });
  const all = flatten({ ...measured, extra_mount: mounts, benchmark: { ...client, env: Object.fromEntries(own) } });
  const settings = new Map(
    [...all]
      .filter(([path]) => !/\.(HF_HOME|HF_HUB_CACHE|HUGGINGFACE_HUB_CACHE)$/.test(path))
      .map(([path, value]) => [path, imageField.test(path) ? enrootReference(String(value)) : value]),
  );
  const inferredId = digestOf(settings);
  return { id: id ?? inferredId, inferredId, values: shown(settings) };
}

function passOf({
  RESULT_PART: part,
  REPEAT_ROUND,
  SEARCH_FROM,
  SEARCH_MEET,
}: Env): Pick<LoadStep, 'part' | 'repeat' | 'search'> {
  const [round, of] = REPEAT_ROUND?.split('/').map(Number) ?? [];
  const meet = SEARCH_MEET && z.array(z.record(z.string(), z.number())).parse(JSON.parse(SEARCH_MEET));
  return {
    part,
    repeat: round && of ? { round, of } : undefined,
    search: meet ? { from: Number(SEARCH_FROM), meet } : undefined,
  };
}

function stepOf(recipe: Recipe, call: ClientCall, inferred: Env): Step {
  const { kind } = call;
  const env: Env = { ...inferred, ...call.env };
  const list = (kind === 'eval' ? env.EVAL_CONC : env.CONC_LIST)?.match(/\d+/g) ?? [];
  const common = { conc: list.map(Number), labels: parseLabels(env), settings: settingsOf(recipe, call) };
  const client = env.LOAD_GENERATOR ?? 'inferencex';
  if (kind === 'eval') {
    const given = env.EVAL_THRESHOLD === 'ungated' ? null : Number(env.EVAL_THRESHOLD);
    const thresholdOf = Number.isNaN(given) ? builtInThresholds(env.MODEL_PREFIX ?? '') : () => given;
    const dataset = env.EVAL_DATASET === 'hub' ? undefined : env.EVAL_DATASET;
    return { ...common, kind, suite: env.EVAL_SUITE ?? '', dataset, thresholdOf };
  }
  if (kind === 'agentic') {
    const file = mountsOf(recipe.extra_mount, kind)
      .find((mount) => mount.endsWith(`:${env.TRACE_FILE}`))
      ?.split(':')[0];
    const traces = file ?? env.WEKA_LOADER_OVERRIDE ?? env.TRACE_FILE ?? 'traces';
    const workload = describeAgentic(traces, isOn(env.AIPERF_EXPERIMENTAL_FAST));
    return { ...common, ...passOf(env), kind, workload, method: [client, env.DURATION].join() };
  }
  const workload = describeFixedSeq(env.ISL, env.OSL, env.RANDOM_RANGE_RATIO, env.REQUEST_RATE);
  const method = [client, env.CLIENT_BACKEND ?? 'openai', env.USE_CHAT_TEMPLATE].join();
  const lengths = { isl: Number(env.ISL), osl: Number(env.OSL), rangeRatio: Number(env.RANDOM_RANGE_RATIO) };
  return { ...common, ...passOf(env), kind, workload, method, lengths: call.isGenerated ? lengths : undefined };
}

/** srtctl keeps no status file. Its log ends with a verdict, and the first error in it is the likeliest cause. */
function failureIn(log: string): string | undefined {
  const lines = linesOf(log);
  if (!lines.some((line) => /Sweep failed \(exit code|\*\*\* JOB .* CANCELLED/.test(line))) return undefined;
  const error = lines.map((line) => /(?:\[ERROR\] |\*\*\* (?=JOB))(.+?)[.* ]*$/.exec(line)?.[1]).find(Boolean);
  return `srtctl failed${error ? `: ${error}` : ''} (see logs/${basename(log)}).`;
}

/** srtctl notes the time without its zone, which may be this far ahead. */
const zoneSlack = 15 * 3600;

function timesOf(folder: string, submissionFile: string): Pick<Run, 'startedAt' | 'span'> {
  const schema = z.object({ generated_at: z.string().catch('') });
  const stamp = existsSync(submissionFile) && readJson(submissionFile, schema, "srtctl's job record").generated_at;
  const startedAt = stamp && Date.parse(`${stamp}Z`) / 1000;
  // A file's own time may be that of a copy, so it bounds nothing.
  if (!startedAt) return { startedAt: statSync(join(folder, 'config.yaml')).mtimeMs / 1000 };
  return { startedAt, span: [startedAt - zoneSlack, Infinity] };
}

export function isSrtctlRun(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return has('config.yaml') && (has('logs') || has('sbatch_script.sh'));
}

/** Reads `<output folder>/<job id>/`. A generated recipe carries its labels; for any other they are inferred. */
export function readSrtctlRun(folder: string): Run {
  const [recipe, logs] = [readRecipe(folder), logsOf(folder)];
  // The folder may have been renamed since, but srtctl's record in it is still named after the job.
  const jobId =
    readdirSync(folder).flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? [])[0] ?? basename(resolve(folder));
  const submissionFile = join(folder, `${jobId}.json`);
  const calls = clientCalls(recipe, logs);
  const inferred = calls.every(({ env }) => env.RUNNER_TYPE) ? {} : inferLabels(recipe, submissionFile);
  return {
    folder,
    jobId,
    allocation: recipe.name,
    benchmark: recipe.benchmark.env.BENCHMARK_NAME ?? recipe.name,
    axes: axesOf(recipe),
    engine: engineOf(recipe),
    hasGpus: true,
    ...timesOf(folder, submissionFile),
    steps: calls.flatMap((call) => (call.env.PROFILE_PLAN ? [] : stepOf(recipe, call, inferred))),
    profiles: calls.flatMap((call) => (call.env.PROFILE_PLAN ? (stepOf(recipe, call, inferred) as LoadStep) : [])),
    power: recipe.telemetry?.enabled ? { required: recipe.telemetry.required ?? false } : undefined,
    outcomes: readOutcomes(folder),
    failure: failureIn(join(logs, `sweep_${jobId}.log`)),
  };
}
