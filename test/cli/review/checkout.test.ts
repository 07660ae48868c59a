import { readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Benchmark } from 'benchsmith';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { writeSubmission } from '../../../cli/review/checkout.js';
import { disagg, planOf, single } from '../../generators/inferencex/examples.js';
import { referenceData } from '../../support/requirements.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';
import { captureConsole, twoKeys } from './repository.js';

const master = 'inferencex-e2e/configs/nvidia-master.yaml';
const changelog = 'inferencex-e2e/perf-changelog.yaml';
const fragment = (name: string) =>
  `inferencex-e2e/benchmarks/multi_node/srt-slurm-recipes/dsr1/sglang/h200-fp8/8k1k/${name}.yaml`;
const ours = disagg.labels({ configKey: 'ours' });
const history = '- config-keys:\n    - ours\n  description:\n    - First\n  pr-link: https://example.com/pull/1\n';

const contents = (out: string) =>
  Object.fromEntries(globSync('**', { cwd: out }).map((path) => [path, readFileSync(join(out, path), 'utf8')]));

function exportTo(out: string, ...benchmarks: Benchmark[]) {
  writeSubmission(planOf(...benchmarks), { out, prLink: 'XXX' });
  return contents(out);
}

it.each([
  ['a clean file', (text: string) => text],
  ['a byte-order mark and CRLF', (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('changes only its own entries, in %s', (_, saved) => {
  captureConsole();
  const [above, below] = [
    'first: { a:   2_0 }  # é\n\n# About ours.\n',
    '\n  # After.\n\n# About last.\nlast:\n    - 1',
  ];
  const out = sandbox({ [master]: saved(`${above}"ours":\n  old: |\n    text\n${below}`), [changelog]: history });
  const written = exportTo(out, ours, single);
  const fresh = exportTo(sandbox(), ours, single)[master].split(/(?<=\n)\n/);
  expect(written[master]).toBe(saved(`${above}${fresh[0]}${below}\n\n${fresh[1]}`));
  expect(written[changelog].startsWith(history)).toBe(true);
  expect(parse(written[changelog])[1]).toMatchObject({
    'config-keys': ['ours', 'dsr1-fp8-h200-vllm'],
    'pr-link': 'XXX',
  });
  expect(exportTo(out, ours, single)).toEqual(written);
});

it.each(['', 'inferencex-e2e/'])('writes nothing into a checkout of the older layout, under %j', (tree) => {
  captureConsole();
  const entry = 'theirs:\n  additional-settings:\n    - "CONFIG_FILE=recipes/a.yaml"\n';
  const files = { [`${tree}configs/amd-master.yaml`]: entry, [`${tree}perf-changelog.yaml`]: history };
  const out = sandbox(files);
  expect(() => exportTo(out, ours)).toThrow(
    expect.objectContaining({ code: 'older-checkout', place: expect.objectContaining({ line: 3 }) }),
  );
  expect(contents(out)).toEqual(files);
  expect(exportTo(sandbox({ [master]: '# Was CONFIG_FILE=a.yaml\nfirst: {}\n' }), ours)[master]).toContain('ours:');
});

it('logs only the keys that changed, once, and removes the fragments that they no longer use', () => {
  captureConsole();
  const { [changelog]: first, ...merged } = exportTo(sandbox(), ours, single);
  const out = sandbox({ ...merged, [changelog]: history, [fragment('theirs')]: 'schema: 2\n' });
  const tuned = exportTo(out, ours.flags({ 'page-size': 2 }), single);
  expect(parse(tuned[changelog]).slice(1)).toMatchObject([{ 'config-keys': ['ours'] }]);
  const renamed = exportTo(out, ours.name('renamed'));
  expect(renamed[changelog]).toBe(tuned[changelog]);
  expect(Object.keys(renamed).sort()).toEqual(
    Object.keys(tuned)
      .map((path) => path.replace('/disagg.', '/renamed.'))
      .sort(),
  );
});

it.each([
  ['foreign-file', { [fragment('disagg')]: 'schema: 2\n' }],
  ['invalid-master', { [master]: 'ours: &shared { a: 1 }\nother: *shared\n' }],
  ['invalid-master', { [master]: '{ other: 1 }\n' }],
  ['invalid-changelog', { [changelog]: 'not: a list\n' }],
])('writes nothing when it meets %s', (code, files) => {
  const out = sandbox(files);
  expect(() => exportTo(out, ours)).toThrow(expect.objectContaining({ code }));
  expect(contents(out)).toEqual(files);
});

const configs = referenceData('inferencex/configs');
it.runIf(configs)("replaces a key in whichever of InferenceX's own files holds it", () => {
  const printed = captureConsole();
  const before = Object.fromEntries(
    // As in a later checkout, which names no recipe by a setting.
    Object.entries(contents(configs!)).map(([name, text]) => [
      `configs/${name}`,
      text.replaceAll('CONFIG_FILE=', 'X='),
    ]),
  );
  const key = 'dsv4-fp4-mi355x-sglang-disagg';
  const after = exportTo(sandbox(before), ours.labels({ configKey: key, runner: 'unheard-of' }));
  const [old, now] = [before, after].map((files) => files['configs/amd-master.yaml']);
  const around = (text: string) => [
    text.slice(0, text.indexOf(`\n${key}:`)),
    text.slice(text.indexOf(`\n\n# MTP variant of ${key} `)),
  ];
  expect(around(now)).toEqual(around(old));
  expect(parse(now)[key].image).toBe('image:1');
  expect(after['configs/nvidia-master.yaml']).toBe(before['configs/nvidia-master.yaml']);
  expect(printed.error).toContain(`own entry for ${key} was replaced`);
  expect(printed.error).toContain('There is no runner label unheard-of.');
});

it('leaves out a config key with an error, and fails', async () => {
  const folder = sandbox(twoKeys('', '.context(100)'));
  const { stdout, stderr, exitCode } = await benchsmith(folder, [
    'export',
    'inferencex',
    '--out',
    'ix',
    '--description',
    'Why',
  ]);
  expect(exitCode).toBe(1);
  expect(stderr).toContain('b is left out');
  expect(stdout).toContain('ix/inferencex-e2e/configs/amd-master.yaml');
  expect(parse(contents(join(folder, 'ix'))[changelog])).toEqual([
    { 'config-keys': ['a'], description: ['Why'], 'pr-link': 'XXX' },
  ]);
});

it('gives another pull request an entry of its own, and says when it adds none', () => {
  const [out, printed] = [sandbox(), captureConsole()];
  const linksAfter = (image: string, prLink: string) => {
    writeSubmission(planOf(ours.image(image)), { out, prLink });
    return parse(contents(out)[changelog]).map((entry) => entry['pr-link']);
  };
  linksAfter('i:1', 'XXX');
  expect(linksAfter('i:2', 'XXX')).toEqual(['XXX']);
  expect(printed.error).toContain('give its --pr-link');
  expect(linksAfter('i:3', 'https://example.com/pull/9')).toEqual(['XXX', 'https://example.com/pull/9']);
});

it('edits a master config that is a link where it really is', () => {
  captureConsole();
  const out = sandbox({ 'real.yaml': 'first: 1\n', 'inferencex-e2e/configs/README': '' });
  symlinkSync('../../real.yaml', join(out, master));
  expect(Object.keys(parse(exportTo(out, ours)['real.yaml']))).toEqual(['first', 'ours']);
  expect(readlinkSync(join(out, master))).toBe('../../real.yaml');
});
