import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { withRelease } from '../../../cli/flags/update/history.js';
import { extractors } from '../../../cli/flags/update/packages.js';
import { typingsFile, typingsOf } from '../../../cli/flags/update/typings.js';
import { readWheel } from '../../../cli/flags/update/wheel.js';
import { historyOf } from '../../../dsl/flags/history.js';
import { hasTool, repository } from '../../support/requirements.js';
import { sandbox } from '../../support/sandbox.js';

async function extract(name, files) {
  const folder = sandbox(files);
  await execa('python3', ['-m', 'zipfile', '-c', 'test.whl', name], { cwd: folder });
  const { modules, variables } = await readWheel(join(folder, 'test.whl'), extractors[name]);
  return { flags: JSON.parse(JSON.stringify(extractors[name].flags(modules))), variables };
}

describe.skipIf(!hasTool('python3'))('reading a wheel', () => {
  test("finds SGLang's flags in fields and calls, and runs none of it", async () => {
    const source = `
raise SystemExit("imported")
KINDS = ["b", "a"]
class ServerArgs:
    ranks: A[int, Arg(aliases=["--tp"])] = 1
    kind: A[Optional[str], Arg(choices=KINDS + ["c"])] = None
    sizes: A[List[int], "Sizes."] = None
    hidden: A[bool, Arg(no_cli=True)] = False
    plain: int = os.environ["SGLANG_PLAIN"]
    def add_cli_args(parser):
        parser.add_argument("--quiet", action="store_true")
        parser.add_argument("--parser", type=str, choices=["auto"] + registry())
        parser.add_argument("--gone", action=DeprecatedAction, error_message="removed")
`;
    expect(await extract('sglang', { 'sglang/srt/server_args.py': source })).toEqual({
      variables: ['SGLANG_PLAIN'],
      flags: [
        { name: 'ranks', aliases: ['tp'], type: 'int' },
        { name: 'kind', type: 'string', choices: ['a', 'b', 'c'] },
        { name: 'sizes', type: 'int', list: true },
        { name: 'quiet', type: 'switch' },
        { name: 'parser', type: 'string' },
      ],
    });
  });

  test("takes vLLM's types from its config classes", async () => {
    const { flags } = await extract('vllm', {
      'vllm/config/cache.py':
        'Kind = Literal["b", "a"]\nclass CacheConfig:\n  on: bool | None\n  kind: Kind | None\n  sub: SubConfig\n',
      'vllm/engine/arg_utils.py': [
        'kw = get_kwargs(CacheConfig)',
        ...['on', 'kind', 'sub'].map((x) => `g.add_argument("--${x}", "-x", **kw["${x}"])`),
      ].join('\n'),
      'vllm/entrypoints/openai/cli_args.py': 'class FrontendArgs:\n  max_log_len: int | None = None\n',
    });
    expect(flags).toEqual([
      { name: 'on', type: 'negatable' },
      { name: 'kind', type: 'string', choices: ['None', 'a', 'b'] },
      { name: 'sub', type: 'json' },
      { name: 'max-log-len', type: 'int' },
    ]);
  });
});

test('a history keeps one row for each unchanged run, in whatever order releases are added', () => {
  const flags = { '0.9': ['kept', 'old', 'back'], '0.10': ['kept'], '0.10.post1': ['kept', 'back'] };
  const build = (order) =>
    order.reduce(
      (history, version) =>
        withRelease(history, version, { flags: flags[version].map((name) => ({ name, type: 'any' })), variables: [] }),
      { releases: [], flags: [], variables: [] },
    );
  expect(build(['0.9', '0.10', '0.10.post1']).flags).toEqual([
    { name: 'back', type: 'any', to: '0.9' },
    { name: 'back', type: 'any', from: '0.10.post1' },
    { name: 'kept', type: 'any' },
    { name: 'old', type: 'any', to: '0.9' },
  ]);
  expect(build(['0.10.post1', '0.9', '0.10', '0.9'])).toEqual(build(['0.9', '0.10', '0.10.post1']));
});

test('the committed typings are those of the committed catalogues', async () => {
  const typings = await typingsOf({ sglang: historyOf('sglang'), vllm: historyOf('vllm') });
  expect(typings).toBe(readFileSync(join(repository, typingsFile), 'utf8'));
});
