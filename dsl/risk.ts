/** Which jobs would fail together, and which of them finds that out at the least cost. */
import { heldGpus, workerGpus } from './allocation.js';
import { canonicalJson, groupBy } from './data.js';
import type { Allocation } from './schema/allocation.js';
import type { Stage } from './schema/stage.js';

/** Equal for jobs with the same images, model, engine, frontend and transfer on one cluster. */
export function riskOf({ cluster, model, labels, deployment }: Allocation): string {
  const { engine, roles, frontend, transfer } = deployment;
  const { flags, env, node, nginx, version, ...program } = frontend;
  return canonicalJson({
    cluster: cluster.name,
    model: [model.id, model.path],
    engine,
    images: roles.map(({ image }) => image),
    frontend: program,
    transfer: transfer ?? labels.kvTransfer,
  });
}

/** Rough, since they only rank points. */
const [secondsPerInputToken, secondsPerOutputToken] = [0.0001, 0.01];
/** A token takes about twice as long at 16 times the concurrency. */
const slowdownAt = (conc: number): number => conc ** 0.25;

/** An eval can fail for its score, and a custom stage has no first point, so both come after any load. */
function firstPointOf(stage: Stage | undefined): { rank: number; seconds: number; conc: number } {
  if (stage?.kind === 'agentic') return { rank: 0, seconds: stage.durationSeconds, conc: stage.conc[0]! };
  if (stage?.kind !== 'fixedSeq') return { rank: stage?.kind === 'eval' ? 1 : 2, seconds: 0, conc: 0 };
  const conc = stage.search?.from ?? stage.conc[0]!;
  const turns = Math.max(stage.promptsPerConc, stage.minPrompts / conc) + stage.warmupsPerConc;
  const alone = stage.isl * secondsPerInputToken + stage.osl * secondsPerOutputToken;
  return { rank: 0, seconds: turns * alone * slowdownAt(conc), conc };
}

/** Loads come before evals. Then the fewest GPUs held decide, and then the shortest first point. */
function cheapestFirst(allocations: readonly Allocation[]): Allocation[] {
  const costs = allocations.map((allocation) => {
    const { rank, seconds, conc } = firstPointOf(allocation.stages[0]);
    return { allocation, cost: [rank, heldGpus(allocation), seconds, workerGpus(allocation), conc] };
  });
  costs.sort((a, b) => a.cost.map((value, index) => value - b.cost[index]!).find(Boolean) ?? 0);
  return costs.map(({ allocation }) => allocation);
}

export interface RiskGroup {
  readonly canary: Allocation;
  /** The cheapest first. */
  readonly followers: readonly Allocation[];
}

/** The risks that two or more of these share. */
export function riskGroups(allocations: readonly Allocation[]): RiskGroup[] {
  return [...groupBy(cheapestFirst(allocations), riskOf).values()]
    .map(([canary, ...followers]) => ({ canary, followers }))
    .filter(({ followers }) => followers.length > 0);
}
