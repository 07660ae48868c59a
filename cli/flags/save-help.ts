import { createReadStream, statSync } from 'node:fs';
import { imageCatalogueSchema } from '../../dsl/flags/catalogue.js';
import { Problem } from '../../dsl/problem.js';
import { parse } from '../../dsl/schema/parse.js';
import { flagsInHelp } from './help.js';
import { saveImageCatalogue } from './store.js';

const limitMib = 8;
/** An engine has hundreds. A summary, or the help of some other command, has a handful. */
const leastFlags = 20;

async function readHelp(file: string | undefined): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (file === undefined ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limitMib * 2 ** 20) {
      throw new Problem(
        'too-large',
        `The help text is over the limit of ${limitMib} MiB. Pass only the engine's --help output.`,
      );
    }
  }
  const bytes = Buffer.concat(chunks);
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

/** Saves the catalogue of an image from its engine's --help, read from a file or standard input. */
export async function saveHelp(image: string, file: string | undefined, recipes: string): Promise<void> {
  if (!statSync(recipes, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Problem('no-recipes', `There is no folder ${recipes}. Name the folder of recipes with --recipes.`);
  }
  const flags = flagsInHelp(await readHelp(file));
  if (flags.length < leastFlags) {
    throw new Problem(
      'bad-help',
      `This text lists ${flags.length} flags, so it is not an engine's whole help. ` +
        'Use the output of `python3 -m sglang.launch_server --help` or `vllm serve --help=all`.',
      file === undefined ? undefined : { file },
    );
  }
  const saved = saveImageCatalogue(recipes, parse(imageCatalogueSchema, { version: 1, image, flags }, ''));
  console.error(`Saved ${flags.length} flags of ${image} in ${saved}.`);
}
