import type { Allocation } from '../schema/allocation.js';
import type { Env } from '../schema/values.js';
import type { Worker } from './labels.js';
import { type Row, rowOf } from './row.js';

type Labels = Readonly<Record<string, string | number | boolean | object | undefined>>;

/** The variables with which InferenceX's workflow labels a job. With them, a recipe alone can label its results. */
export function labelEnv(allocation: Allocation): Env {
  const row = rowOf(allocation, allocation.stages[0]!);
  const [prefillGpus, decodeGpus = 0] = allocation.deployment.roles.map((role) => role.workers * role.gpus);
  const labels: Labels = {
    BENCHMARK_NAME: allocation.benchmark,
    EXP_NAME: row['exp-name'],
    MODEL: row.model,
    MODEL_PREFIX: row['model-prefix'],
    PRECISION: row.precision,
    FRAMEWORK: row.framework,
    IMAGE: row.image,
    RUNNER_TYPE: row.runner,
    SPEC_DECODING: row['spec-decoding'],
    IS_MULTINODE: allocation.labels.multinode,
    DISAGG: row.disagg ?? false,
    ROUTER_METADATA: row.router,
    KV_P2P_TRANSFER: row['kv-p2p-transfer'],
    ...topology(row),
    // Physical counts: workers x tp would overstate the throughput per GPU of a layout with PP, PCP or DWDP.
    PREFILL_GPUS: prefillGpus,
    DECODE_GPUS: decodeGpus,
    ISL: row.isl ?? 0,
    OSL: row.osl ?? 0,
    SCENARIO_TYPE: row['scenario-type'],
    KV_OFFLOADING: row['kv-offloading'],
    KV_OFFLOAD_BACKEND: row['kv-offload-backend']?.name,
    KV_OFFLOAD_BACKEND_METADATA: row['kv-offload-backend'],
    TOTAL_CPU_DRAM_GB: row['total-cpu-dram-gb'],
  };
  return Object.fromEntries(
    Object.entries(labels)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, typeof value === 'object' ? JSON.stringify(value) : String(value)]),
  );
}

function topology(row: Row): Labels {
  if (row.prefill && row.decode) return { ...roleLabels('PREFILL', row.prefill), ...roleLabels('DECODE', row.decode) };
  return { TP: row.tp, EP_SIZE: row.ep, DP_ATTENTION: row['dp-attn'], ...rareSizes(row) };
}

function roleLabels(role: string, worker: Worker): Labels {
  const labels = {
    NUM_WORKERS: worker['num-worker'],
    TP: worker.tp,
    EP: worker.ep,
    DP_ATTN: worker['dp-attn'],
    ...rareSizes(worker),
    HARDWARE: worker.hardware,
  };
  return Object.fromEntries(Object.entries(labels).map(([name, value]) => [`${role}_${name}`, value]));
}

/** InferenceX defines an absent one of these as 1, so only the others take a line of review. */
function rareSizes(worker: Partial<Worker>): Labels {
  const sizes = {
    PP_SIZE: worker.pp,
    DCP_SIZE: worker['dcp-size'],
    PCP_SIZE: worker['pcp-size'],
    DWDP_SIZE: worker['dwdp-size'],
  };
  return Object.fromEntries(Object.entries(sizes).filter(([, size]) => size !== 1));
}
