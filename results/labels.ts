/** Reads labels from variables, for results that come with no plan. */
import { z } from 'zod';
import { gpusOf } from '../dsl/engines/lowering.js';
import { textVariables } from '../dsl/inferencex/env.js';
import { type Labels, onOneNode } from '../dsl/inferencex/labels.js';
import type { Pool } from '../dsl/inferencex/row.js';
import { Problem } from '../dsl/problem.js';
import type { Env } from '../dsl/schema/values.js';

const common = ['RUNNER_TYPE', 'FRAMEWORK', 'PRECISION', 'SPEC_DECODING', 'DISAGG', 'MODEL_PREFIX', 'IMAGE'];
const perRole = ['GPUS', 'NUM_WORKERS', 'TP', 'EP', 'DP_ATTN'];

export const isOn = (value: string | undefined): boolean => /^(true|1|yes)$/i.test(value?.trim() ?? '');

const invalid = (message: string): Problem => new Problem('invalid-labels', message);

function wholeNumber(env: Env, name: string, least: number, fallback?: number): number {
  const value = env[name]?.trim();
  if (!value && fallback !== undefined) return fallback;
  if (/^\d+$/.test(value ?? '') && Number(value) >= least) return Number(value);
  throw invalid(`${name} must be a whole number of at least ${least} (got ${JSON.stringify(value ?? '')}).`);
}

/** A variable that holds `{"name": ..., "version": ...}`, or undefined where it is empty. */
function componentIn(env: Env, name: string): Labels['router'] {
  const value = env[name];
  if (!value || value === 'null') return undefined;
  try {
    return z.strictObject({ name: z.string().min(1), version: z.string().optional() }).parse(JSON.parse(value));
  } catch {
    throw invalid(`${name} must be JSON such as {"name":"x","version":"1.0"} (got ${JSON.stringify(value)}).`);
  }
}

function poolIn(env: Env, role: string): Pool {
  const whole = (name: string, fallback?: number): number => wholeNumber(env, role + name, 1, fallback);
  const [tp, ep] = [whole('TP'), whole(role ? 'EP' : 'EP_SIZE')];
  const dpAttention = isOn(env[role ? `${role}DP_ATTN` : 'DP_ATTENTION']);
  const size = (name: string): number => whole(`${name}_SIZE`, 1);
  const sizes = { pp: size('PP'), dcp: size('DCP'), pcp: size('PCP'), dwdp: size('DWDP') };
  const layout = { tp, ep, dp: whole('DP_SIZE', dpAttention ? tp : 1), ...sizes, dpAttention };
  if (!role) return onOneNode({ ...layout, workers: 1, gpus: whole('PREFILL_GPUS', gpusOf(layout)) });
  const hardware = env[`${role}HARDWARE`] || undefined;
  return { ...layout, workers: whole('NUM_WORKERS'), gpus: whole('GPUS'), hardware };
}

/** Throws a `Problem` that lists every missing variable. With `needsLengths`, ISL and OSL are among them. */
export function parseLabels(env: Env, needsLengths = false): Labels {
  const [multinode, disagg] = [isOn(env.IS_MULTINODE), isOn(env.DISAGG)];
  const topology = multinode
    ? ['PREFILL', 'DECODE'].flatMap((role) => perRole.map((name) => `${role}_${name}`))
    : ['TP', 'EP_SIZE', 'DP_ATTENTION'];
  const missing = [...common, ...(needsLengths ? ['ISL', 'OSL'] : []), ...topology].filter(
    (name) => env[name] === undefined,
  );
  if (missing.length > 0) throw invalid(`These label variables are not set: ${missing.join(', ')}. Set them.`);
  if (disagg && !multinode) throw invalid('DISAGG is true, which InferenceX allows only with IS_MULTINODE=true.');
  if (multinode && !env.PREFILL_HARDWARE !== !env.DECODE_HARDWARE)
    throw invalid('Set both PREFILL_HARDWARE and DECODE_HARDWARE, or neither.');

  const prefill = poolIn(env, multinode ? 'PREFILL_' : '');
  const hasDecode = multinode && wholeNumber(env, 'DECODE_GPUS', 0) > 0;
  const workers = multinode ? wholeNumber(env, 'DECODE_NUM_WORKERS', 0) : 0;
  const idle = { ...prefill, workers, gpus: 0, dpAttention: multinode && isOn(env.DECODE_DP_ATTN) };
  const decode = hasDecode ? poolIn(env, 'DECODE_') : idle;
  const length = (name: string): number => (needsLengths ? wholeNumber(env, name, 1) : wholeNumber(env, name, 0, 0));
  return {
    ...Object.fromEntries(Object.entries(textVariables).map(([name, key]) => [key, env[name] ?? ''])),
    multinode,
    disagg,
    prefill,
    decode,
    gpus: prefill.gpus + decode.gpus,
    isl: length('ISL'),
    osl: length('OSL'),
    router: componentIn(env, 'ROUTER_METADATA'),
    'kv-p2p-transfer': env.KV_P2P_TRANSFER || undefined,
    'kv-offloading': env.KV_OFFLOADING || undefined,
    'kv-offload-backend': componentIn(env, 'KV_OFFLOAD_BACKEND_METADATA'),
    'total-cpu-dram-gb': wholeNumber(env, 'TOTAL_CPU_DRAM_GB', 0, 0),
    'recipe-fingerprint': env.RECIPE_FINGERPRINT,
  } as Labels;
}
