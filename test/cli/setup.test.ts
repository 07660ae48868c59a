import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { cacheVerdicts, doctor } from '../../cli/setup/doctor.js';
import { init, newFiles } from '../../cli/setup/init.js';
import { parsePartitions } from '../../cli/setup/site-survey.js';
import { contentsOf, generateIn } from '../support/project.js';
import { hasTool, repository } from '../support/requirements.js';
import { benchsmith, sandbox } from '../support/sandbox.js';
import { captureConsole, repositoryWith, twoKeys } from './review/repository.js';

function quietInit(folder: string) {
  captureConsole();
  return init(folder, {});
}

it('makes a project that generates with no warning, and never depends on a registry name', async () => {
  const folder = sandbox();
  await quietInit(folder);
  expect((await generateIn(folder)).said).not.toMatch(/(error|warning) \[(?!no-shellcheck)/);
  const files = contentsOf(folder);
  expect(files['generated/manifest.json']).toContain('../.github/workflows/');
  expect(JSON.parse(files['package.json']).devDependencies.benchsmith).toMatch(/^file:/);
});

it('keeps what a folder already has, and changes nothing the second time', async () => {
  const own = { name: 'mine', scripts: { generate: 'make' }, dependencies: { benchsmith: 'file:b.tgz' } };
  const before = {
    'recipes/example.ts': 'mine',
    'package.json': `\ufeff${JSON.stringify(own)}\r\n`,
    '.gitignore': 'node_modules/\r\nsecret',
  };
  const folder = sandbox(before);
  await quietInit(folder);
  const after = contentsOf(folder);
  expect(after).toMatchObject({
    ...before,
    '.gitignore': expect.stringMatching(/^node_modules\/\r\nsecret\n\/runs\//),
  });
  await quietInit(folder);
  expect(contentsOf(folder)).toEqual(after);
});

it.each([
  [{}, /&& npm install && npm run generate$/],
  [{ 'node_modules/benchsmith/package.json': '{}' }, /cd \S+ && npm run generate$/],
])('asks for an install only where there is none', async (files, ending) => {
  await quietInit(sandbox(files));
  expect(vi.mocked(console.error).mock.lastCall[0]).toMatch(ending);
});

it('writes nothing beside a broken package.json', async () => {
  const folder = sandbox({ 'package.json': '{' });
  await expect(quietInit(folder)).rejects.toThrow('Not valid JSON');
  expect(Object.keys(contentsOf(folder))).toEqual(['package.json']);
});

it("gives the example an image for the site's GPUs, and none without containers", async () => {
  const example = async (profile) => (await newFiles({ name: 'lab', ...profile }))[1].text;
  expect(await example({ gpu: { type: 'mi325x', vendor: 'amd', perNode: 8 } })).toContain("-mi30x')");
  expect(await example({ containers: 'none' })).not.toContain('.image(');
});

it('does not vouch for a built-in profile when the recipes that may override it are broken', async () => {
  const recipes = sandbox({ 'broken.ts': 'throw new Error();' });
  captureConsole();
  await expect(doctor({ recipes, cluster: 'h200' })).rejects.toMatchObject({ code: 'unsound-recipes' });
});

it("reads each of Slurm's spellings of GPUs", () => {
  const listing = [
    'cpu*|c1|1000|(null)',
    'a|g1|2000|gpu:8',
    'a|g2|1|gpu:1',
    'b|g3|3000|shard:16,gpu:nvidia_h100:4(S:0-1)',
  ];
  expect(parsePartitions(listing.join('\n')).map(({ name, isDefault, gpu }) => [name, isDefault, gpu])).toEqual([
    ['cpu', true, undefined],
    ['a', false, { perNode: 8 }],
    ['b', false, { type: 'nvidia_h100', perNode: 4 }],
  ]);
});

it('notices a Hub cache that is named as the other kind', () => {
  const [bare, home] = [sandbox({ 'models--a--b/refs/main': '' }), sandbox({ 'hub/models--a--b/refs/main': '' })];
  const mistaken = (field) => [{ found: false, optional: false, remedy: expect.stringContaining(`paths.${field} `) }];
  expect(cacheVerdicts({ hubCache: bare })).toMatchObject(mistaken('bareHubCache'));
  expect(cacheVerdicts({ bareHubCache: home })).toMatchObject(mistaken('hubCache'));
  const sound = [{ hubCache: home }, { bareHubCache: bare }, { hubCache: join(home, 'absent') }, {}];
  expect(sound.flatMap(cacheVerdicts)).toEqual([]);
});

it('says what a bare machine lacks, and how to get it', async () => {
  const { exitCode, stdout } = await benchsmith(sandbox(), ['doctor'], { PATH: '' });
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(
      /MISSING +ShellCheck +Install it with.*absent +Slurm[^\n]*run --url.*absent +aiperf[^\n]*pip install/s,
    ),
  ]);
});

describe.runIf(hasTool('git'))("git's diff of a project", () => {
  it.each([
    ['that is new', undefined],
    ['made by an earlier init', 'generated/** text eol=lf\ngenerated/*.json linguist-generated\n'],
    ['with the attributes of this repository', readFileSync(join(repository, '.gitattributes'), 'utf8')],
  ])('%s shows the scripts, and not the plan', async (kind, attributes) => {
    const project = await repositoryWith({ ...twoKeys(), 'generated/a.sbatch': 'old\n' });
    if (attributes) project.write({ '.gitattributes': attributes });
    if (!kind.includes('repository')) await quietInit(project.folder);
    project.write({ 'generated/plan.json': 'new plan\n', 'generated/a.sbatch': 'new script\n' });
    const shown = project.git('diff').toString();
    expect(shown).toContain('+new script');
    expect(shown).toContain('b/generated/plan.json differ');
  });
});
