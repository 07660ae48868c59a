import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packagePath } from '../../dsl/package-path.js';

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
        /\.(ts|js|json|hbs|sh|py|yml)$/.test(file),
      );
      for (const file of files.sort()) hash.update(file).update(readFileSync(join(folder, file)));
    }
    return (stamp = hash.digest('hex'));
  };
}

/** Changes with anything of benchsmith's own that could change a finding or a generated file. */
export const codeStamp: () => string = stampOf(
  ['dist/js', 'dsl/flags/data', 'templates'].map((folder) => packagePath(folder)),
  ['handlebars', 'jiti', 'ts-morph'],
);
