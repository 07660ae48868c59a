/** Bounds and estimates a role's KV pool. Sizes are in GiB, on one GPU. */
import { memoryGibOf } from '../catalogue/gpus.js';
import type { Budget } from '../engines/budget.js';
import type { Server, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { gpusOf } from '../engines/lowering.js';
import { gib } from '../engines/memory.js';
import { gpuOf } from '../launch/placement.js';
import { sweepsOf } from '../sweeps.js';
import { type CacheCost, leastTokenBytes, likelyCost } from './cache.js';
import { leastWeights, likelyWeights, weightsOf } from './weights.js';

export interface Pool {
  readonly fraction: number;
  readonly weights: number;
  readonly pool: number;
  /** What the engine refuses to start without. */
  readonly need: number;
  /** Left out if the model's cache is unknown. */
  readonly tokenBytes?: number;
}

export interface Estimate {
  readonly budget: Budget;
  readonly total: number;
  /** No start-up can do better, so only this may give an error. */
  readonly ceiling: Pool;
  readonly likely: Pool;
  readonly cost?: CacheCost;
}

/** Or why there is none. */
export function estimate(subject: Subject, server: Server, fraction?: number): Estimate | string {
  const { model, cluster, deployment } = subject;
  const { memory, title } = engines[deployment.engine];
  const gpu = gpuOf(cluster, server.role);
  const total = gpu && memoryGibOf(gpu);
  const weights = weightsOf(model);
  if (!gpu) return 'The cluster has no GPUs.';
  if (!memory) return `How ${title} divides a GPU's memory is not known.`;
  if (!total) return `The memory of a ${gpu.type} is not known. Set the cluster's gpu.memoryGib.`;
  if (!weights) return `The size of ${model.id} is not known. \`benchsmith model\` reads it from config.json.`;
  const budget = memory.budget(server, subject, { type: gpu.type, gib: total });
  if (typeof budget === 'string') return `The flag ${budget} changes what a GPU holds.`;

  const { fixedPool, storage, mustHold = 0 } = budget;
  const given = fraction ?? budget.fraction.given;
  const [most, usual] = [given ?? budget.fraction.most, given ?? budget.fraction.usual];
  const least = leastWeights(weights, server, budget);
  const loaded = likelyWeights(weights, server, budget, model, gpu);
  const leastBytes = model.cache && leastTokenBytes(model, model.cache, server.layout, storage);
  const cost = model.cache && likelyCost(model, model.cache, server, storage);
  const bound = budget.fraction.isOfRest ? most * (total - least) : most * total - least;
  return {
    budget,
    total,
    cost,
    ceiling: {
      fraction: most,
      weights: least,
      pool: fixedPool ? Math.min(fixedPool.gib, total - least) : bound,
      need: ((leastBytes ?? 0) * mustHold) / gib,
      tokenBytes: leastBytes,
    },
    likely: {
      fraction: usual,
      weights: loaded,
      pool: fixedPool ? Math.min(fixedPool.gib, total - loaded) : budget.expectedPool(usual, total, loaded),
      need: ((cost?.token ?? 0) * mustHold) / gib,
      tokenBytes: cost?.token,
    },
  };
}

export const isEnough = ({ pool, need }: Pool): boolean => pool > need;

/** The pools of one worker. A request must fit in one of them. */
export const replicasOf = ({ layout, worldSize }: Server): number =>
  layout.dp * layout.dwdp * Math.max(Math.floor(worldSize / gpusOf(layout)), 1);

/** The tokens that the role holds of the longest request of known length. */
export function longestRequest(subject: Subject, { role }: Server): number | undefined {
  const lengths = sweepsOf(subject).map(({ isl, osl }) => (role.name === 'prefill' ? isl : isl + osl));
  return lengths.length > 0 ? Math.max(...lengths) : undefined;
}

/** What one pool likely holds. Undefined where a token has no one cost. */
export function capacityOf(
  { likely, cost, budget }: Estimate,
  { model }: Subject,
): { readonly tokens: number; requests(length: number): number } | undefined {
  const { stateShare, windowShare } = budget.storage;
  if (!cost || (model.cache?.kind === 'compressed' && !windowShare)) return undefined;
  const bytes = Math.max(likely.pool, 0) * gib;
  const forStates = cost.state > 0 && stateShare ? stateShare * bytes : undefined;
  const tokens = Math.floor(Math.min((bytes - (forStates ?? 0)) / cost.token, budget.tokenCap?.tokens ?? Infinity));
  const requests = (length: number): number =>
    forStates === undefined ? bytes / (length * cost.token + cost.state + cost.window(length)) : forStates / cost.state;
  return { tokens, requests: (length) => Math.floor(Math.min(requests(length), tokens / length)) };
}
