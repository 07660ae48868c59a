import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { format } from 'prettier';
import { defineModel } from '../../dsl/builder/model.js';
import { commentCode, literal } from '../../importer/emit/literal.js';
import { Config, type Fields, fieldsOf } from '../../importer/model/config.js';
import { describeModel, type Naming } from '../../importer/model/describe.js';
import { parseJson, readText, unreadable } from '../../results/read.js';

function readFields(file: string): Fields {
  const remedy = 'Download it again from the model.';
  const text = readText(file, remedy);
  try {
    return fieldsOf(parseJson(text));
  } catch (error) {
    throw unreadable(file, `Not JSON (${(error as Error).message.replace(/\s+/g, ' ')}). ${remedy}`);
  }
}

/** The Hub's cache keeps a model under `models--ORG--NAME/snapshots/`. */
const idAt = (folder: string): string =>
  /models--([^/\\]+)[/\\]snapshots/.exec(folder)?.[1]?.replace('--', '/') ?? basename(folder);

export async function model(path: string, naming: Partial<Naming>): Promise<void> {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, 'config.json') : path;
  const config = new Config(readFields(file), file);
  const beside = join(dirname(file), 'hf_quant_config.json');
  const id = naming.id ?? idAt(resolve(dirname(file)));
  const { options, notes } = describeModel(config, existsSync(beside) ? readFields(beside) : {}, { ...naming, id });
  // What is printed must load.
  defineModel(options);
  const source = [
    "import { defineModel } from 'benchsmith';\n\n",
    commentCode('Save this under recipes/ in a file whose name starts with _, and pass it to .model().'),
    ...notes.map(commentCode),
    `export const model = defineModel(${literal(options)});\n`,
  ];
  process.stdout.write(await format(source.join(''), { parser: 'typescript', singleQuote: true, printWidth: 120 }));
  for (const note of notes) console.error(note);
}
