import { FlagSet } from '../../flags/flag-set.js';
import { canonicalName } from '../../flags/names.js';
import type { Flags } from '../../schema/values.js';
import { largest } from '../checking.js';
import type { Graphs } from '../engine.js';

export const canonicalFlag = (flag: string): string => canonicalName('sglang', flag);

export const flagSet = (flags: Flags): FlagSet => new FlagSet(flags, canonicalFlag);

const graphFlags = ['cuda-graph-bs', 'cuda-graph-bs-decode', 'cuda-graph-max-bs', 'cuda-graph-max-bs-decode'];

export const graphs: Graphs = {
  flags: graphFlags,
  unit: 'requests',
  capsEachRank: false,
  // A list of sizes overrides a maximum.
  size: (flags) =>
    flags.on('disable-cuda-graph') ? 0 : largest(graphFlags.map((flag) => flags.get(flag)).find(Boolean)),
};

/** InferenceX's single-node launcher checks SGLang's layout against the row, and knows no alias of these two flags. */
export function inLongSpellings(flags: Flags): Flags {
  const long = new Map(['tensor-parallel-size', 'data-parallel-size'].map((name) => [canonicalFlag(name), name]));
  const respelt = Object.entries(flags).map(([name, value]) => [long.get(canonicalFlag(name)) ?? name, value]);
  return { 'tensor-parallel-size': 1, ...(Object.fromEntries(respelt) as Flags) };
}
