import { layoutName } from '../dsl/builder/layout.js';
import { oneGpu } from '../dsl/engines/lowering.js';
import { type Labels, runnerName } from '../dsl/inferencex/labels.js';
import { type Pool, workerOf } from '../dsl/inferencex/row.js';

/** An object to be written as JSON, which drops the undefined fields. */
export type Fields = Readonly<Record<string, unknown>>;

/** In a result, InferenceX gives a role with no GPUs no layout either. */
export const reported = (pool: Pool): Pool => (pool.gpus > 0 ? pool : { ...pool, ...oneGpu, tp: 0, ep: 0 });

function poolFields(prefix: string, pool: Pool): Fields {
  const { 'num-worker': workers, 'dp-attn': dpAttention, hardware, ...sizes } = workerOf(pool);
  const fields = { ...sizes, dp_attention: String(dpAttention), num_workers: prefix ? workers : undefined };
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [prefix + name.replace('-', '_'), value]));
}

/** The fields by which InferenceX's dashboard files a result. */
export function labelFields(labels: Labels, model: string, conc: number): Fields {
  const { prefill, decode } = labels;
  const roles = {
    ...poolFields('prefill_', prefill),
    ...poolFields('decode_', reported(decode)),
    num_prefill_gpu: prefill.gpus,
    num_decode_gpu: decode.gpus,
    prefill_hw: prefill.hardware,
    decode_hw: decode.hardware,
  };
  return {
    hw: labels.runner,
    conc,
    image: labels.image,
    model,
    infmax_model_prefix: labels['model-prefix'],
    framework: labels.framework,
    precision: labels.precision,
    spec_decoding: labels['spec-decoding'],
    disagg: labels.disagg ?? false,
    recipe_fingerprint: labels['recipe-fingerprint'] ?? '',
    router: labels.router,
    kv_p2p_transfer: labels['kv-p2p-transfer'],
    is_multinode: labels.multinode,
    ...(labels.multinode ? roles : poolFields('', prefill)),
  };
}

/** `TP8`, `2x TP8PP2`, or `1P TP8 + 2D DEP8`. */
export function describeTopology({ prefill, decode }: Labels): string {
  const [first, second] = [prefill, decode].map((pool) => layoutName(pool).toUpperCase());
  if (decode.gpus > 0) return `${prefill.workers}P ${first} + ${decode.workers}D ${second}`;
  return `${prefill.workers > 1 ? `${prefill.workers}x ` : ''}${first}`;
}

export function describeHardware(labels: Labels): string {
  return [...new Set([labels.prefill.hardware, labels.decode.hardware])].join(' + ') || runnerName(labels);
}
