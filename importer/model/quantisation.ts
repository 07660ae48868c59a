/** How a checkpoint stores its weights. Where it mixes formats, the narrowest counts, so that no size is too large. */
import { type Config, type Fields, fieldsOf } from './config.js';

export interface Quantisation {
  readonly precision: string;
  /** Of one weight of a routed expert, with its scales. */
  readonly expertBytes: number;
  /** The mean for one weight of such a module, over the layers. */
  bytesOf(module: 'self_attn' | 'linear_attn' | 'shared_experts?' | 'mlp'): number;
  readonly block?: number;
  readonly hasFp8Cache: boolean;
}

interface Format {
  readonly precision: string;
  readonly bytes: number;
}

const formats: readonly (readonly [RegExp, Format])[] = [
  [/nvfp4/, { precision: 'fp4', bytes: 0.5625 }],
  [/fp4/, { precision: 'fp4', bytes: 0.53125 }],
  [/int4|w4/, { precision: 'int4', bytes: 0.5 }],
  [/mxfp8/, { precision: 'fp8', bytes: 1.03125 }],
  [/fp8/, { precision: 'fp8', bytes: 1 }],
  [/int8|w8/, { precision: 'int8', bytes: 1 }],
];

const named = (name: unknown): Format | undefined =>
  formats.find(([pattern]) => pattern.test(String(name).toLowerCase()))?.[1];

const narrowest = (names: readonly unknown[]): Format | undefined =>
  names.flatMap((name) => named(name) ?? []).sort((one, other) => one.bytes - other.bytes)[0];

/** The format's name, as each quantiser gives it. */
function namesIn(settings: Fields): unknown[] {
  const groups = Object.values(fieldsOf(settings.config_groups)).map((group) => {
    const { type, num_bits: bits, group_size: size } = fieldsOf(fieldsOf(group).weights);
    return type === 'int' ? `int${String(bits)}` : `${size === 16 ? 'nv' : ''}fp${String(bits)}`;
  });
  return [
    ...groups,
    ...Object.values(fieldsOf(settings.quantized_layers)).map((layer) => fieldsOf(layer).quant_algo),
    settings.quant_algo,
    settings.quant_method,
    `int${String(settings.bits ?? settings.w_bit)}`,
    settings.load_in_4bit ? 'int4' : settings.load_in_8bit && 'int8',
    fieldsOf(fieldsOf(settings.global_quant_config).weight).dtype,
  ];
}

/** The share of the layers in which the whole of this module is left at 16 bits. */
function excludedShare(settings: Fields, module: string, layers: number): number {
  const lists = ['ignore', 'exclude', 'exclude_modules', 'modules_to_not_convert', 'ignored_layers'];
  const whole = new RegExp(`${module}\\.?\\*?$`);
  const names = lists.flatMap((list) => [settings[list]].flat().map(String)).filter((name) => whole.test(name));
  const numbers = new Set(names.map((name) => /layers\.(\d+)/.exec(name)?.[1]));
  return numbers.has(undefined) ? 1 : Math.min(numbers.size / layers, 1);
}

/** `beside` is hf_quant_config.json. Undefined for a format that is not known. */
export function quantisationOf(config: Config, layers: number, beside: Fields): Quantisation | undefined {
  const own = fieldsOf(config.fields.quantization_config ?? config.fields.compression_config);
  const settings = { ...fieldsOf(beside.quantization), ...own };
  if (Object.keys(settings).length === 0) {
    // Engines load 32-bit weights at 16 bits.
    const precision = /^float(16|32)$/.test(String(config.fields.dtype ?? config.fields.torch_dtype)) ? 'fp16' : 'bf16';
    return { precision, expertBytes: 2, bytesOf: () => 2, hasFp8Cache: false };
  }
  const format = narrowest(namesIn(settings));
  if (!format) return undefined;
  const experts = narrowest([config.fields.expert_dtype, ...namesIn(settings)])!;
  const mixed = Object.entries(fieldsOf(settings.quantized_layers));
  const [block] = [settings.weight_block_size].flat();
  return {
    precision: experts.precision,
    expertBytes: experts.bytes,
    bytesOf(module) {
      const listed = mixed.filter(([name]) => new RegExp(`${module}\\.(?!experts)`).test(name));
      const names = [...listed.map(([, layer]) => fieldsOf(layer).quant_algo), settings.quant_method];
      const bytes = mixed.length > 0 ? (narrowest(names)?.bytes ?? 2) : format.bytes;
      return bytes + (2 - bytes) * excludedShare(settings, module, layers);
    },
    block: experts.precision === 'fp8' && typeof block === 'number' && block > 1 ? block : undefined,
    hasFp8Cache: /fp8/i.test(String(settings.kv_cache_quant_algo)) || fieldsOf(settings.kv_cache_scheme).num_bits === 8,
  };
}
