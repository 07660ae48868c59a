// Mirrors the source folders into dist/, compiling only what changed.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pid } from 'node:process';
import { fileURLToPath, URL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const folders = ['cli', 'dsl', 'generators', 'importer', 'results'];

/** @type {(folder: string, pattern: RegExp) => string[]} */
const filesIn = (folder, pattern) =>
  (fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : []).filter((file) => pattern.test(file));

/** @type {(source: string, output: string) => Promise<void>} */
async function compileIfChanged(source, output) {
  const { mtime } = fs.statSync(source);
  if (fs.statSync(output, { throwIfNoEntry: false })?.mtime.getTime() === mtime.getTime()) return;
  // Declarations take seconds to build. Until `npm run prepare` does, recipes are checked against the sources.
  if (source.startsWith(join(root, 'dsl'))) fs.rmSync(join(root, 'dist/types'), { recursive: true, force: true });
  let text = fs.readFileSync(source, 'utf8');
  if (source.endsWith('.ts')) {
    const { transform } = await import('esbuild');
    text = (await transform(text, { loader: 'ts', target: 'node20', sourcefile: source })).code;
  }
  const partial = `${output}.${pid}`;
  fs.mkdirSync(dirname(output), { recursive: true });
  fs.writeFileSync(partial, text);
  fs.utimesSync(partial, mtime, mtime);
  fs.renameSync(partial, output);
}

for (const folder of folders) {
  const [from, to] = [join(root, folder), join(root, 'dist', folder)];
  const sources = new Map(filesIn(from, /\.(ts|json)$/).map((file) => [file.replace(/\.ts$/, '.js'), file]));
  await Promise.all([...sources].map(([output, source]) => compileIfChanged(join(from, source), join(to, output))));
  for (const file of filesIn(to, /\.(js|json)$/)) if (!sources.has(file)) fs.rmSync(join(to, file), { force: true });
}
