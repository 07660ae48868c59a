import { FlagSet } from '../../flags/flag-set.js';
import { canonicalName } from '../../flags/names.js';
import type { Flags } from '../../schema/values.js';

export const canonicalFlag = (flag: string): string => canonicalName('sglang', flag);

export const flagSet = (flags: Flags): FlagSet => new FlagSet(flags, canonicalFlag);
