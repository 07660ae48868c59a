import { once } from 'node:events';
import { resolve } from 'node:path';
import { watch as watchFiles } from 'chokidar';
import { describeFailure } from '../failure.js';
import { generate, type GenerateOptions } from './generate.js';
import { recipeFiles } from './recipe-files.js';
import { warmTypeCheck } from './type-check.js';

/** An editor's save is several writes. */
const settleMs = 30;

/** Generates now, and again after each change under the recipes folder, until interrupted. */
export async function watch(options: GenerateOptions): Promise<never> {
  const [recipes, out] = [resolve(options.recipes), resolve(options.out)];
  await warmTypeCheck(recipeFiles(recipes)[0]!);
  const watcher = watchFiles(recipes, {
    ignoreInitial: true,
    ignored: (path) => path === out || path.endsWith('/node_modules'),
  });
  await once(watcher, 'ready');
  for (;;) {
    // Listening starts first, so that a save during generation brings another.
    const changed = once(watcher, 'all');
    await generate(options).catch((error: unknown) => console.error(describeFailure(error)));
    console.error(`Watching ${options.recipes}. Press Ctrl-C to stop.`);
    await changed;
    await new Promise((settled) => setTimeout(settled, settleMs));
  }
}
