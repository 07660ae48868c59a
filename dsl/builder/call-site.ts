import { fileURLToPath } from 'node:url';
import { packagePath } from '../package-path.js';
import { type Place, Problem } from '../problem.js';

/** Where the user made a call. Reading a stack is slow, so it is read only for a diagnostic. */
export type CallSite = () => Place | undefined;

const ownFolders = ['cli/', 'dist/', 'dsl/'].map((folder) => packagePath(folder));
const frame = /^\s*at (?:async )?(?:.*? \()?((?:file:\/\/|\/|[A-Za-z]:\\).*?):(\d+):\d+\)?$/gm;

/** The innermost frame that belongs to neither benchsmith nor a dependency. */
export function placeIn(stack: string | undefined): Place | undefined {
  for (const [, location = '', line] of stack?.matchAll(frame) ?? []) {
    const file = location.startsWith('file:') ? fileURLToPath(location) : location;
    if (!ownFolders.some((own) => file.startsWith(own)) && !file.includes('/node_modules/'))
      return { file, line: Number(line) };
  }
  return undefined;
}

export function callSite(): CallSite {
  const marker = new Error();
  let place: Place | undefined;
  return () => (place ??= placeIn(marker.stack));
}

/** Runs work on behalf of a call, so that whatever it throws points at the user's code. */
export function blame<T>(site: CallSite, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem) throw error.place ? error : new Problem(error.code, error.message, site());
    const place = error instanceof Error ? placeIn(error.stack) : undefined;
    throw new Problem(
      'recipe-threw',
      `A setting's function threw ${String(error)}. Mend the function.`,
      place ?? site(),
    );
  }
}
