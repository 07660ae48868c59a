/** Weighs what a job wrote against what Slurm says. */
import type { Hold, PointStatus, RunStatus } from '../../dsl/schema/run-status.js';
import type { Job } from './job.js';
import { hasEnded } from './slurm.js';

/** `unknown`: it left no verdict, and Slurm has none either. */
export type State = 'pending' | RunStatus['state'] | 'unknown';

export interface Verdict {
  readonly state: State;
  /** Why it waits, what it is doing, or why it failed. */
  readonly detail: string;
}

/** A job at one moment. */
export interface Sighting extends Verdict {
  readonly job: Job;
  readonly slurmState?: string;
  readonly status?: RunStatus;
  readonly points: readonly PointStatus[];
}

export interface Evidence {
  readonly slurm?: { readonly state: string; readonly reason?: string };
  readonly status?: RunStatus;
  /** srtctl writes no status file, so under it these are the points requested, as the client reported them. */
  readonly srtctlPoints?: readonly PointStatus[];
}

export const isLive = ({ state }: Verdict): boolean => state === 'pending' || state === 'running';

export const ending = 'ending';

type Seen = Verdict & Pick<Evidence, 'status'>;

/** A job that is ending, as after a cancel, runs no more points. Nor does one that has gone on to hold its servers. */
export const willRun = (seen: Seen): boolean => isLive(seen) && seen.detail !== ending && !seen.status?.hold;

/** Its hold, while that lasts. */
export function holdIn({ state, detail, status }: Seen): Hold | undefined {
  const holds = state === 'running' && detail !== ending && status?.phases.at(-1)?.name === 'hold';
  return holds && !status.hold?.released ? status.hold : undefined;
}

function activityOf({ phases, hold, failure }: RunStatus): string {
  const phase = phases.at(-1)?.name ?? '';
  if (phase !== 'hold' || !hold) return phase;
  const after = failure ? ` after a failure: ${failure.cause.split('\n')[0]}` : '';
  return `holding ${hold.endpoint}${hold.run ? ` for ${hold.run}` : ''}${after}`;
}

export function pointName({
  stage,
  suite,
  part,
  conc,
}: Pick<PointStatus, 'stage' | 'suite' | 'part' | 'conc'>): string {
  return `${suite ?? stage}${part ? ` (${part})` : ''} at concurrency ${conc}`;
}

export function ownVerdict({ state, failure, hold }: RunStatus): Verdict {
  const blame = failure?.fault === 'node' ? ` (a fault of ${failure.node ?? 'the node'})` : '';
  return { state, detail: failure ? `${failure.cause.split('\n')[0]}${blame}` : (hold?.released ?? '') };
}

/** srtctl knows nothing of points, so its exit status alone cannot make a job green. */
function srtctlVerdict(points: readonly PointStatus[]): Verdict {
  const failed = points.find(({ status }) => status === 'failed');
  if (failed) return { state: 'failed', detail: `${pointName(failed)}: ${failed.cause?.split('\n')[0] ?? 'failed'}` };
  const absent = points.find(({ status }) => status !== 'passed');
  return absent
    ? { state: 'unknown', detail: `It completed, but did not report ${pointName(absent)}.` }
    : { state: 'passed', detail: '' };
}

export function verdictOf({ slurm, status, srtctlPoints }: Evidence): Verdict {
  if (slurm?.state === 'PENDING')
    return { state: 'pending', detail: slurm.reason === 'None' ? '' : (slurm.reason ?? '') };
  if (slurm && !hasEnded(slurm.state)) {
    const isEnding = slurm.state === 'COMPLETING' || (status && status.state !== 'running');
    const own = isEnding ? ending : status ? activityOf(status) : '';
    return { state: 'running', detail: isEnding || slurm.state === 'RUNNING' ? own : slurm.state };
  }
  const concluded = status && status.state !== 'running';
  // Green needs both: a job can write `passed`, and still lose a node before it exits.
  if (concluded && (status.state !== 'passed' || !slurm || slurm.state === 'COMPLETED')) return ownVerdict(status);
  if (!slurm) return { state: 'unknown', detail: 'It left no verdict, and Slurm has no record of it.' };
  if (slurm.state === 'COMPLETED') {
    return srtctlPoints
      ? srtctlVerdict(srtctlPoints)
      : { state: 'unknown', detail: 'It completed, but left no verdict.' };
  }
  const states: Record<string, State> = { CANCELLED: 'cancelled', TIMEOUT: 'timeout' };
  return { state: states[slurm.state] ?? 'failed', detail: `Slurm reports ${slurm.state}.` };
}
