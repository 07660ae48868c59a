import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('benchsmith/package.json'));

/** A path inside the benchsmith package, whether this runs from the sources or from dist/. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}
