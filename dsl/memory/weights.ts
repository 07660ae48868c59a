import type { Budget } from '../engines/budget.js';
import type { Server } from '../engines/engine.js';
import { gib, isHopper } from '../engines/memory.js';
import type { Gpu } from '../schema/cluster.js';
import type { Parallelism } from '../schema/deployment.js';
import type { Model, Weights } from '../schema/model.js';

/** Norms, buffers and vision towers. Logged weights run 0.6% to 3.6% over the computed ones. */
const uncounted = 1.02;

/** The model's weights, unless it was spread from another checkpoint's. */
export function weightsOf({ id, precision, weights }: Model): Weights | undefined {
  return !weights?.of || (weights.of.id === id && weights.of.precision === precision) ? weights : undefined;
}

export const attentionTp = ({ tp, dp }: Parallelism): number => Math.max(tp / dp, 1);
const stageRanks = ({ tp, pcp, dwdp }: Parallelism): number => tp * pcp * dwdp;

/** In GiB. `spread` is the share of the split weights that all ranks divide, even under DP attention. */
function perGpu({ experts, split, whole }: Weights, layout: Parallelism, spread = 0): number {
  const gb = (experts + spread * split) / stageRanks(layout) + ((1 - spread) * split) / attentionTp(layout) + whole;
  return (gb * 1e9) / gib / layout.pp;
}

/** No engine holds less on its fullest GPU. */
export const leastWeights = (weights: Weights, { layout }: Server, { spreadUnderDp }: Budget): number =>
  perGpu(weights, layout, spreadUnderDp?.most);

/** With the draft layer, and what kernels pad or widen. */
export function likelyWeights(
  weights: Weights,
  server: Server,
  budget: Budget,
  { expertWidth }: Model,
  gpu: Gpu,
): number {
  const { layout, speculation, draftModel } = server;
  const { draft, widened = 0 } = weights;
  const paddedTo = weights.paddedTo && (budget.paddedTo ?? weights.paddedTo);
  const slice = expertWidth && expertWidth / Math.max((layout.tp * layout.pcp) / layout.ep, 1);
  const padding = slice && paddedTo ? (Math.ceil(slice / paddedTo) * paddedTo) / slice : 1;
  const experts = weights.experts * padding + (speculation && !draftModel ? draft : 0);
  const split = weights.split + (isHopper(gpu.type) ? widened : 0);
  return uncounted * perGpu({ ...weights, experts, split }, layout, budget.spreadUnderDp?.likely);
}
