/** A benchmark's servers and stage at each point, grouped into the jobs that can share them. */
import { carriesCacheOver } from '../assembly/worker-probes.js';
import type { JobValues } from '../builder/options.js';
import type { Point } from '../builder/point.js';
import { canonicalJson, groupBy, merge } from '../data.js';
import { withRawFields } from '../inferencex/labels.js';
import type { Allocation } from '../schema/allocation.js';
import type { EvalStage } from '../schema/stage.js';
import type { Complete } from './complete.js';
import { resolveDeployment } from './deployment.js';
import { labelsOf } from './labels.js';
import { jobValues } from './layers.js';
import { withSearch } from './passes.js';
import { hubEnv } from './roles.js';
import { slurmOf } from './slurm.js';
import { lengthsOf, splitFields, workloadStage } from './workload.js';

/** An allocation that is yet to be named. */
export type Draft = Omit<Allocation, 'name' | 'benchmark' | 'source'>;

export const concOf = (draft: Draft): readonly number[] => draft.stages[0]?.conc ?? [];

export function settingsAt(spec: Complete, conc: number, evalOnly: boolean): { point: Point; job: JobValues } {
  const plain = { conc, ...lengthsOf(spec), evalOnly, layouts: spec.layouts };
  // Other settings may depend on speculation, so it is settled first.
  const { speculation } = jobValues(
    spec.layers.filter(({ settings }) => 'speculation' in settings),
    plain,
  );
  const point = { ...plain, speculation: speculation ?? undefined };
  return { point, job: jobValues(spec.layers, point) };
}

export function draftAt(spec: Complete, conc: number, evaluation?: EvalStage): Draft {
  const { cluster, model } = spec;
  const { point, job } = settingsAt(spec, conc, evaluation !== undefined);
  const deployment = resolveDeployment(spec, point, job, evaluation?.context);
  const inherited: Draft['client'] = { env: spec.bare ? {} : hubEnv(cluster), node: 'head' };
  const unlabelled = {
    ...slurmOf(spec, point, job),
    model,
    deployment,
    stages: [evaluation ?? withSearch(spec, workloadStage(spec, job))],
    client: merge(merge(inherited, evaluation ? {} : splitFields(spec).client), job.client ?? {}),
    power: job.power && !evaluation ? { required: false, intervalMs: 1000, ...job.power } : undefined,
    srt: (job.srt ?? {}) as Draft['srt'],
    waivers: job.waivers ?? {},
  };
  const asRun = withRawFields(unlabelled as Allocation);
  return { ...unlabelled, labels: labelsOf(spec, asRun, job) };
}

/** An import keeps its recipe's one job, and is warned instead. */
export function leavesCache({ bare }: Complete, { deployment, waivers }: Draft): boolean {
  return !bare && !('no-cache-flush' in waivers) && carriesCacheOver(deployment);
}

function needsFreshServers(spec: Complete, draft: Draft): boolean {
  return spec.workload.kind === 'fixedSeq' ? leavesCache(spec, draft) : spec.workload.kind === 'agentic';
}

/** Points whose settings come out alike share an allocation, unless one would leave its cache to the next. */
export function throughputDrafts(spec: Complete): Draft[] {
  const jobsOf = (draft: Draft, conc: readonly number[]): Draft[] => {
    const batches = conc.length > 1 && needsFreshServers(spec, draft) ? conc.map((each) => [each]) : [[...conc]];
    return batches.map((batch) => ({ ...draft, stages: draft.stages.map((stage) => ({ ...stage, conc: batch })) }));
  };
  if (spec.conc.length <= 1 || spec.layers.every(({ isStatic }) => isStatic)) {
    return jobsOf(draftAt(spec, spec.conc[0] ?? 0), spec.conc);
  }
  const drafts = new Map(spec.conc.map((conc) => [conc, draftAt(spec, conc)]));
  const groups = groupBy(spec.conc, (conc) => canonicalJson(drafts.get(conc)));
  return [...groups.values()].flatMap((conc) => jobsOf(drafts.get(conc[0])!, conc));
}
