import type { EngineName } from '../schema/deployment.js';
import { atom } from './atom/index.js';
import type { Engine } from './engine.js';
import { llamacpp } from './llamacpp.js';
import { sglang } from './sglang/index.js';
import { trtllm } from './trtllm/index.js';
import { vllm } from './vllm/index.js';

export const engines: Readonly<Record<EngineName, Engine>> = { sglang, vllm, trtllm, atom, llamacpp };

/** What srtctl runs for a recipe that names no engine. */
export const srtctlDefaultEngine = sglang.name;

/** For a name from a file, which may be any. */
export const engineNamed = (name: string): Engine | undefined =>
  Object.values(engines).find((each) => each.name === name);
