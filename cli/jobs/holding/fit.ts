/** Whether held servers are those that an allocation asks for, and what it becomes on them. */
import { factsOf, isEvalOnly } from '../../../dsl/allocation.js';
import { carriesCacheOver } from '../../../dsl/assembly/worker-probes.js';
import { Benchmark } from '../../../dsl/builder/benchmark.js';
import type { Spec } from '../../../dsl/builder/spec.js';
import { unflushable } from '../../../dsl/checks/caching.js';
import { serverDifferences } from '../../../dsl/identity.js';
import { Problem } from '../../../dsl/problem.js';
import type { Complete } from '../../../dsl/resolve/complete.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { isMeasured, isProfile } from '../../../dsl/schema/stage.js';
import type { Json } from '../../../dsl/schema/values.js';
import type { Choice } from '../choice/choose.js';

/** Infinity stands for the model's own. */
export const contextOf = (allocation: Allocation): number =>
  factsOf(allocation, allocation.deployment.roles.at(-1)!).context ?? Infinity;

export const evalContexts = ({ stages }: Allocation): number[] =>
  stages.flatMap((stage) => (stage.kind === 'eval' ? stage.context : []));

/** As if it shared its servers. An eval that chose no context takes no more than they have, as one after throughput does. */
function withContext(choice: Choice, allocation: Allocation, context: number): readonly Allocation[] {
  const shrinks = isEvalOnly(allocation) && Math.max(...evalContexts(allocation)) > context;
  const shared = (spec: Spec): Spec & Pick<Complete, 'sharedContext'> => ({
    ...spec,
    sharedContext: context,
    evals: spec.evals.map((each) => (shrinks ? { ...each, context: each.context ?? context } : each)),
    others: spec.others?.map(shared),
  });
  return choice.amend(allocation, {
    label: "The held servers' context",
    call: ({ spec }) => new Benchmark(shared(spec)),
  });
}

const shown = (value: Json | undefined): string => (value === undefined ? 'nothing' : JSON.stringify(value));

/** `holder` names the held servers in a refusal. */
export function fitted(choice: Choice, wanted: Allocation, held: Allocation, holder: string): readonly Allocation[] {
  if (serverDifferences(held, wanted).length === 0) return [wanted];
  const [has, needs] = [contextOf(held), contextOf(wanted)];
  const isNarrow = has < needs && !isEvalOnly(wanted);
  const adapted = has === needs || isNarrow ? [wanted] : withContext(choice, wanted, has);
  const lines = adapted
    .flatMap((each) => serverDifferences(held, each))
    .map((change) => `  ${change.setting}: ${shown(change.old)} is held, and it asks for ${shown(change.new)}`);
  if (lines.length === 0) return adapted;
  const wider =
    isNarrow && needs < Infinity ? ` Servers with .context(${needs}) or more also run the shorter workloads.` : '';
  throw new Problem(
    'other-servers',
    `${wanted.name} asks for other servers than those of ${holder}.\n${[...new Set(lines)].join('\n')}\n` +
      `Start its own with \`benchsmith serve ${wanted.name}\`.${wider}`,
  );
}

/** Refuses a profile that the held servers were not started for. */
export function requireProfiler({ name, deployment, stages }: Allocation, held: Allocation, holder: string): void {
  const [has, needs] = [held.deployment.profiledSteps, deployment.profiledSteps];
  if (has === needs || !stages.some(isProfile)) return;
  const [started, remedy] = has
    ? [`to trace ${has} steps`, `Give .profile() steps: ${has}`]
    : ['with no profiler', 'Remove .profile()'];
  throw new Problem(
    'other-servers',
    `${name} traces ${needs} steps, and the servers of ${holder} were started ${started}. ` +
      `${remedy}, or start its own with \`benchsmith serve ${name}\`.`,
  );
}

/** Refuses a measurement that would find the prompts of earlier ones cached. */
export function requireFlush({ name, deployment, stages, waivers }: Allocation): void {
  const measures = stages.some(isMeasured);
  if (!measures || 'no-cache-flush' in waivers || !carriesCacheOver(deployment)) return;
  const { cause, remedy = 'Turn caching off, or serve again for each run.' } = unflushable(deployment);
  throw new Problem(
    'no-cache-flush',
    `${cause}, so ${name} would find the prompts of earlier runs. ${remedy} To accept that, waive no-cache-flush.`,
  );
}
