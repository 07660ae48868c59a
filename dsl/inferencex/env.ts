/** Labels as the variables of InferenceX's workflow. With them, a recipe alone can label its results. */
import { mapValues } from '../data.js';
import { memoizeLast } from '../flags/memoize.js';
import type { Allocation } from '../schema/allocation.js';
import type { Stage } from '../schema/stage.js';
import type { Env } from '../schema/values.js';
import { clientLabels, type Labels } from './labels.js';
import type { Pool } from './row.js';

export const textVariables = {
  BENCHMARK_NAME: 'benchmark',
  EXP_NAME: 'exp-name',
  MODEL: 'model',
  MODEL_PREFIX: 'model-prefix',
  PRECISION: 'precision',
  FRAMEWORK: 'framework',
  IMAGE: 'image',
  RUNNER_TYPE: 'runner',
  SPEC_DECODING: 'spec-decoding',
} as const;

function poolVariables(role: string, pool: Pool): object {
  const { workers, tp, ep, dpAttention, hardware, pp, dcp, pcp, dwdp, dp } = pool;
  const sizes = { PP_SIZE: pp, DCP_SIZE: dcp, PCP_SIZE: pcp, DWDP_SIZE: dwdp, DP_SIZE: dp };
  if (!role) return { TP: tp, EP_SIZE: ep, DP_ATTENTION: dpAttention, ...sizes };
  const own = { NUM_WORKERS: workers, TP: tp, EP: ep, DP_ATTN: dpAttention, ...sizes, HARDWARE: hardware };
  return Object.fromEntries(Object.entries(own).map(([name, value]) => [role + name, value]));
}

/** Every variable that a reader of these labels looks at, and undefined for one that must stay unset. */
export const labelVariables: (labels: Labels) => Readonly<Partial<Env>> = memoizeLast((labels: Labels) => {
  const { multinode, prefill, decode } = labels;
  const values = {
    ...mapValues(textVariables, (key) => labels[key]),
    IS_MULTINODE: multinode,
    DISAGG: labels.disagg ?? false,
    ROUTER_METADATA: JSON.stringify(labels.router),
    KV_P2P_TRANSFER: labels['kv-p2p-transfer'],
    ...poolVariables(multinode ? 'PREFILL_' : '', prefill),
    ...(multinode && poolVariables('DECODE_', decode)),
    // Physical counts: workers x tp would overstate the throughput per GPU of a layout with PP, PCP or DWDP.
    PREFILL_GPUS: prefill.gpus,
    DECODE_GPUS: decode.gpus,
    ISL: labels.isl ?? 0,
    OSL: labels.osl ?? 0,
    SCENARIO_TYPE: labels['scenario-type'],
    KV_OFFLOADING: labels['kv-offloading'],
    KV_OFFLOAD_BACKEND: labels['kv-offload-backend']?.name,
    KV_OFFLOAD_BACKEND_METADATA: JSON.stringify(labels['kv-offload-backend']),
    TOTAL_CPU_DRAM_GB: labels['total-cpu-dram-gb'],
    RECIPE_FINGERPRINT: labels['recipe-fingerprint'],
  };
  return mapValues(values, (value) => value?.toString());
});

/** InferenceX defines most absent sizes as 1, so only the others take a line of review. */
export function labelEnv(allocation: Allocation, stage?: Stage): Env {
  const isWritten = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && !(value === '1' && /(?<!EP)_SIZE$/.test(name));
  return Object.fromEntries(Object.entries(labelVariables(clientLabels(allocation, stage))).filter(isWritten)) as Env;
}
