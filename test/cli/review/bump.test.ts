import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { loadPlan } from '../../../cli/generate/load-plan.js';
import { bump, bumpedSources } from '../../../cli/review/bump.js';
import { currentPlan } from '../../../cli/review/current-plan.js';
import { keepFormatted } from '../../../importer/edit/source-edit.js';
import { repository } from '../../support/requirements.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';

const stp = 'lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701';
const mtp = 'lmsysorg/sglang-rocm:v0.5.15-rocm720-mi35x-20260713';
const head = `import { cluster, tp8 } from 'benchsmith';
const base = cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(8);
`;

const importing = (text: string) => text.replace('\n', "\nimport { new_2 } from './_images.js';\n");

async function bumped(files: Record<string, string>, old: string, next = 'new:2') {
  const recipes = sandbox(files);
  const texts = await bumpedSources(recipes, await currentPlan({ recipes }), old, next);
  return Object.fromEntries([...texts].map(([file, text]) => [relative(recipes, file), text]));
}

it('replaces a written image, and not a byte more', async () => {
  const images =
    '\uFEFF// Was old:1 — keep.\r\nexport const   image = "old:1"; /* why */\r\nexport const other = `old:12`;\r\n';
  const recipe = `import { image, other } from './_images.js';\n${head}export default [base.image(image), base.name('b').image(other)];`;
  expect(await bumped({ '_images.ts': images, 'r.ts': recipe }, 'old:1')).toEqual({
    '_images.ts': images.replace('"old:1"', '"new:2"'),
  });
});

it("adds calls for a preset's image, only where it was used", async () => {
  const shared = `${head}export default [base, base.speculate({ method: 'mtp', steps: 1 }), base.name('own').image('own:1')];\n`;
  const chain = `${head}export default base\n  // Why.\n  .name('chain');\n`;
  const mixed = `${head}export default [0, 1].map((steps) => base.name('m' + steps).speculate(steps ? { method: 'mtp', steps } : null));\n`;
  expect(await bumped({ 'shared.ts': shared, 'chain.ts': chain, 'mixed.ts': mixed }, stp)).toEqual({
    '_images.ts': expect.stringMatching(/^\/\/.*\nexport const new_2 = 'new:2';\n$/),
    'shared.ts': importing(shared).replace('[base,', '[base.image(new_2),'),
    'chain.ts': importing(chain).replace('conc(8)', 'conc(8).image(new_2)'),
    'mixed.ts': importing(mixed).replace(
      'conc(8)',
      `conc(8).image(({ speculation }) => (speculation ? '${mtp}' : new_2))`,
    ),
  });
});

it("names a preset's image once, in whichever folders it is used, so that the next bump edits one line", async () => {
  const recipe = (name: string) => `${head}export default base.name('${name}');\n`;
  const files = {
    'a.ts': recipe('a'),
    'b.ts': recipe('b'),
    'deep/c.ts': recipe('c'),
    '_images.ts': 'export const x = 1;',
  };
  const first = await bumped(files, stp, 'org/engine:1');
  expect(first['_images.ts']).toBe("export const x = 1;\nexport const engine = 'org/engine:1';\n");
  expect(first['deep/c.ts']).toContain("import { engine } from '../_images.js';");
  expect(await bumped(first, 'org/engine:1')).toEqual({
    '_images.ts': first['_images.ts'].replace('org/engine:1', 'new:2'),
  });
});

it('uses the constant that the project has for the image', async () => {
  const own = `import * as images from './_images.js';\n${head}export default [base.name('a').image(images.base), base];\n`;
  const other = `${head}export default base.name('b');\n`;
  const texts = await bumped(
    { '_images.ts': `export const base = '${stp}';\n`, 'own.ts': own, 'other.ts': other },
    stp,
  );
  expect(Object.values(texts).join().match(/new:2/g)).toHaveLength(1);
  expect(texts['other.ts']).toContain('import { base as base_image }');
  const plan = await currentPlan({ recipes: sandbox(texts) });
  expect(plan.map(({ deployment }) => deployment.roles[0].image)).toEqual(['new:2', 'new:2', 'new:2']);
});

it("finds each image of this project's recipes written once", async () => {
  const recipes = join(repository, 'recipes');
  const source = readdirSync(recipes)
    .filter((name) => name.endsWith('.ts'))
    .map((name) => readFileSync(join(recipes, name), 'utf8'))
    .join('\n');
  const { allocations } = await loadPlan({ recipes, types: false, checks: false });
  const images = new Set(allocations.flatMap(({ deployment }) => deployment.roles.flatMap(({ image }) => image ?? [])));
  expect(images.size).toBeGreaterThan(5);
  expect([...images].filter((image) => source.split(`'${image}'`).length !== 2)).toEqual([]);
});

it('overrides an image that is put together from parts', async () => {
  const recipe = `${head}const tag = 1;\nexport default base\n  .image(\`old:\${tag}\`);\n`;
  expect(await bumped({ 'r.ts': recipe }, 'old:1')).toEqual({
    'r.ts': recipe.replace('`);', "`)\n  .image('new:2');"),
  });
});

it('refuses when no edit changes only that image', async () => {
  const recipe = `${head}export default base.client({ image: 'old:' + 1 });\n`;
  await expect(bumped({ 'r.ts': recipe }, 'old:1')).rejects.toMatchObject({ code: 'cannot-bump' });
});

it('refuses an image that is not in use, and a new one that is no image', async () => {
  const options = { recipes: sandbox({ 'r.ts': `${head}export default base;` }), out: sandbox() };
  await expect(bump('v0.5.14', 'new:2', options)).rejects.toThrow(`such as:\n  ${stp}`);
  await expect(bump(stp, "a'); b('", options)).rejects.toThrow('is not an image');
});

it('formats only a file that was formatted', async () => {
  const file = join(sandbox(), 'r.ts');
  expect(await keepFormatted(file, 'a();\n', 'a( 1 )')).toBe('a(1);\n');
  expect(await keepFormatted(file, 'a( )', 'a( 1 )')).toBe('a( 1 )');
});

it("moves the flagship's MTP jobs alone, regenerates, and names a flag that the new version lacks", async () => {
  const flagship = readFileSync(join(repository, 'recipes/dsv4-mi355x.ts'), 'utf8');
  const images = readFileSync(join(repository, 'recipes/_images.ts'), 'utf8');
  const folder = sandbox({ 'recipes/r.ts': flagship, 'recipes/_images.ts': images });
  const next = 'lmsysorg/sglang-rocm:v0.5.20-rocm720-mi35x';
  const { stdout, stderr, exitCode } = await benchsmith(folder, ['bump', mtp, next]);
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toMatch(/\[unknown-flag\].*cuda-graph-bs.*removed in 0.5.20/);
  expect(stdout).toContain('0 added, 0 removed, 5 changed');
  expect(stdout).toContain(`{prefill,decode}.image: ${mtp} -> ${next}`);
  expect(readFileSync(join(folder, 'recipes/r.ts'), 'utf8')).toBe(flagship);
  expect(readFileSync(join(folder, 'recipes/_images.ts'), 'utf8')).toBe(images.replace(mtp, next));
  const { allocations } = JSON.parse(readFileSync(join(folder, 'generated/plan.json'), 'utf8'));
  for (const { deployment } of allocations) expect(deployment.roles[1].image).toBe(deployment.speculation ? next : stp);
});

it('keeps the layout that it is given, and shows a change of layout that it makes', async () => {
  const folder = sandbox({ 'recipes/r.ts': `${head}export default base.image('i:1');` });
  await benchsmith(folder, ['generate', '--srt-layout', 'legacy']);
  const kept = await benchsmith(folder, ['bump', 'i:1', 'i:2', '--srt-layout', 'legacy']);
  expect(kept.stdout).toContain('i:1 -> i:2');
  expect(kept.stdout).not.toContain('srtLayout');
  expect((await benchsmith(folder, ['bump', 'i:2', 'i:3'])).stdout).toContain('srtLayout: legacy -> schema2');
});
