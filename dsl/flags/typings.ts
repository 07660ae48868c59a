import type { EngineName } from '../schema/deployment.js';
import type { SglangFlags, VllmFlags } from './data/typings.js';

interface Catalogued {
  sglang: SglangFlags;
  vllm: VllmFlags;
}

/** The type of value that each flag takes, over all catalogued releases. Empty for an engine with no catalogue. */
export type KnownFlags<E extends EngineName> = E extends keyof Catalogued ? Catalogued[E] : Record<never, never>;
