import { Problem } from '../problem.js';
import type { Parallelism, Speculation } from '../schema/deployment.js';
import type { RoleFacts, RoleIntent } from './engine.js';

export const oneGpu: Parallelism = { tp: 1, ep: 1, dp: 1, pp: 1, dcp: 1, pcp: 1, dwdp: 1 };

export const gpusOf = ({ tp, pp, pcp, dwdp }: Parallelism): number => tp * pp * pcp * dwdp;

/** A size of 1 is every engine's default, so it gets no flag. */
export const aboveOne = (size: number): number | undefined => (size > 1 ? size : undefined);

export function cannot(engine: string, what: string, remedy: string): Problem {
  return new Problem('engine-setting', `${engine} has no ${what}. ${remedy}`);
}

export function refuseSizes(engine: string, layout: Parallelism, sizes: readonly (keyof Parallelism)[]): void {
  const size = sizes.find((each) => layout[each] > 1);
  if (size) throw cannot(engine, `setting for ${size} ${layout[size]}`, 'Take it out of the layout, or use raw flags.');
}

/** For an engine on which `size` is a switch that covers all of a stage's ranks. */
export function requireAllRanks(engine: string, layout: Parallelism, size: 'ep' | 'dp'): void {
  if (layout[size] > 1 && layout[size] !== layout.tp)
    throw cannot(engine, `${size} ${layout[size]} within ${layout.tp} ranks`, `Make ${size} 1 or ${layout.tp}.`);
}

/** An engine's own word for a neutral setting. */
export function choose<Key extends string, Value>(
  engine: string,
  setting: string,
  choices: Partial<Record<Key, Value>>,
  key: Key,
): Value {
  const choice = choices[key];
  if (choice === undefined) throw cannot(engine, `${key} ${setting}`, `Use ${Object.keys(choices).join(' or ')}.`);
  return choice;
}

export function draftModelOf({ method, draftModel }: Speculation): string | undefined {
  if (method !== 'mtp' && method !== 'dspark' && draftModel === undefined)
    throw new Problem('engine-setting', `Speculation by ${method} needs a draft model. Give it a draftModel.`);
  return draftModel;
}

/** InferenceX files a separate language model as `draft_model`, and every kind of draft head as `mtp`. */
export function speculationFacts(separateModel: boolean, steps: number | undefined): RoleFacts['speculation'] {
  return { label: separateModel ? 'draft_model' : 'mtp', steps };
}

/** The whole gigabytes (10^9 bytes) of the offload budget that each of a node's ranks may take. */
export function gbPerRank({ offload, layout, gpusPerNode }: RoleIntent): number {
  const ranks = Math.min(gpusOf(layout), gpusPerNode ?? Infinity);
  const share = Math.floor((offload?.dramGb ?? 0) / ranks);
  if (share < 1)
    throw new Problem(
      'engine-setting',
      `An offload budget of ${offload?.dramGb} GB gives ${ranks} ranks under 1 GB each. Raise the utilization.`,
    );
  return share;
}

/** For settings whose "GB" is 2^30 bytes. */
export const inGib = (gb: number): number => Math.floor((gb * 1e10) / 2 ** 30) / 10;

export function lmcacheEnv(intent: RoleIntent): Record<string, string> {
  return {
    // Ranks must hash a prefix alike.
    PYTHONHASHSEED: '0',
    LMCACHE_LOCAL_CPU: 'True',
    LMCACHE_MAX_LOCAL_CPU_SIZE: String(inGib(gbPerRank(intent))),
  };
}
