import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { withRelease } from '../../../cli/flags/update/history.js';
import { extractors, releaseOf } from '../../../cli/flags/update/packages.js';
import { typingsFile, typingsOf } from '../../../cli/flags/update/typings.js';
import { readWheel } from '../../../cli/flags/update/wheel.js';
import { historyOf } from '../../../dsl/flags/history.js';
import { hasTool, repository } from '../../support/requirements.js';
import { sandbox } from '../../support/sandbox.js';

async function extract(name, files) {
  const folder = sandbox(files);
  await execa('python3', ['-m', 'zipfile', '-c', 'test.whl', Object.keys(files)[0].split('/')[0]], { cwd: folder });
  return JSON.parse(JSON.stringify(releaseOf(name, await readWheel(join(folder, 'test.whl'), extractors[name]))));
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
      fields: [],
      variables: [{ name: 'SGLANG_PLAIN' }],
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
      { name: 'max-log-len', type: 'int', apiOnly: true },
    ]);
  });

  test("finds vLLM's bounds, the fields of its JSON flags and the forms of its variables", async () => {
    const config = `
@config
class InnerConfig:
    depth: int = Field(default=2, gt=0, le=8)
    kind: Literal["b", "a"] = "a"
class TopConfig:
    size: int = Field(default=1, ge=-1)
    inner: InnerConfig | None = None
`;
    expect(
      await extract('vllm', {
        'vllm/config/top.py': config,
        'vllm/engine/arg_utils.py':
          'kw = get_kwargs(TopConfig)\ng.add_argument("--size", **kw["size"])\ng.add_argument("--inner", **kw["inner"])',
        'vllm/envs.py':
          'table = {"VLLM_ON": lambda: bool(int(os.getenv("VLLM_ON"))), "VLLM_TEXT": lambda: os.getenv("")}',
      }),
    ).toEqual({
      flags: [
        { name: 'size', type: 'int', bounds: { ge: -1 } },
        { name: 'inner', type: 'json' },
      ],
      fields: [
        { name: 'inner.depth', bounds: { gt: 0, le: 8 } },
        { name: 'inner.kind', choices: ['a', 'b'] },
      ],
      variables: [{ name: 'VLLM_ON', type: 'int' }, { name: 'VLLM_TEXT' }],
    });
  });

  test("finds a frontend's flags however they are spelt out", async () => {
    const source = `
g.add_argument(f"--{prefix}mode", choices=["y", "x"])
add_argument(g, flag_name="--size", obsolete_flag="--old-size", arg_type=int)
add_negatable_bool_argument(g, flag_name="--events")
g.add_argument("--kin-" + name, type=convert)
`;
    expect((await extract('dynamo-frontend', { 'dynamo/frontend/frontend_args.py': source })).flags).toEqual([
      { name: 'mode', type: 'string', choices: ['x', 'y'] },
      { name: 'size', aliases: ['old-size'], type: 'int' },
      { name: 'events', type: 'negatable' },
      { name: 'kin-*', type: 'any' },
    ]);
  });
});

test('a history keeps one row for each unchanged run, in whatever order releases are added', () => {
  const flags = { '0.9': ['kept', 'old', 'back'], '0.10': ['kept'], '0.10.post1': ['kept', 'back'] };
  const build = (order) =>
    order.reduce(
      (history, version) =>
        withRelease(history, version, {
          flags: flags[version].map((name) => ({ name, type: 'any' })),
          fields: [],
          variables: [],
        }),
      { releases: [], flags: [], fields: [], variables: [] },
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
