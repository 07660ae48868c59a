/** How many GPUs a job held, and for how long in each phase, as far as its folder says. */
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { heldGpus, secondsOf } from '../../dsl/allocation.js';
import { sum } from '../../dsl/data.js';
import { parseRunStatus, type RunStatus, statusFile } from '../../dsl/schema/run-status.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { readJson, readText } from '../read.js';
import { linesOf, logsOf } from '../runs/logs.js';
import type { Run } from '../runs/run.js';
import { isSbatchRun } from '../runs/sbatch-run.js';
import { isSrtctlRun } from '../runs/srtctl-run.js';
import { unlessDamaged } from './history.js';
import { kindOf, type PhaseKind } from './phases.js';

export type Outcome = Exclude<RunStatus['state'], 'running'> | 'unfinished' | 'never started' | 'unknown';

export interface Span {
  readonly name: string;
  readonly kind: PhaseKind | 'unknown';
  readonly seconds: number;
}

export interface Tenure {
  readonly gpus: number;
  readonly outcome: Outcome;
  readonly failure?: Pick<NonNullable<RunStatus['failure']>, 'fault' | 'phase'>;
  /** None if the folder does not say when the job ran. */
  readonly spans?: readonly Span[];
  /** What is not known of it, to follow "Job 7". */
  readonly doubt?: string;
}

/** The one phase in which all of a job's stages ran, where they are not told apart. */
export const everyStage = 'benchmark';

const untimed = 'left no record of its times, so only the measurements of its points are counted';

/** When it last wrote. A time after its limit is that of a copy, and says nothing. */
function lastSignOf(folder: string, latest: number): number {
  const logs = (unlessDamaged(() => readdirSync(logsOf(folder))) ?? []).map((name) => join(logsOf(folder), name));
  // The links of a run on held servers lead to logs that outlive it.
  const times = [join(folder, statusFile), join(folder, 'job.log'), ...logs].map(
    (file) => (lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000,
  );
  return Math.max(0, ...times.filter((time) => time <= latest));
}

const outcomeIn: Record<string, Outcome> = { CANCELLED: 'cancelled', TIMEOUT: 'timeout', DEADLINE: 'timeout' };

function underSbatch({ folder, endState }: Run): Tenure {
  const allocation = parsePlan(readText(join(folder, planFile)), planFile)[0]!;
  const gpus = heldGpus(allocation);
  const status = unlessDamaged(() => parseRunStatus(readText(join(folder, statusFile)), statusFile));
  if (!status) return { gpus, outcome: 'unknown', doubt: untimed };
  const { state, failure, phases, startedAt, timeLimitSeconds = secondsOf(allocation.slurm.timeLimit) } = status;
  const endedAt = status.endedAt ?? lastSignOf(folder, startedAt + timeLimitSeconds);
  const spans: Span[] = phases.map(({ name, startedAt, seconds = Math.max(0, endedAt - startedAt) }) => ({
    name,
    kind: kindOf(name, allocation),
    seconds,
  }));
  const unrecorded = endedAt - startedAt - sum(spans.map(({ seconds }) => seconds));
  if (unrecorded > 1) spans.push({ name: 'unknown', kind: 'unknown', seconds: unrecorded });
  if (state !== 'running') return { gpus, outcome: state, failure, spans };
  if (endState) {
    const killed = { fault: endState === 'NODE_FAIL' ? 'node' : 'none', phase: phases.at(-1)?.name ?? '' } as const;
    const doubt = 'was killed outright, and is counted until it last wrote';
    return { gpus, outcome: outcomeIn[endState] ?? 'failed', failure: failure ?? killed, spans, doubt };
  }
  const doubt = 'is still running, or was killed outright, and is counted until it last wrote';
  return { gpus, outcome: 'unfinished', failure, spans, doubt };
}

const count = z.int().nonnegative().catch(0);
const resourcesSchema = z.object({
  resources: z.object({ gpus_per_node: count, prefill_nodes: count, decode_nodes: count, agg_nodes: count }),
});

/** The script's nodes include any that hold no worker. */
function gpusUnderSrtctl({ folder, jobId }: Run): number {
  const record = unlessDamaged(() => readJson(join(folder, `${jobId}.json`), resourcesSchema, "srtctl's job record"));
  if (!record) return 0;
  const { gpus_per_node: perNode, ...roles } = record.resources;
  const asked = linesOf(join(folder, 'sbatch_script.sh')).map((line) =>
    Number(/^#SBATCH --nodes=(\d+)/.exec(line)?.[1] ?? 0),
  );
  return perNode * (sum(asked) || sum(Object.values(roles)));
}

/** srtctl keeps no status, but its log dates each line. */
function underSrtctl(run: Run): Tenure {
  const held = gpusUnderSrtctl(run);
  const gpus = held || (run.steps[0]?.labels.gpus ?? 0);
  const onlyWorkers = held ? '' : ", for its workers' GPUs";
  const log = linesOf(join(logsOf(run.folder), `sweep_${run.jobId}.log`));
  const lines = log.flatMap((line) => {
    const [, stamp, text = ''] = /^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(.*)/.exec(line) ?? [];
    const time = Date.parse(`${stamp?.replace(' ', 'T')}Z`) / 1000;
    return time ? { time, text } : [];
  });
  const timeOf = (words: string): number | undefined => lines.find(({ text }) => text.includes(words))?.time;
  const stopped = log.find((line) => /\*\*\* JOB .* CANCELLED/.test(line));
  const ending = stopped ? (stopped.includes('TIME LIMIT') ? 'timeout' : 'cancelled') : run.failure && 'failed';
  const outcome = ending || (timeOf('Benchmark completed successfully') ? 'passed' : 'unknown');
  if (lines.length === 0) return { gpus, outcome, doubt: untimed + onlyWorkers };

  const [first, last] = [lines[0]!.time, lines.at(-1)!.time];
  const cleanup = timeOf('] Cleanup') ?? last;
  const ready = timeOf('Server is healthy') ?? cleanup;
  const spans: Span[] = [
    { name: 'start-up', kind: 'start', seconds: ready - first },
    { name: everyStage, kind: 'stage', seconds: cleanup - ready },
    { name: 'teardown', kind: 'end', seconds: last - cleanup },
  ];
  const doubt = `ran under srtctl, and is counted from the first to the last dated line of its log${onlyWorkers}. Its start-up includes any fetching`;
  return { gpus, outcome, spans, doubt };
}

export function tenureOf(run: Run): Tenure {
  if (isSrtctlRun(run.folder)) return underSrtctl(run);
  return isSbatchRun(run.folder) ? underSbatch(run) : { gpus: 0, outcome: 'never started', spans: [] };
}
