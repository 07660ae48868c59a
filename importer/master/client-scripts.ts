// How a recipe calls one of InferenceX's client scripts.
import { textVariables } from '../../dsl/inferencex/env.js';
import { containerPaths } from '../../dsl/launch/paths.js';

export interface ClientScript {
  readonly kind: 'agentic' | 'fixedSeq';
  readonly isMultinode: boolean;
  readonly trustsRemoteCode: boolean;
  /** The replay from before the launcher simulated acceptance unasked. */
  readonly isEarlier: boolean;
}

const command = new RegExp(
  `^(?:bash +)?${containerPaths.inferencex}/(?:inferencex-e2e/)?benchmarks/` +
    '(?:(?<replay>(?:multi_node/)?(?:agentic_srt|srt_agentic))\\.sh|' +
    '(?<nodes>single|multi)_node/srt_fixed_sequence\\.sh(?<trust> +--trust-remote-code)?)$',
);

/** Undefined for any other command, and so for one that does more than call the script. */
export function clientScriptOf(text: unknown): ClientScript | undefined {
  const { replay, nodes, trust } = command.exec(String(text).trim())?.groups ?? {};
  if (!replay && !nodes) return undefined;
  return {
    kind: replay ? 'agentic' : 'fixedSeq',
    isMultinode: nodes === 'multi',
    trustsRemoteCode: nodes === 'multi' || trust !== undefined,
    isEarlier: replay?.endsWith('agentic_srt') ?? false,
  };
}

const wiring = `INFMAX_CONTAINER_WORKSPACE PORT SERVED_MODEL_NAME RESULT_DIR RESULT_FILENAME AGENTIC_OUTPUT_DIR
  IS_AGENTIC RUN_EVAL EVAL_ONLY GPU_MONITOR_INTERVAL`;
const labels = `IS_MULTINODE DISAGG ROUTER_METADATA KV_P2P_TRANSFER SCENARIO_TYPE TOTAL_CPU_DRAM_GB RECIPE_FINGERPRINT
  KV_OFFLOADING KV_OFFLOAD_BACKEND KV_OFFLOAD_BACKEND_METADATA ISL OSL`;
const own = new Set([...`${wiring} ${labels}`.split(/\s+/), ...Object.keys(textVariables)]);
const layoutLabel =
  /^((PREFILL_|DECODE_)?(TP|(PP|DCP|PCP|DWDP|DP)_SIZE)|EP_SIZE|DP_ATTENTION|(PREFILL|DECODE)_(NUM_WORKERS|EP|DP_ATTN|GPUS|HARDWARE))$/;

/** Whether a variable only labels the result, or tells the script where things are. A job writes those from what it runs. */
export const isLaunchersOwn = (variable: string): boolean => own.has(variable) || layoutLabel.test(variable);
