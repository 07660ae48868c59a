import { carriesCacheOver } from '../assembly/worker-probes.js';
import type { Benchmark } from '../builder/benchmark.js';
import type { JobValues } from '../builder/options.js';
import type { Point } from '../builder/point.js';
import type { EvalRequest } from '../builder/spec.js';
import { canonicalJson, frozen, groupBy, merge, unlessEmpty } from '../data.js';
import { engines } from '../engines/index.js';
import { checkFrontend } from '../frontends/check.js';
import { withRawFields } from '../inferencex/labels.js';
import { place } from '../placement/place.js';
import { Problem } from '../problem.js';
import { type Allocation, allocationSchema } from '../schema/allocation.js';
import { parse } from '../schema/parse.js';
import type { EvalStage, Stage } from '../schema/stage.js';
import { type Complete, complete } from './complete.js';
import { resolveDeployment } from './deployment.js';
import { defaultName, labelsOf } from './labels.js';
import { jobValues } from './layers.js';
import { hubEnv } from './roles.js';
import { slurmOf } from './slurm.js';
import { evalStage, lengthsOf, splitFields, workloadStage } from './workload.js';

/** An allocation that is yet to be named. */
type Draft = Omit<Allocation, 'name' | 'benchmark' | 'source'>;

/** The cluster and the model are valid and frozen since their definition, and allocations share them. */
const ownFields = allocationSchema.omit({ cluster: true, model: true });

function settingsAt(spec: Complete, conc: number, evalOnly: boolean): { point: Point; job: JobValues } {
  const plain = { conc, ...lengthsOf(spec), evalOnly, layouts: spec.layouts };
  // Other settings may depend on speculation, so it is settled first.
  const { speculation } = jobValues(
    spec.layers.filter(({ settings }) => 'speculation' in settings),
    plain,
  );
  const point = { ...plain, speculation: speculation ?? undefined };
  return { point, job: jobValues(spec.layers, point) };
}

function draftAt(spec: Complete, conc: number, evaluation?: EvalStage): Draft {
  const { cluster, model } = spec;
  const { point, job } = settingsAt(spec, conc, evaluation !== undefined);
  const deployment = resolveDeployment(spec, point, job, evaluation?.context);
  const inherited: Draft['client'] = { env: spec.bare ? {} : hubEnv(cluster), node: 'head' };
  const unlabelled = {
    ...slurmOf(spec, point, job),
    model,
    deployment,
    stages: [evaluation ?? workloadStage(spec, job)],
    client: merge(merge(inherited, evaluation ? {} : splitFields(spec).client), job.client ?? {}),
    power: job.power && !evaluation ? { required: false, intervalMs: 1000, ...job.power } : undefined,
    srt: (job.srt ?? {}) as Draft['srt'],
    waivers: job.waivers ?? {},
  };
  const asRun = withRawFields(unlabelled as Allocation);
  return { ...unlabelled, labels: labelsOf(spec, asRun, job) };
}

function needsFreshServers({ workload, bare }: Complete, { deployment, waivers }: Draft): boolean {
  if (workload.kind !== 'fixedSeq') return workload.kind === 'agentic';
  // An import keeps its recipe's one job, and is warned instead.
  return !bare && !('no-cache-flush' in waivers) && carriesCacheOver(deployment);
}

/** Points whose settings come out alike share an allocation, unless one would leave its cache to the next. */
function throughputDrafts(spec: Complete): Draft[] {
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

const concOf = (draft: Draft): readonly number[] => draft.stages[0]?.conc ?? [];

/** A suite has one folder of results in a job, so its concurrencies must be one stage. */
function withEval(stages: readonly Stage[], added: EvalStage): Stage[] {
  const twin = stages.find((stage) => stage.kind === 'eval' && stage.suite === added.suite);
  if (!twin) return [...stages, added];
  if (canonicalJson({ ...twin, conc: added.conc }) !== canonicalJson(added)) {
    const message = `${added.suite} would follow one job twice, with different options. Give .eval() and selectEvals() the same.`;
    throw new Problem('invalid-value', message);
  }
  return stages.map((stage) => (stage === twin ? { ...added, conc: [...twin.conc, ...added.conc] } : stage));
}

/** An eval that follows throughput takes the servers as they are, so its context is theirs. */
function followedBy(spec: Complete, drafts: readonly Draft[], request: EvalRequest): Draft[] {
  const stage = evalStage(spec, request);
  const conc = Math.max(...stage.conc);
  const host = drafts.length === 1 ? drafts[0] : drafts.find((draft) => concOf(draft).includes(conc));
  if (!host) {
    throw new Problem(
      'eval-without-server',
      `No throughput job runs concurrency ${conc}, so ${stage.suite} has none to follow. Give it one of the benchmark's concurrencies.`,
    );
  }
  const { engine, roles } = host.deployment;
  const context = Math.min(stage.context, engines[engine].read(roles.at(-1)!).context ?? Infinity);
  if (request.context !== undefined && context < request.context) {
    throw new Problem(
      'invalid-value',
      `${stage.suite} asks for a context of ${request.context}, and follows servers that have ${context}. Raise .context(), or drop afterThroughput.`,
    );
  }
  return drafts.map((draft) =>
    draft === host ? { ...draft, stages: withEval(draft.stages, { ...stage, context }) } : draft,
  );
}

/** Makes every decision for one benchmark. Throws a `Problem` for a benchmark that has no meaning. */
export function resolveAsWritten(benchmark: Benchmark, source: string): Allocation[] {
  const spec = complete(benchmark.spec);
  const alone = spec.evals.filter(({ afterThroughput }) => !afterThroughput).map((request) => evalStage(spec, request));
  const throughput = spec.evals
    .filter(({ afterThroughput }) => afterThroughput)
    .reduce((drafts, request) => followedBy(spec, drafts, request), throughputDrafts(spec));
  const speculates = throughput.every(({ labels }) => labels.specDecoding !== 'none');
  const stem = spec.name ?? defaultName(spec, throughput[0]!.deployment, speculates);
  const name = stem + (spec.axes ?? []).map(({ suffix }) => suffix).join('');
  const axes = unlessEmpty(Object.fromEntries((spec.axes ?? []).map(({ axis, value }) => [axis, value])));
  const finish = (suffix: string, { cluster, model, ...draft }: Draft): Allocation => {
    const own = parse(ownFields, merge({}, { ...draft, name: name + suffix, benchmark: name, axes, source }), '');
    return Object.freeze({ ...frozen(own), cluster, model });
  };

  return [
    ...throughput.map((draft) => finish(throughput.length > 1 ? `-c${Math.max(...concOf(draft))}` : '', draft)),
    ...alone.map((stage, _, all) => {
      const conc = Math.max(...stage.conc);
      const isRepeated = all.some((other) => other !== stage && other.suite === stage.suite);
      return finish(`-${stage.suite}${isRepeated ? `-c${conc}` : ''}`, draftAt(spec, conc, stage));
    }),
  ];
}

/** Also throws if a frontend cannot serve its workers, or they do not fit, so that every allocation can be placed. */
export function resolve(benchmark: Benchmark, source = 'recipes'): Allocation[] {
  const allocations = resolveAsWritten(benchmark, source);
  for (const allocation of allocations) {
    checkFrontend(allocation.deployment);
    place(allocation);
  }
  return allocations;
}
