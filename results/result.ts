import type { PointStatus } from '../dsl/schema/run-status.js';
import type { Fields } from './label-fields.js';
import type { Energy } from './power/energy.js';
import type { Requests } from './requests.js';
import type { EvalStep, LoadStep, Run, Step } from './runs/run.js';
import type { Score } from './scores/result-file.js';

/** What became of one concurrency that a job was asked for. */
export interface Result<S extends Step = Step> {
  readonly run: Run;
  readonly step: S;
  readonly conc: number;
  readonly status: 'passed' | 'failed' | 'missing';
  readonly cause?: string;
  readonly file?: string;
  /** Of a point that has figures, the seconds over which they were measured. */
  readonly duration?: number;
}

export const hasPassed = ({ status }: Result): boolean => status === 'passed';

/** `series` is the benchmark's name, with a number where its settings changed from one run to another. */
export type Named<T extends Result> = T & { readonly series: string };

/** The figures that tables and charts show. Latencies are in seconds. One that was not measured is left out. */
export interface Metrics {
  /** Input and output tokens per second, over all GPUs. */
  readonly throughput: number;
  /** As in InferenceX, over the decode GPUs of a fixed-sequence point, and over all GPUs of a replay. */
  readonly outputThroughput: number;
  /**
   * Tokens per second for one user, as InferenceX draws its frontiers: `median_intvty` for fixed sequences, and for a
   * replay `p90_e2e_norm_intvty`, which counts the wait for the first token too.
   */
  readonly interactivity?: number;
  readonly ttft?: number;
  readonly ttftP90?: number;
  readonly latency?: number;
  /** Each mean and percentile under InferenceX's name, such as `median_ttft` or `p99_intvty`. A high one is the slow tail. */
  readonly [statistic: `${string}_${string}`]: number | undefined;
}

export interface Point extends Result<LoadStep> {
  readonly requests?: Requests;
  /** These two are there when the throughput is sound, which it may be in a point that failed for its power. */
  readonly metrics?: Metrics;
  readonly aggregate?: Fields;
  readonly energy?: Energy;
  /** Under `.repeat()`, the sound measurements of which `metrics` are the medians. */
  readonly repeats?: readonly Point[];
  /** Every sound single measurement of this point, oldest first: those of earlier jobs, then its own or its repeats. */
  readonly history?: readonly Point[];
}

/** The first four are answers. */
export type SearchOutcome =
  'found' | 'nothing passes' | 'nothing fails' | 'plateau' | 'out of time' | 'failed probe' | 'unfinished';

/** What became of one tier of a search. Its `conc` is the upper bound. */
export interface Search extends Result<LoadStep> {
  /** Such as `TTFT p99 <= 2000 ms, tok/s/user p50 >= 40`. */
  readonly objectives: string;
  readonly outcome: SearchOutcome;
  /** A sentence on the outcome. */
  readonly why: string;
  /** The concurrency with the most throughput that met the objectives, if the search ended and any did. */
  readonly found?: number;
  /** Its point, unless an earlier job ran it and that job's folder was not given. */
  readonly best?: Named<Point>;
  /** In the order in which they ran. One that is `overloaded` lost too many requests to be a point. */
  readonly probes: readonly {
    readonly conc: number;
    readonly meets: boolean;
    readonly overloaded?: boolean;
    readonly point?: Named<Point>;
  }[];
}

/** Which of a benchmark's results this is, such as `gsm8k at concurrency 64`. */
export function describeResult(result: Result): string {
  if ('objectives' in result) return `the search for ${String(result.objectives)}`;
  return `${result.step.kind === 'eval' ? `${result.step.suite} at ` : ''}concurrency ${result.conc}`;
}

export interface Evaluation extends Result<EvalStep> {
  readonly scores: readonly Score[];
}

export function isOutcomeOf(
  outcome: PointStatus,
  stage: { kind: string; suite?: string; part?: string },
  conc: number,
): boolean {
  const isOwn = stage.kind === 'eval' ? outcome.suite === stage.suite : outcome.part === stage.part;
  return outcome.stage === stage.kind && outcome.conc === conc && isOwn;
}

/** What the job itself recorded of this concurrency. */
export function outcomeOf(run: Run, step: Step, conc: number): PointStatus | undefined {
  const candidates = run.outcomes.filter((each) => isOutcomeOf(each, step, conc));
  // Where a job runs several pairs of lengths, only the file tells their outcomes apart.
  const lengths = `_isl_${step.labels.isl}_osl_${step.labels.osl}/`;
  return (
    candidates.find(({ file }) => file?.includes(lengths)) ?? candidates.find(({ file }) => !file?.includes('_isl_'))
  );
}

/** Why the job itself failed this concurrency, if it did. The client has gates that a result file does not show. */
export function recordedFailure(run: Run, step: Step, conc: number): string | undefined {
  const outcome = outcomeOf(run, step, conc);
  return outcome?.status === 'failed' ? (outcome.cause ?? 'The job recorded a failure.') : undefined;
}

/** The verdict on a concurrency that left no result file. */
export function absence(run: Run, step: Step, conc: number): Pick<Result, 'status' | 'cause'> {
  const cause = recordedFailure(run, step, conc);
  return cause
    ? { status: 'failed', cause }
    : { status: 'missing', cause: run.failure ?? 'No result file was written.' };
}
