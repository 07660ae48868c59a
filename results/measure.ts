import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readReplay } from './agentic/records.js';
import { latencyFields, replayWork } from './agentic/request-metrics.js';
import { agenticResult, replayFailure } from './agentic/result.js';
import { foreignCause } from './binding.js';
import { fixedCountFailure } from './counts.js';
import { aggregate, rawFailure, readRawResult, requestsOf, workOf } from './fixed-seq.js';
import type { Fields } from './label-fields.js';
import { energyOf, powerFailure, powerFields, type Work } from './power/energy.js';
import { readPowerFolder, type Telemetry } from './power/telemetry.js';
import { type Profile, profilesOf } from './profiles.js';
import { withDisproof } from './proof.js';
import { causeOf, unreadable } from './read.js';
import type { Requests } from './requests.js';
import {
  absence,
  type Evaluation,
  hasPassed,
  isOutcomeOf,
  type Metrics,
  type Point,
  recordedFailure,
  type Result,
  type Search,
} from './result.js';
import { evalFolder, listPointFiles, pointsFolder, powerFolder, replayFolder } from './runs/logs.js';
import type { EvalStep, LoadStep, Run } from './runs/run.js';
import { judgeEvals } from './scores/eval-folder.js';
import { searchesOf } from './searches.js';

/** One result file, as either kind of load step reads it. */
interface Reading {
  readonly requests: Requests;
  readonly failure?: string;
  readonly metrics: Metrics;
  readonly fields: Fields;
  readonly work: Work;
  /** The name that the server gave, where the file has it. */
  readonly model?: string;
}

/** Clients write 0 for a statistic that had no values. */
const measured = (value: unknown): number | undefined => (typeof value === 'number' && value > 0 ? value : undefined);

function statisticsIn(fields: Fields): Record<string, number> {
  const found = Object.entries(fields).filter(
    ([name, value]) => /^(mean|median|p[\d.]+)_/.test(name) && measured(value),
  );
  return Object.fromEntries(found) as Record<string, number>;
}

function readFixedSeq(file: string, { labels, lengths }: LoadStep, conc: number): Reading {
  const raw = readRawResult(file);
  const [requests, fields] = [requestsOf(raw), aggregate(raw, labels)];
  if (!requests || raw.total_output_tokens === undefined) {
    throw unreadable(file, 'It lacks num_prompts, completed or total_output_tokens, so it cannot be checked.');
  }
  if (raw.max_concurrency !== conc)
    throw unreadable(file, `It is for concurrency ${raw.max_concurrency}, not ${conc}.`);
  const metrics = {
    throughput: raw.total_token_throughput / labels.gpus,
    outputThroughput: Number(fields.output_tput_per_gpu),
    interactivity: measured(fields.median_intvty),
    ttft: measured(fields.median_ttft),
    ttftP90: measured(fields.p90_ttft),
    latency: measured(fields.median_e2el),
    ...statisticsIn(fields),
  };
  const failure = rawFailure(raw) ?? (lengths && fixedCountFailure(raw, lengths));
  return { requests, failure, metrics, fields, work: workOf(raw), model: raw.model_id };
}

async function readAgentic(file: string, { labels }: LoadStep, conc: number): Promise<Reading> {
  const replay = await readReplay(file);
  const [work, statistics] = [replayWork(replay.records), statisticsIn(latencyFields(replay.records))];
  const metrics = {
    throughput: (work.inputTokens + work.outputTokens) / work.duration / labels.gpus,
    outputThroughput: work.outputTokens / work.duration / labels.gpus,
    // InferenceX draws a replay's frontier by this figure.
    interactivity: statistics.p90_e2e_norm_intvty,
    ttft: statistics.median_ttft,
    ttftP90: statistics.p90_ttft,
    latency: statistics.median_e2el,
    ...statistics,
  };
  const fields = await agenticResult(replay, join(file, '..'), labels, conc);
  return { requests: replay.requests, failure: replayFailure(replay), metrics, fields, work };
}

async function measurePoint(
  asked: Pick<Point, 'run' | 'step' | 'conc'>,
  files: readonly string[],
  telemetry?: Telemetry,
): Promise<Point> {
  const { run, step, conc } = asked;
  const [file, twin] = files;
  if (file === undefined) return { ...asked, ...absence(run, step, conc) };
  let reading: Reading;
  try {
    if (twin) throw unreadable(file, `${twin} is for the same concurrency. Remove the stale one.`);
    reading = await (step.kind === 'fixedSeq' ? readFixedSeq : readAgentic)(file, step, conc);
  } catch (error) {
    return { ...asked, file, status: 'failed', cause: causeOf(error) };
  }

  const { requests, metrics, model, work } = reading;
  const foreign = await foreignCause(asked, file, { ...work, model });
  if (foreign) return { ...asked, file, status: 'failed', cause: foreign };
  const recorded = recordedFailure(run, step, conc);
  // A point that the job failed only for its power still has a sound throughput.
  // Any other cause of the job's comes first, since it applied the same rules and also saw the server's errors.
  const failure = (recorded?.startsWith('Power is required') ? undefined : recorded) ?? reading.failure;
  if (failure) return { ...asked, file, requests, status: 'failed', cause: failure };
  const energy = telemetry && energyOf(telemetry, work, step.labels);
  const cause = (run.power?.required && energy && powerFailure(energy)) || recorded;
  const fields = { ...reading.fields, ...powerFields(energy) };
  const status = cause ? 'failed' : 'passed';
  return { ...asked, file, requests, metrics, energy, duration: work.duration, aggregate: fields, status, cause };
}

async function measureEvals(run: Run, step: EvalStep): Promise<Evaluation[]> {
  const folder = evalFolder(run.folder, step.suite, run.steps.filter(({ kind }) => kind === 'eval').length);
  const verdicts = existsSync(folder) ? judgeEvals(folder, step.conc, () => step.thresholdOf) : [];
  const judged = step.conc.map(async (conc, index): Promise<Evaluation> => {
    const { file, scores = [], failures = [] } = verdicts[index] ?? {};
    if (file === undefined) return { run, step, conc, scores, ...absence(run, step, conc) };
    const foreign = scores.length > 0 && (await foreignCause({ run, step, conc }, file));
    if (foreign) return { run, step, conc, scores: [], file, status: 'failed', cause: foreign };
    const cause = failures.join(' ') || recordedFailure(run, step, conc);
    return { run, step, conc, scores, file, status: cause ? 'failed' : 'passed', cause };
  });
  return Promise.all(judged);
}

function filesOf(run: Run, step: LoadStep, asked: readonly number[]): Map<number, string[]> {
  if (step.kind === 'fixedSeq') return listPointFiles(pointsFolder(run.folder, step.labels, step.part));
  const exportOf = (conc: number): string => join(replayFolder(run.folder, conc, step.part), 'profile_export.jsonl');
  return new Map(asked.map((conc) => [conc, [exportOf(conc)].filter((file) => existsSync(file))]));
}

/** A search is asked for no point in particular, so its points are the probes that it finished. */
function concurrenciesOf({ outcomes }: Run, step: LoadStep): readonly number[] {
  if (!step.search) return step.conc;
  const finished = outcomes.filter(({ status }) => status === 'passed' || status === 'failed');
  return [...new Set(finished.flatMap((each) => (isOutcomeOf(each, step, each.conc) ? each.conc : [])))];
}

export interface Measured {
  readonly points: Point[];
  readonly evals: Evaluation[];
  readonly searches: Search[];
  readonly profiles: Profile[];
  readonly strays: string[];
}

/** Judges everything that a job was asked for, and lists result files that it was not asked for. */
export async function measure(run: Run): Promise<Measured> {
  const telemetry = run.power && (await readPowerFolder(powerFolder(run.folder)));
  const points: Point[] = [];
  const searches: Search[] = [];
  const strays: string[] = [];
  for (const step of run.steps.filter((each) => each.kind !== 'eval')) {
    const asked = concurrenciesOf(run, step);
    const [files, own] = [filesOf(run, step, asked), new Array<Point>()];
    for (const conc of asked)
      own.push(withDisproof(await measurePoint({ run, step, conc }, files.get(conc) ?? [], telemetry)));
    points.push(...own);
    searches.push(...searchesOf(run, step, own));
    // A probe that was cut short or overloaded leaves a file too.
    if (!step.search) for (const [conc, found] of files) if (!asked.includes(conc)) strays.push(...found);
  }
  const evals: Evaluation[] = [];
  for (const step of run.steps) if (step.kind === 'eval') evals.push(...(await measureEvals(run, step)));
  return { points, evals: evals.map(withDisproof), searches, profiles: profilesOf(run), strays };
}

/** A failed job that no point accounts for still must not read as green. */
export function unexplainedFailure({ failure }: Run, results: readonly Result[]): string | undefined {
  return results.every(hasPassed) ? failure : undefined;
}
