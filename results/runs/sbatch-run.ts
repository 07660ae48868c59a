import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { identityOf } from '../../dsl/identity.js';
import { labelsFor } from '../../dsl/inferencex/labels.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parseRunStatus, type RunStatus, statusFile } from '../../dsl/schema/run-status.js';
import { isProfile, type Stage } from '../../dsl/schema/stage.js';
import { limitsOf } from '../../dsl/search.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { causeOf, readText, unreadable } from '../read.js';
import { describeAgentic, describeFixedSeq, type LoadStep, type Run, shown, type Step } from './run.js';

/** By how many seconds the clocks of one cluster may differ. Slurm's credentials expire beyond this. */
const clockSlack = 300;

function stepsOf(allocation: Allocation, stage: Stage): Step[] {
  if (stage.kind === 'custom') return [];
  const { id, settings } = identityOf(allocation, stage);
  const common = { conc: stage.conc, labels: labelsFor(allocation, stage), settings: { id, values: shown(settings) } };
  if (stage.kind === 'eval') {
    const dataset = allocation.cluster.paths.datasets[stage.suite];
    return [{ ...common, kind: 'eval', suite: stage.suite, dataset, thresholdOf: () => stage.threshold }];
  }
  const { part, repeat, search } = stage;
  const pass = { part, repeat, search: search && { from: search.from, meet: search.meet.map(limitsOf) } };
  if (stage.kind === 'agentic') {
    const workload = describeAgentic('file' in stage.traces ? stage.traces.file : stage.traces.corpus, stage.fast);
    return [{ ...common, ...pass, kind: 'agentic', workload, method: [stage.client, stage.durationSeconds].join() }];
  }
  const workload = describeFixedSeq(stage.isl, stage.osl, stage.rangeRatio, stage.requestRate);
  const method = [stage.client, stage.backend, stage.chatTemplate].join();
  return [{ ...common, ...pass, kind: 'fixedSeq', workload, method, lengths: stage }];
}

function failureOf({ state, failure }: RunStatus): string | undefined {
  if (state === 'passed') return undefined;
  if (state === 'running' && !failure) return 'The job is still running, or was killed outright.';
  const details = [
    failure?.fault === 'node' && `the fault is with node ${failure.node}`,
    failure?.log && `see ${failure.log}`,
  ];
  const more = details.filter(Boolean).join('; ');
  return `${failure?.cause.replace(/\.$/, '') ?? `The job ended as ${state}`}${more && ` (${more})`}.`;
}

type Progress = Pick<Run, 'jobId' | 'startedAt' | 'span' | 'outcomes' | 'memory' | 'compileCache' | 'failure'>;

/** Without its status, a folder still has a plan and results that can be judged. */
function progressOf(folder: string): Progress {
  const file = join(folder, statusFile);
  try {
    const status = parseRunStatus(readText(file), file);
    const { jobId, startedAt, endedAt = Infinity } = status;
    const span = [startedAt - clockSlack, endedAt + clockSlack] as const;
    return {
      jobId,
      startedAt,
      span,
      outcomes: status.points,
      memory: status.memory,
      compileCache: status.compileCache,
      failure: failureOf(status),
    };
  } catch (error) {
    const startedAt = statSync(join(folder, planFile)).mtimeMs / 1000;
    return { jobId: basename(resolve(folder)), startedAt, outcomes: [], failure: causeOf(error) };
  }
}

export function isSbatchRun(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return has(statusFile) || (has(planFile) && has('logs'));
}

/** What the plan in a run folder or a snapshot asks for. */
export function readPlanned(folder: string): Omit<Run, keyof Progress> {
  const file = join(folder, planFile);
  const [allocation, ...others] = parsePlan(readText(file), file);
  if (!allocation || others.length > 0) throw unreadable(file, "A run's plan holds exactly one allocation.");
  return {
    folder,
    allocation: allocation.name,
    benchmark: allocation.benchmark,
    axes: allocation.axes,
    engine: allocation.deployment.engine,
    hasGpus: allocation.cluster.gpu !== undefined,
    steps: allocation.stages.flatMap((stage) => (isProfile(stage) ? [] : stepsOf(allocation, stage))),
    profiles: allocation.stages.filter(isProfile).flatMap((stage) => stepsOf(allocation, stage) as LoadStep[]),
    power: allocation.power,
    measuresNothing: allocation.stages.length === 0,
    url: allocation.server?.url,
    heldBy: allocation.heldBy,
  };
}

export const readSbatchRun = (folder: string): Run => ({ ...readPlanned(folder), ...progressOf(folder) });
