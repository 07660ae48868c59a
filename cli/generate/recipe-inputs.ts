/** Watches recipes as they run, to learn all that their output depends on. */
import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as Jiti from 'jiti';
import { sha256 } from '../../dsl/sha256.js';

export interface Inputs {
  readonly imports: (readonly [from: string, specifier: string, state: string])[];
  /** False once a recipe has used something whose changes cannot be seen: the clock, the environment, a package. */
  isComplete: boolean;
}

/** The names that lead to nothing outside the program. */
const selfContained = new Set(
  `exports undefined NaN Infinity Object Array String Number Boolean BigInt Symbol RegExp Map Set WeakMap WeakSet Promise
  JSON Reflect Error TypeError RangeError isFinite isNaN parseInt parseFloat structuredClone`.split(/\s+/),
);

// Importing it would first scan all of it for exports.
export const createJiti: typeof Jiti.createJiti = (...args) =>
  (createRequire(import.meta.url)('jiti') as typeof Jiti).createJiti(...args);

export const fileState = (file: string): string => `${realpathSync(file)} ${sha256(readFileSync(file))}`;

/** The file that an import means now. Node.js runs any other kind of module itself, unwatched. */
function importedFile(from: string, specifier: string): string | undefined {
  const url = createJiti(from, { fsCache: false }).esmResolve(specifier, { try: true });
  return url && /^file:(?!.*\/node_modules\/).*\.(m?ts|json)$/.test(url) ? fileURLToPath(url) : undefined;
}

/** That file and its content. */
export function importState(from: string, specifier: string): string | undefined {
  const file = importedFile(from, specifier);
  return file && fileState(file);
}

/** The module through which compiled code gets its scope. */
export const scopeModule = 'benchsmith:scope';

/** Makes compiled code ask its scope for each name that it does not declare. Its line numbers stay as they are. */
export const watched = (code: string): string =>
  `with (require('${scopeModule}')(__filename, jitiImport)) await (async () => {${code.replace(/^#!/, '//')}\n})();`;

/** `resolved` is shared by one load's modules, since resolving is slow and a folder's recipes share their imports. */
export function scopeFor(
  inputs: Inputs,
  resolved: Map<string, string>,
  from: string,
  load: (specifier: string) => Promise<unknown>,
): object {
  const provided = {
    jitiImport(specifier: string): Promise<unknown> {
      if (specifier === 'benchsmith') return load(specifier);
      const key = `${dirname(from)}\0${specifier}`;
      if (!resolved.has(key)) {
        const file = importedFile(from, specifier);
        if (file) inputs.imports.push([from, specifier, fileState(file)]);
        else inputs.isComplete = false;
        resolved.set(key, file ?? specifier);
      }
      return load(resolved.get(key)!);
    },
    Math: Object.create(Math, { random: { value: () => ((inputs.isComplete = false), Math.random()) } }) as Math,
  };
  return new Proxy(provided, {
    has(_, name: string) {
      const isProvided = Object.hasOwn(provided, name);
      inputs.isComplete &&= isProvided || selfContained.has(name);
      return isProvided;
    },
  });
}
