import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const require = createRequire(import.meta.url);

/** A hash of the files in these folders and the versions of these packages, taken once, as this process's code was. */
export function stampOf(folders: readonly string[], packages: readonly string[]): () => string {
  let stamp: string | undefined;
  return () => {
    if (stamp) return stamp;
    const hash = createHash('sha256');
    for (const name of packages) hash.update(readFileSync(require.resolve(`${name}/package.json`)));
    for (const folder of folders) {
      const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
        /\.(ts|js|json|hbs)$/.test(file),
      );
      for (const file of files.sort()) hash.update(file).update(readFileSync(join(folder, file)));
    }
    return (stamp = hash.digest('hex'));
  };
}
