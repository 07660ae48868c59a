/** The values that SGLang settles on before it checks them. */
import type { Env } from '../../schema/values.js';
import { chosen, isDeepSeekV4, type Worker } from '../rules.js';

export interface Derived {
  readonly algorithm: string | undefined;
  readonly a2a: string;
  /** Undefined where it is left to the engine. */
  readonly runner: string | undefined;
  /** The attention backends of the prefill and the decode phase, where the role's choice is the one used. */
  readonly attention: readonly [prefill: string | undefined, decode: string | undefined];
  readonly kvDtype: string | undefined;
  /** The most prompt tokens that one attention replica takes in a step, if the role sets that and does prefill. */
  readonly chunk: number | undefined;
  readonly hasRadixCache: boolean;
  /** How the prefix cache keeps linear attention's state. Undefined for a model that is not known to have any. */
  readonly strategy: string | undefined;
  readonly hasHiCache: boolean;
  readonly hasPrefillCp: boolean;
  /** Under prefill CP it chooses the expert and DP settings of DeepSeek's family itself, and this may be one of them. */
  readonly isRearranged: boolean;
  readonly isV4: boolean;
  /** DeepSeek's sparse attention, as in V3.2 and GLM-5. */
  readonly isSparse: boolean;
}

export const isOn = (env: Env, variable: string): boolean => /^(1|true|yes|y)$/i.test(env[variable] ?? '');

export function derive({ name, flags, env, layout, model, prefixCaching }: Worker): Derived {
  const isV4 = isDeepSeekV4(model.architecture);
  // DeepSeek-V4 has a backend of its own, which replaces this one.
  const attention = isV4 ? undefined : flags.text('attention-backend');
  const chunk = name === 'decode' ? 0 : (flags.number('chunked-prefill-size') ?? 0);
  const runner = chosen(flags.get('moe-runner-backend'));
  return {
    algorithm: flags.text('speculative-algorithm')?.toUpperCase().replace('NEXTN', 'EAGLE'),
    a2a: isOn(env, 'SGLANG_OPT_USE_DEEPGEMM_MEGA_MOE')
      ? 'megamoe'
      : (flags.text('moe-a2a-backend')?.replace('_nvlink_one_sided', '') ?? 'none'),
    // With MXFP8 it replaces a runner that does not suit.
    runner: flags.text('quantization') === 'mxfp8' ? undefined : runner,
    attention: [
      flags.text('prefill-attention-backend') ?? attention,
      flags.text('decode-attention-backend') ?? attention,
    ],
    kvDtype: chosen(flags.get('kv-cache-dtype')),
    chunk: chunk > 0 ? Math.floor(chunk / layout.dp) : undefined,
    hasRadixCache: name === 'decode' ? flags.on('disaggregation-decode-enable-radix-cache') : prefixCaching,
    strategy:
      model.cache?.linear &&
      (flags.text('mamba-radix-cache-strategy') ?? flags.text('mamba-scheduler-strategy') ?? 'auto'),
    hasHiCache: flags.on('enable-hierarchical-cache'),
    hasPrefillCp: flags.on('enable-prefill-cp'),
    isRearranged: flags.on('enable-prefill-cp') && model.cache?.kind !== 'heads',
    isV4,
    isSparse: model.cache?.kind === 'latent' && model.cache.index !== undefined,
  };
}
