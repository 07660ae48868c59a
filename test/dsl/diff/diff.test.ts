import { type Benchmark, cluster, dep8, tp8 } from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { diffFormats } from '../../../cli/review/format-diff.js';
import { diffPlans, isUnchanged } from '../../../dsl/diff/diff.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { formatPlan, parsePlan } from '../../../dsl/stored-plan.js';
import { render } from '../../../generators/index.js';

const on = (site = cluster('mi355x')) =>
  site.disagg({ prefill: tp8, decode: dep8 }).fixedSeq(8192, 1024).conc([256, 512]);
const base = on().name('a').eval('gsm8k');
const planOf = (benchmarks: Benchmark | Benchmark[], source?: string) =>
  [benchmarks].flat().flatMap((each) => resolve(each, source));
const stored = (benchmarks: Benchmark | Benchmark[]) => parsePlan(formatPlan(planOf(benchmarks)), 'plan.json');
const diff = (before: Benchmark | Benchmark[], after: Benchmark | Benchmark[]) =>
  diffPlans(stored(before), planOf(after));

const served = (...names: string[]) => names.reduce((each, name) => each.service(name, { command: [name] }), base);

it.each<[string, Benchmark, Benchmark]>([
  ['decode.flags.config.ops', base, base.flags('decode', { config: { ops: [] } })],
  ['srt.services', base, base.srt({ services: [] })],
  ['serviceOrder', served('store', 'proxy'), served('proxy', 'store')],
])('sees a change of %s', (setting, before, after) => {
  expect(diff(before, after).changes.map((change) => change.setting)).toEqual([setting]);
});

it('takes a rolling bump for two changes, and no rename', () => {
  const pair = (stable: string, latest: string) => [
    on().conc(8).name('stable').image(stable),
    on().conc(8).name('latest').image(latest),
  ];
  expect(diff(pair('i:1', 'i:2'), pair('i:2', 'i:3'))).toMatchObject({ changed: ['stable', 'latest'], renamed: [] });
});

it('mounts a folder before what lies inside it, so the order of mounts is no change', () => {
  const [inner, outer] = [(each) => each.mount('/c', '/src/cache'), (each) => each.mount('/s', '/src')];
  const [first, second] = [outer(inner(base)), inner(outer(base))];
  expect(isUnchanged(diff(first, second))).toBe(true);
  expect(render(planOf(first)).files[0].text).toBe(render(planOf(second)).files[0].text);
  expect(render(planOf(first)).files[0].text).toContain('add_mount /s /src\nadd_mount /c /src/cache');
});

describe('a refactor is no change', () => {
  const plain = on().name('a');
  it.each<[string, Benchmark | Benchmark[], Benchmark | Benchmark[]]>([
    ['reordered keys', base.flags({ x: 1, y: { p: 1, q: 2 } }), base.flags({ y: { q: 2, p: 1 }, x: 1 })],
    ['a reworded waiver', base.waive('tight-context', 'fine'), base.waive('tight-context', 'ran clean')],
    ['reordered benchmarks', [base, base.name('b').context(9999)], [base.name('b').context(9999), base]],
    ['a restated default', base, base.flags({ 'page-size': 256 }).fixedSeq(8192, 1024, { rangeRatio: 0.8 })],
    ['reordered secrets', base.secrets('A', 'B'), base.secrets('B', 'A')],
    [
      'an account moved to the profile',
      plain.slurm({ account: 'x' }),
      on(cluster('mi355x', { slurm: { account: 'x' } })).name('a'),
    ],
    ['weights of another model', plain, on(cluster('mi355x', { paths: { models: { other: '/w' } } })).name('a')],
    [
      'an image behind an alias',
      plain.image('i:1'),
      on(cluster('mi355x', { imageAliases: { i: 'i:1' } }))
        .name('a')
        .image('i'),
    ],
  ])('%s', (_, before, after) => {
    expect(diffFormats.text(diff(before, after))).toBe('This makes no change to what runs on the cluster.');
  });

  it('a moved source file', () => {
    expect(isUnchanged(diffPlans(planOf(base, 'recipes/a.ts'), planOf(base, 'recipes/b.ts')))).toBe(true);
  });

  it('a new name, which is still shown', () => {
    const found = diff(base, base.name('b'));
    expect(found).toMatchObject({ changed: [], configKeys: [], gpuHours: 0 });
    expect(diffFormats.text(found)).toMatch(/no change[^]*a-c256 -> b-c256/);
  });
});

it.each<[string, Benchmark]>([
  ['decode.flags.config.depth', base.flags('decode', { config: { depth: 2 } })],
  ['decode.flags.config', base.flags('decode', { config: {} })],
  ['frontend.flags.policy', base.frontend('sglang-router', { flags: { policy: 'round_robin' } })],
  ['env.A', base.jobEnv({ A: '' })],
  ['mounts./b.host', base.mount('/a', '/b')],
  ['slurm.directives.qos', base.slurm({ directives: { qos: 'high' } })],
  ['eval.gsm8k.threshold', base.eval('gsm8k', { threshold: 0.5 })],
  ['power.required', base.power()],
  ['labels.runner', base.labels({ runner: 'other' })],
  ['srt.output_dir', base.srt({ output_dir: '/o' })],
])('sees a change of %s, which leaves results comparable', (setting, after) => {
  const change = diff(base, after).changes.find((each) => each.setting === setting);
  expect(change).toBeDefined();
  expect(change?.incomparable).toBeUndefined();
});

it.each([{ rangeRatio: 1 }, { chatTemplate: true }, { client: 'aiperf' as const }])(
  'calls %o incomparable',
  (options) => {
    const before = base.fixedSeq(8192, 1024, { client: 'inferencex' });
    const { changes } = diff(before, before.fixedSeq(8192, 1024, options));
    expect(changes).toMatchObject([
      { setting: `fixedSeq.${Object.keys(options)[0]}`, incomparable: expect.any(String) },
    ]);
  },
);

it('follows an allocation whose default name changes with its lengths', () => {
  const found = diff(on(), on().fixedSeq(1024, 1024));
  expect(found).toMatchObject({ added: [], removed: [] });
  expect(found.changes).toContainEqual(
    expect.objectContaining({ old: 8192, new: 1024, incomparable: 'requests have other lengths' }),
  );
});

it('states each change once, and prices what must run again', () => {
  const after = base
    .conc([512, 1024])
    .eval('gsm8k', { conc: 512 })
    .image('new:2')
    .env('decode', { A: 'b c' })
    .fixedSeq(8192, 1024, { rangeRatio: 1 });
  // Three jobs of 2 nodes x 8 GPUs x 8 hours.
  expect(diffFormats.text(diff(base.image('old:1'), after))).toBe(`Allocations: 1 added, 1 removed, 2 changed.
Running the added and changed ones takes at most 384 GPU-hours.
Results of 1 allocation will be incomparable with earlier ones.

Images:
  dsv4-fp4-mi355x-sglang-disagg: old:1 -> new:2

Added:
  a-c1024

Removed:
  a-c256

Changed in 2 allocations:
  a-c512
  a-gsm8k
    {prefill,decode}.image: old:1 -> new:2
    decode.env.A: (unset) -> "b c"

Changed in 1 allocation:
  a-c512
    fixedSeq.rangeRatio: 0.8 -> 1  (incomparable: requests have other lengths)`);
});

it('names the config keys that changed and still exist', () => {
  const keyed = (key: string) => base.name(key).labels({ configKey: key });
  const before = [keyed('same'), keyed('edited'), keyed('shrunk').conc([128, 256, 512]), keyed('gone')];
  const after = [keyed('same'), keyed('edited').image('i:2'), keyed('shrunk'), keyed('new').conc(8)];
  expect(diff(before, after).configKeys).toEqual(['edited', 'shrunk', 'new']);
});

it('tells a number from the same digits as text', () => {
  expect(diffFormats.text(diff(base.flags({ x: 8 }), base.flags({ x: '8' })))).toContain('x: 8 -> "8"');
});

describe('Markdown', () => {
  it('keeps a value inside its cell, as text', () => {
    const markdown = diffFormats.markdown(diff(base, base.jobEnv({ A: '`a` | <img>\n# b' })));
    expect(markdown.split('\n').at(-1)).toBe('| `env.A` | `(unset)` | `` "`a` \\| <img>\\n# b" `` |');
  });

  it("fits GitHub's limit for a comment", () => {
    const many = Object.fromEntries(Array.from({ length: 900 }, (_, index) => [`V${index}`, 'x'.repeat(80)]));
    const markdown = diffFormats.markdown(diff(base, base.jobEnv(many)));
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toContain('too long for a comment');
  });
});

describe('the images of a config key', () => {
  const named = (name: string, image: string, configKey = 'k') => on().name(name).image(image).labels({ configKey });
  const old = named('a', 'i:1');
  const wider = { prefill: tp8.workers(2), decode: dep8 };

  it.each<[string, Benchmark[], object[]]>([
    ['stay with a new topology', [named('b', 'i:1').disagg(wider)], []],
    ['gain one', [old, named('b', 'i:2')], [{ configKey: 'k', added: ['i:2'], removed: [] }]],
    [
      "include a client's",
      [named('b', 'i:1').disagg(wider).client({ image: 'c:1' })],
      [{ configKey: 'k', added: ['c:1'], removed: [] }],
    ],
    ['include no flag or variable', [old.flags({ image: 'f' }).env({ image: 'e' }).jobEnv({ image: 'j' })], []],
    [
      'come and go with the key',
      [named('b', 'i:2', 'l').disagg(wider)],
      [
        { configKey: 'l', added: ['i:2'], removed: [] },
        { configKey: 'k', added: [], removed: ['i:1'] },
      ],
    ],
  ])('%s', (_, after, images) => {
    expect(diff(old, after).images).toEqual(images);
  });
});
