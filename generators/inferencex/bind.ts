import { isObject, merge } from '../../dsl/data.js';
import type { Row } from '../../dsl/inferencex/row.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { words } from '../../dsl/srt/keys.js';

const everywhere = words(`
  MODEL CONC CONC_LIST IMAGE MODEL_PREFIX FRAMEWORK PRECISION DISAGG DURATION MAX_MODEL_LEN KV_OFFLOAD_BACKEND
  KV_OFFLOAD_BACKEND_METADATA ROUTER_METADATA KV_P2P_TRANSFER POWER REQUIRE_POWER IS_AGENTIC SCENARIO_TYPE RUN_EVAL
  EVAL_ONLY`);
const fixed = words('ISL OSL RANDOM_RANGE_RATIO USE_CHAT_TEMPLATE');
const agentic = words('RESULT_DIR AGENTIC_OUTPUT_DIR HF_HUB_CACHE HUGGINGFACE_HUB_CACHE');
const singleNode = words('TP EP_SIZE PP_SIZE DCP_SIZE PCP_SIZE DP_ATTENTION GPU_COUNT');
const multinode = [
  ...words('SPEC_DECODING KV_OFFLOADING TOTAL_CPU_DRAM_GB PREFILL_DWDP_SIZE'),
  ...words('NUM_WORKERS TP PP_SIZE DCP_SIZE PCP_SIZE EP DP_ATTN').flatMap((name) => [
    `PREFILL_${name}`,
    `DECODE_${name}`,
  ]),
];
const multinodeAgentic = words('AIPERF_DATASET_MMAP_CACHE_DIR IS_MULTINODE ENABLE_AGENTX_POWER');

/** The client variables that InferenceX's workflow or launcher sets. It rejects a fragment that holds one. */
export function boundVariables(row: Row): string[] {
  const lane = row['scenario-type'] ? [...agentic, ...(row.prefill ? multinodeAgentic : [])] : fixed;
  return [...everywhere, ...lane, ...(row.prefill ? multinode : singleNode)];
}

/** InferenceX's `configs/srt-recipes/telemetry-dcgm.yaml`. */
const sharedTelemetry = {
  enabled: true,
  collect_interval_ms: 1000,
  storage_subdir: 'power',
  required: true,
  startup_timeout_seconds: 120,
  request_timeout_seconds: 2,
  dcgm_exporter: {
    container_image: 'dcgm-exporter',
    command: 'dcgm-exporter --collect-interval=100 --address :{port} -f /configs/dcgm-counters-noprof.csv',
  },
};

function boundEnv(row: Row): JsonObject {
  if (row['scenario-type']) return row.prefill ? {} : { MODEL: row.model };
  const lengths = { ISL: String(row.isl), OSL: String(row.osl) };
  if (row.prefill) return lengths;
  const template = String(row['spec-decoding'] !== 'none');
  return { ...lengths, MODEL: row.model, RANDOM_RANGE_RATIO: '0.8', USE_CHAT_TEMPLATE: template };
}

/** What InferenceX fingerprints: the fragment over its shared blocks, filled in from the row, less its name. */
export function boundRecipe({ name, ...fragment }: JsonObject, row: Row): JsonObject {
  const folder = row.prefill ? 'multi_node' : 'single_node';
  const client = row['scenario-type'] ? 'srt_agentic.sh' : `${folder}/srt_fixed_sequence.sh`;
  const shared = {
    benchmark: { type: 'custom', command: `bash /infmax-workspace/benchmarks/${client}` },
    ...(row.power && { telemetry: sharedTelemetry }),
  };
  const { model, container } = isObject(fragment.identity) ? fragment.identity : ({} as JsonObject);
  const identity = {
    ...(isObject(model) && { model: { repo: row.model } }),
    ...(isObject(container) && { container: { image: row.image.replace('#', '/') } }),
  };
  return merge(merge<JsonObject>(shared, fragment), {
    model: { path: `hf:${row.model}`, container: row.image, precision: row.precision },
    benchmark: { env: boundEnv(row) },
    ...(fragment.identity !== undefined && { identity }),
  });
}
