import { factsOf } from '../allocation.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';
import type { Stage } from '../schema/stage.js';

/** A role's workers, in InferenceX's keys. */
export type Worker = {
  readonly 'num-worker': number;
  readonly tp: number;
  readonly pp: number;
  readonly 'dcp-size': number;
  readonly 'pcp-size': number;
  readonly 'dwdp-size'?: number;
  readonly ep: number;
  readonly 'dp-attn': boolean;
  readonly hardware?: string;
};

/** Read from the flags, since those are what the engine obeys. */
function workerOf(allocation: Allocation, role: Role): Worker {
  const { cluster, deployment } = allocation;
  const { tp, pp, dcp, pcp, dwdp, ep, dp } = factsOf(allocation, role).layout;
  // InferenceX wants the hardware of both roles or of neither.
  const mixed = deployment.roles.some((each) => each.hardware);
  const gpu = role.hardware ? cluster.hardware[role.hardware]?.gpu : cluster.gpu;
  return {
    'num-worker': role.workers,
    tp,
    pp,
    'dcp-size': dcp,
    'pcp-size': pcp,
    ...(dwdp > 1 && { 'dwdp-size': dwdp }),
    ep,
    'dp-attn': dp > 1,
    ...(mixed && gpu && { hardware: gpu.type }),
  };
}

/** InferenceX spells aggregated serving as prefill workers, and a like decode role with none. */
export function workersOf(allocation: Allocation): { readonly prefill: Worker; readonly decode: Worker } {
  const [prefill, decode] = allocation.deployment.roles.map((role) => workerOf(allocation, role)) as [Worker, Worker?];
  return { prefill, decode: decode ?? { ...prefill, 'num-worker': 0 } };
}

/** Whether a stage replays traces, or is an eval that vouches for one that does. */
export function isAgentic(stage: Stage): boolean {
  if (stage.kind === 'custom') return stage.scenario === 'agentic-coding';
  return stage.kind === 'agentic' || stage.isl === 0;
}
