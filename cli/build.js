// Bundles the sources into dist/js/ whenever one has changed. A few large modules load much faster than many small ones.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pid } from 'node:process';
import { fileURLToPath, URL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const out = join(root, 'dist/js');
/** Every command that reads recipes loads these, and each is a hundred files. */
const bundled = ['yaml', 'zod'];

/** @type {(folder: string) => string[]} */
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`));

/** @type {(files: string[]) => string} */
const signatureOf = (files) =>
  files.map((file) => `${file.slice(root.length)} ${fs.statSync(file).mtimeMs}\n`).join('');

/** @type {(file: string, content: string | Uint8Array) => void} */
function replace(file, content) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${pid}`, content);
  fs.renameSync(`${file}.${pid}`, file);
}

/** @type {(name: string, files: string[], work: () => unknown) => Promise<void>} */
async function whenChanged(name, files, work) {
  const [record, signature] = [join(root, `dist/.${name}`), signatureOf(files)];
  if (fs.existsSync(record) && fs.readFileSync(record, 'utf8') === signature) return;
  await work();
  replace(record, signature);
}

/** Messages in other languages are two fifths of zod, and it imports English by itself. @type {import('esbuild').Plugin} */
const withoutLocales = {
  name: 'without-locales',
  setup: (build) => build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {};' })),
};

/** @type {() => Promise<void>} */
async function bundle() {
  const { build } = await import('esbuild');
  const { dependencies } = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [
      { in: 'dsl/index.ts', out: 'index' },
      { in: 'cli/main.ts', out: 'main' },
      { in: 'cli/generate/type-check-worker.ts', out: 'type-check-worker' },
      ...filesIn(join(root, 'cli/commands')).map((file) => ({ in: file, out: `commands/${basename(file, '.ts')}` })),
    ],
    outdir: out,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
    // Its build for Node.js is CommonJS.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    plugins: [withoutLocales],
    write: false,
  });
  const notices = bundled.map((name) => ({
    path: join(out, `${name}.LICENSE`),
    contents: fs.readFileSync(join(root, 'node_modules', name, 'LICENSE')),
  }));
  const outputs = new Map([...outputFiles, ...notices].map(({ path, contents }) => [path, contents]));
  for (const [path, contents] of outputs) replace(path, contents);
  for (const file of filesIn(out)) if (file.endsWith('.js') && !outputs.has(file)) fs.rmSync(file, { force: true });
}

const [dsl, ...others] = ['dsl', 'cli', 'generators', 'importer', 'results'].map((folder) =>
  filesIn(join(root, folder)),
);
await whenChanged('sources', [...dsl, ...others.flat(), join(root, 'package-lock.json')], async () => {
  // Declarations take seconds to build. Until `npm run prepare` does, recipes are checked against the sources.
  await whenChanged('dsl', dsl, () => fs.rmSync(join(root, 'dist/types'), { recursive: true, force: true }));
  await bundle();
});
