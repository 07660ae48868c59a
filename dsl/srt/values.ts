/** How values are spelt so that srtctl hands them on unchanged. */
import { mapValues } from '../data.js';
import { isStructured } from '../launch/argv.js';
import { containerPaths } from '../launch/paths.js';
import { partsOf, type Text } from '../launch/text.js';
import { Unsupported } from '../problem.js';
import type { Cluster } from '../schema/cluster.js';
import type { Env, Flags } from '../schema/values.js';

export function literal(text: Text, cluster: Cluster): string {
  const known: Record<string, string> = { ...containerPaths, project: cluster.paths.project };
  const parts = partsOf(text).map((part) => {
    const value = typeof part === 'string' ? part : known[part.ref];
    if (value === undefined)
      throw new Unsupported('A value is known only in the job, and a recipe cannot refer to it.');
    return value;
  });
  return parts.join('');
}

/** srtctl would print an object as Python does, which is not JSON. */
export function commandLineFlags(flags: Flags): Flags {
  // This one is for srtctl itself, which adds ATOM's transfer connector to it.
  const isFlag = (name: string): boolean => name !== 'extra-kv-connectors';
  return mapValues(flags, (value, name) => (isFlag(name) && isStructured(value) ? JSON.stringify(value) : value));
}

/** srtctl passes a worker's env through Python's `format`. Only a plain name that it does not know keeps its braces. */
export function survivesFormat(value: string): boolean {
  return !/[{}]/.test(value.replace(/\{(?!node\}|node_id\})[A-Za-z_]\w*\}/g, ''));
}

export function formatProof(env: Env): Env {
  return mapValues(env, (value) => (survivesFormat(value) ? value : value.replace(/[{}]/g, '$&$&')));
}

/** How the keys of a recipe that name an image end. */
export const imageField = /container(_image)?$/;

/** srtctl hands an image to Pyxis as it is, and Enroot before 4.0 finds a registry only in `registry#path`. */
export function enrootReference(image: string): string {
  return image.includes('#')
    ? image
    : image.replace(/^(localhost|\w[\w-]*[.:][\w.:-]*\w)\//, '$1#').replace(/^docker\.io#/, '');
}
