import type { TextEnv } from '../launch/launch.js';
import { localWeights, seenPath } from '../launch/paths.js';
import { runtime, type Text, text } from '../launch/text.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';

/** What one stage runs against the ready server. */
export interface ClientStep {
  readonly name: string;
  readonly command: readonly Text[];
  readonly env: TextEnv;
}

/** The scripts use these where the image has them, and otherwise install them privately. */
export const pinned = { aiperf: '0.13.0', lmEval: '0.4.13' } as const;

export function script(file: string): Text[] {
  return ['bash', text`${runtime}/${file}`];
}

/** The cluster's InferenceX checkout. `need` says what is wanted from it, and `otherwise` how to do without. */
export function checkoutOf(allocation: Allocation, need: string, otherwise?: string): Text {
  const { name, paths } = allocation.cluster;
  if (paths.inferencex) return seenPath(allocation, paths.inferencex);
  throw new Problem(
    'no-checkout',
    `${need} comes from an InferenceX checkout, and cluster ${name} names none. ` +
      `Set paths.inferencex in its profile${otherwise ? `, or ${otherwise}` : ''}.`,
  );
}

export function tokenizerOf(allocation: Allocation): Text {
  const tokenizer = allocation.model.tokenizer ?? localWeights(allocation) ?? allocation.model.id;
  if (tokenizer.endsWith('.gguf')) {
    throw new Problem(
      'no-tokenizer',
      `The client cannot load a tokenizer from ${tokenizer}. Name a Hub id or a folder in defineModel({ tokenizer }).`,
    );
  }
  return seenPath(allocation, tokenizer);
}
