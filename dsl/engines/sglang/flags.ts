import type { Flags } from '../../schema/values.js';
import { dashed, FlagSet } from '../flag-set.js';

const aliases: Readonly<Record<string, string>> = {
  'tensor-parallel-size': 'tp-size',
  tp: 'tp-size',
  'data-parallel-size': 'dp-size',
  dp: 'dp-size',
  'expert-parallel-size': 'ep-size',
  ep: 'ep-size',
  'pipeline-parallel-size': 'pp-size',
  'speculative-algo': 'speculative-algorithm',
};

export const canonicalFlag = (flag: string): string => aliases[dashed(flag)] ?? dashed(flag);

export const flagSet = (flags: Flags): FlagSet => new FlagSet(flags, canonicalFlag);
