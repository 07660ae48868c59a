import { z } from 'zod';
import { layoutName } from '../dsl/builder/layout.js';
import { Problem } from '../dsl/problem.js';
import { parse } from '../dsl/schema/parse.js';
import type { Env, JsonObject } from '../dsl/schema/values.js';
import { parseJson } from './read.js';

/** The like workers of one role. */
export interface Pool {
  readonly workers: number;
  /** Physical, of all the workers. */
  readonly gpus: number;
  readonly tp: number;
  readonly pp: number;
  readonly dcp: number;
  readonly pcp: number;
  readonly dwdp: number;
  readonly ep: number;
  readonly dpAttention: boolean;
  readonly hardware?: string;
}

/** InferenceX's label variables, parsed. As there, aggregated workers count as prefill, and decode has no GPUs. */
export interface Labels {
  readonly env: Env;
  readonly multinode: boolean;
  readonly disagg: boolean;
  readonly prefill: Pool;
  readonly decode: Pool;
  readonly gpus: number;
}

const idle: Pool = { workers: 0, gpus: 0, tp: 0, pp: 1, dcp: 1, pcp: 1, dwdp: 1, ep: 0, dpAttention: false };
const common = ['RUNNER_TYPE', 'FRAMEWORK', 'PRECISION', 'SPEC_DECODING', 'DISAGG', 'MODEL_PREFIX', 'IMAGE'];
const perRole = ['GPUS', 'NUM_WORKERS', 'TP', 'EP', 'DP_ATTN'];

export const isOn = (value: string | undefined): boolean => /^(true|1|yes)$/i.test(value?.trim() ?? '');

const invalid = (message: string): Problem => new Problem('invalid-labels', message);

export function wholeNumber(env: Env, name: string, least: number, fallback?: number): number {
  const value = env[name]?.trim();
  if (!value && fallback !== undefined) return fallback;
  if (/^\d+$/.test(value ?? '') && Number(value) >= least) return Number(value);
  throw invalid(`${name} must be a whole number of at least ${least} (got ${JSON.stringify(value ?? '')}).`);
}

function sizesOf(env: Env, prefix: string): Pick<Pool, 'pp' | 'dcp' | 'pcp' | 'dwdp'> {
  const size = (name: string): number => wholeNumber(env, `${prefix}${name}_SIZE`, 1, 1);
  return { pp: size('PP'), dcp: size('DCP'), pcp: size('PCP'), dwdp: size('DWDP') };
}

function singleNodePool(env: Env): Pool {
  const sizes = sizesOf(env, '');
  const [tp, ep] = [wholeNumber(env, 'TP', 1), wholeNumber(env, 'EP_SIZE', 1)];
  const perWorker = tp * sizes.pp * sizes.pcp;
  // InferenceX's single-node jobs have one worker. Ours may have several, and then only this count shows it.
  const gpus = wholeNumber(env, 'PREFILL_GPUS', 1, perWorker);
  return { ...sizes, workers: Math.ceil(gpus / perWorker), gpus, tp, ep, dpAttention: isOn(env.DP_ATTENTION) };
}

function rolePool(env: Env, role: 'PREFILL' | 'DECODE'): Pool {
  const whole = (name: string): number => wholeNumber(env, `${role}_${name}`, role === 'PREFILL' ? 1 : 0);
  const gpus = whole('GPUS');
  return {
    ...(gpus > 0 ? { ...sizesOf(env, `${role}_`), gpus, tp: whole('TP'), ep: whole('EP') } : idle),
    workers: whole('NUM_WORKERS'),
    dpAttention: isOn(env[`${role}_DP_ATTN`]),
    hardware: env[`${role}_HARDWARE`] || undefined,
  };
}

/** Throws a `Problem` that lists every missing variable, those in `alsoRequired` included. */
export function parseLabels(env: Env, alsoRequired: readonly string[] = []): Labels {
  const [multinode, disagg] = [isOn(env.IS_MULTINODE), isOn(env.DISAGG)];
  const topology = multinode
    ? ['PREFILL', 'DECODE'].flatMap((role) => perRole.map((name) => `${role}_${name}`))
    : ['TP', 'EP_SIZE', 'DP_ATTENTION'];
  const missing = [...common, ...alsoRequired, ...topology].filter((name) => env[name] === undefined);
  if (missing.length > 0) throw invalid(`These label variables are not set: ${missing.join(', ')}. Set them.`);
  if (disagg && !multinode) throw invalid('DISAGG is true, which InferenceX allows only with IS_MULTINODE=true.');

  const prefill = multinode ? rolePool(env, 'PREFILL') : singleNodePool(env);
  const decode = multinode ? rolePool(env, 'DECODE') : idle;
  if (!prefill.hardware !== !decode.hardware)
    throw invalid('Set both PREFILL_HARDWARE and DECODE_HARDWARE, or neither.');
  return { env, multinode, disagg, prefill, decode, gpus: prefill.gpus + decode.gpus };
}

/** A variable that holds `{"name": ..., "version": ...}`, or undefined where it is empty. */
export function componentIn(env: Env, name: string): JsonObject | undefined {
  const value = env[name];
  if (!value || value === 'null') return undefined;
  try {
    return parse(z.strictObject({ name: z.string().min(1), version: z.string().optional() }), parseJson(value), name);
  } catch {
    throw invalid(`${name} must be JSON such as {"name":"x","version":"1.0"} (got ${JSON.stringify(value)}).`);
  }
}

function describePool(pool: Pool): string {
  return layoutName({ ...pool, dp: pool.dpAttention ? pool.tp : 1 }).toUpperCase();
}

/** `TP8`, `2x TP8PP2`, or `1P TP8 + 2D DEP8`. */
export function describeTopology({ prefill, decode }: Labels): string {
  if (decode.gpus > 0)
    return `${prefill.workers}P ${describePool(prefill)} + ${decode.workers}D ${describePool(decode)}`;
  return `${prefill.workers > 1 ? `${prefill.workers}x ` : ''}${describePool(prefill)}`;
}

export function describeHardware({ env, prefill, decode }: Labels): string {
  if (prefill.hardware !== decode.hardware) return `${prefill.hardware} + ${decode.hardware}`;
  return prefill.hardware ?? (env.RUNNER_TYPE ?? '').replace(/^cluster:/, '');
}
