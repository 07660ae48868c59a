import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { hasPython, mapInPython } from './python.js';

function safetensors(dataBytes = 16) {
  const header = Buffer.from(JSON.stringify({ __metadata__: {}, weight: { data_offsets: [0, 16] } }));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, header, Buffer.alloc(dataBytes)]);
}

const index = JSON.stringify({ weight_map: { a: 'a.safetensors', b: 'b.safetensors' } });
const indexed = { 'model.safetensors.index.json': index, 'a.safetensors': safetensors() };

const models: Record<string, [Record<string, string | Uint8Array>, string | null]> = {
  whole: [{ ...indexed, 'b.safetensors': safetensors() }, null],
  'two formats, of which one was fetched': [
    { 'model.safetensors': safetensors(), 'pytorch_model.bin.index.json': index },
    null,
  ],
  'a config alone': [{ 'config.json': '{}' }, 'holds no weights'],
  'a shard absent': [indexed, '1 of 2 files, such as b.safetensors'],
  'a shard cut short': [{ ...indexed, 'b.safetensors': safetensors(15) }, 'such as b.safetensors'],
  'a Git LFS pointer': [{ 'model.safetensors': 'version https://git-lfs.github.com/spec/v1' }, 'model.safetensors'],
  'shards with no index': [{ 'm-00001-of-00002.gguf': 'GGUF' }, 'such as m-00002-of-00002.gguf'],
  'an index cut short': [{ ...indexed, 'model.safetensors.index.json': index.slice(0, 9) }, 'cannot be read'],
};

test.runIf(hasPython)('a model is complete only when every shard is there to its last byte', () => {
  const folders = Object.values(models).map(([files]) => sandbox(files));
  const imports = 'from pathlib import Path\nfrom job.weights import problem_with';
  const problems = mapInPython(imports, 'problem_with(Path(each))', folders);
  expect(problems).toEqual(Object.values(models).map(([, said]) => said && expect.stringContaining(said)));
});

test.runIf(hasPython)(
  'the Hub cache has a model only with its config and tokenizer, whatever a killed download left',
  () => {
    const weights = {
      'models--o--m/refs/main': 'abc\n',
      'models--o--m/snapshots/abc/model.safetensors': safetensors(),
    };
    const configured = { ...weights, 'models--o--m/snapshots/abc/config.json': '{}' };
    const cached = { ...configured, 'models--o--m/snapshots/abc/tokenizer.json': '{}' };
    const caches = [
      sandbox(cached),
      sandbox(weights),
      sandbox(configured),
      sandbox({ ...cached, 'models--o--m/blobs/1.incomplete': '' }),
      sandbox({ ...cached, 'models--o--m/snapshots/abc/model.safetensors': safetensors(15) }),
      join(sandbox(), 'no'),
    ];
    const found = mapInPython(
      'from pathlib import Path\nfrom job.hub import whole_snapshot',
      'bool(whole_snapshot("o/m", Path(each)))',
      caches,
    );
    expect(found).toEqual([true, false, false, true, false, false]);
  },
);
