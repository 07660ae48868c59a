import { componentIn, type Labels, type Pool } from './labels.js';

/** An object to be written as JSON, which drops the undefined fields. */
export type Fields = Readonly<Record<string, unknown>>;

function poolFields(prefix: string, pool: Pool): Fields {
  const fields = {
    tp: pool.tp,
    pp: pool.pp,
    dcp_size: pool.dcp,
    pcp_size: pool.pcp,
    dwdp_size: pool.dwdp > 1 ? pool.dwdp : undefined,
    ep: pool.ep,
    dp_attention: String(pool.dpAttention),
    num_workers: prefix ? pool.workers : undefined,
  };
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [prefix + name, value]));
}

/** The fields by which InferenceX's dashboard files a result. */
export function labelFields(labels: Labels, model: string, conc: number): Fields {
  const { env, prefill, decode } = labels;
  const roles = {
    ...poolFields('prefill_', prefill),
    ...poolFields('decode_', decode),
    num_prefill_gpu: prefill.gpus,
    num_decode_gpu: decode.gpus,
    prefill_hw: prefill.hardware,
    decode_hw: decode.hardware,
  };
  return {
    hw: env.RUNNER_TYPE,
    conc,
    image: env.IMAGE,
    model,
    infmax_model_prefix: env.MODEL_PREFIX,
    framework: env.FRAMEWORK,
    precision: env.PRECISION,
    spec_decoding: env.SPEC_DECODING,
    disagg: labels.disagg,
    recipe_fingerprint: env.RECIPE_FINGERPRINT ?? '',
    router: componentIn(env, 'ROUTER_METADATA'),
    kv_p2p_transfer: env.KV_P2P_TRANSFER || undefined,
    is_multinode: labels.multinode,
    ...(labels.multinode ? roles : poolFields('', prefill)),
  };
}
