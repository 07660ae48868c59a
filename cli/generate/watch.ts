import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, resolve } from 'node:path';
import { watch as watchFiles } from 'chokidar';
import { describeFailure } from '../failure.js';
import { cacheFor } from './cache.js';
import { generate, type GenerateOptions } from './generate.js';
import { recipeFiles } from './recipe-files.js';
import { askChecker } from './type-check.js';

/** An editor's save is several writes. */
const settleMs = 30;

function generateInNewProcess(): Promise<unknown> {
  const args = process.argv.slice(1).filter((word) => word !== '--watch');
  return once(spawn(process.execPath, args, { stdio: 'inherit' }), 'close');
}

/** Generates now, and again after each change under the recipes folder, until interrupted. */
export async function watch(options: GenerateOptions): Promise<never> {
  const [recipes, out] = [resolve(options.recipes), resolve(options.out)];
  // Readies the checker, so that the first edit is answered as quickly as the later ones.
  await askChecker(recipeFiles(recipes).slice(0, 1), cacheFor(options));
  // From the folder above, since a change of branch can remove the recipes' own and bring it back.
  const isWatched = (path: string): boolean => path === dirname(recipes) || `${path}/`.startsWith(`${recipes}/`);
  const watcher = watchFiles(dirname(recipes), {
    ignoreInitial: true,
    ignored: (path) => !isWatched(path) || path === out || path.endsWith('/node_modules'),
  });
  // Node.js never reads an ES module twice, so this process is of no use once one has changed.
  let isStale = false;
  watcher.on('all', (_, path) => (isStale ||= /\.m?js$/.test(path)));
  await once(watcher, 'ready');
  for (;;) {
    // Listening starts first, so that a save during generation brings another.
    const changed = once(watcher, 'all');
    const generating = isStale ? generateInNewProcess() : generate(options);
    await generating.catch((error: unknown) => console.error(describeFailure(error)));
    console.error(`Watching ${options.recipes}. Press Ctrl-C to stop.`);
    await changed;
    await new Promise((settled) => setTimeout(settled, settleMs));
  }
}
