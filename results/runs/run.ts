import { mapValues } from '../../dsl/data.js';
import type { Labels } from '../../dsl/inferencex/labels.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { PointStatus, RunStatus } from '../../dsl/schema/run-status.js';
import type { LoadStage } from '../../dsl/schema/stage.js';
import type { Json } from '../../dsl/schema/values.js';
import type { Limits } from '../../dsl/search.js';
import type { ThresholdOf } from '../scores/result-file.js';

/** What produced a result. Only results with one `id` can stand in for each other. */
export interface Settings {
  readonly id: string;
  /** By dotted name, for showing. */
  readonly values: Readonly<Record<string, string>>;
  /** The id that an srtctl run would have if its recipe named none. */
  readonly inferredId?: string;
}

interface StepBase {
  readonly conc: readonly number[];
  readonly labels: Labels;
  readonly settings: Settings;
}

export interface Lengths {
  readonly isl: number;
  readonly osl: number;
  readonly rangeRatio: number;
}

export interface LoadStep extends StepBase {
  readonly kind: 'fixedSeq' | 'agentic';
  /** The requests that were sent. Only results of one workload share a chart. */
  readonly workload: string;
  /** How they were sent, as far as any recipe says. It stands in for the question where an id was inferred. */
  readonly method: string;
  /** What the generated fixed-sequence client was asked for. Another client may draw its lengths in any way. */
  readonly lengths?: Lengths;
  readonly part?: string;
  readonly repeat?: LoadStage['repeat'];
  /** Its one concurrency is then the upper bound. */
  readonly search?: { readonly from: number; readonly meet: readonly Limits[] };
}

export interface EvalStep extends StepBase {
  readonly kind: 'eval';
  readonly suite: string;
  /** The local data that stood in for the suite's own, if any. */
  readonly dataset?: string;
  readonly thresholdOf: ThresholdOf;
}

/** One stage that a job was asked to run. */
export type Step = LoadStep | EvalStep;

/** One job's folder, whether an sbatch script or srtctl wrote it, or the snapshot of a job that made none. */
export interface Run {
  readonly folder: string;
  readonly jobId: string;
  readonly allocation: string;
  readonly benchmark: string;
  /** Its benchmark's value on each axis of `.vary()`. */
  readonly axes?: Allocation['axes'];
  readonly engine: string;
  readonly hasGpus: boolean;
  /** Unix seconds. */
  readonly startedAt: number;
  /** The times between which its results can have been measured, as far as the folder says. */
  readonly span?: readonly [earliest: number, latest: number];
  readonly steps: readonly Step[];
  /** The stages of `.profile()`, which measure nothing. */
  readonly profiles?: readonly LoadStep[];
  readonly power?: { readonly required: boolean };
  /** A job of `serve` or `prepare`. */
  readonly measuresNothing?: boolean;
  /** Of a server that the user started, so that nothing shows it to have had the settings that the results name. */
  readonly url?: string;
  /** The job on whose held servers it ran. */
  readonly heldBy?: string;
  /** What the job itself recorded of each point. */
  readonly outcomes: readonly PointStatus[];
  readonly memory?: RunStatus['memory'];
  readonly compileCache?: RunStatus['compileCache'];
  /** Slurm's last word on it, where a snapshot has kept that. */
  readonly endState?: string;
  /** Why the job did not pass, as far as the folder says. */
  readonly failure?: string;
}

/** A recipe from elsewhere may hold a secret's value, and reports are passed around. */
const secretName = /(TOKEN|SECRET|PASSWORD|[_-]KEY)$/i;

export function shown(settings: ReadonlyMap<string, Json>): Settings['values'] {
  return mapValues(Object.fromEntries(settings), (value, name) => {
    if (typeof value !== 'string') return JSON.stringify(value);
    return secretName.test(name) && value.length >= 16 ? '(hidden)' : value;
  });
}

export function describeFixedSeq(isl: unknown, osl: unknown, rangeRatio: unknown, requestRate: unknown): string {
  const ratio = rangeRatio === undefined ? [] : [`range ratio ${rangeRatio}`];
  const rate = (requestRate ?? 'inf') === 'inf' ? [] : [`${requestRate} requests/s`];
  return [`${isl} in / ${osl} out`, ...ratio, ...rate].join(', ');
}

export function describeAgentic(traces: string, fast: boolean): string {
  return `AgentX ${traces.split('/').at(-1)}${fast ? ', fast mode' : ''}`;
}
