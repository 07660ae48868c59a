import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as api from 'benchsmith';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { describeCode } from '../../cli/explain/describe.js';
import { explanations, topics } from '../../cli/explain/topics.js';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';

const source = globSync('{cli,dsl,generators,importer,results}/**/*.ts', { cwd: repository })
  .map((file) => readFileSync(join(repository, file), 'utf8'))
  .join('\n');

/** The ways in which the source names a code. */
const namings = [
  /\b(?:new Problem|super|error|warning|note|report|warn|fail)\(\s*'([a-z-]+)',/g,
  /\)\(\s*'([a-z-]+)',/g,
  /\bcode(?::| =) '([a-z-]+)'(?: \| '([a-z-]+)')?/g,
  /\bcode: [\w.]+ \? '([a-z-]+)' : '([a-z-]+)'/g,
  /\b(?:error|warning|note) \[([a-z-]+)\]/g,
  /\bcode of the Problem.*\n.* = '([a-z-]+)'/g,
];

test('each code in the source is explained once, and nothing else is', () => {
  const named = namings.flatMap((naming) => [...source.matchAll(naming)].flatMap(([, ...codes]) => codes));
  // `custom` is a code of zod's.
  const drawn = new Set(named.filter((code) => code && code !== 'custom'));
  expect(topics.flatMap(({ codes }) => Object.keys(codes)).sort()).toEqual([...drawn].sort());
});

test('each explanation is wrapped for a terminal of 80 columns', () => {
  // Code and paths are never broken.
  const texts = [...explanations].map(([code, each]) =>
    describeCode(code, { ...each, recipe: undefined, see: undefined }),
  );
  expect(texts.flatMap((text) => text.split('\n')).filter((line) => line.length > 80)).toEqual([]);
});

test('each example draws its code, at its severity, and no other error', async () => {
  const examples = [...explanations].filter(([, { recipe }]) => recipe);
  const files = examples.map(([code, { recipe }]) => {
    const used = Object.keys(api).filter((name) => new RegExp(`\\b${name}\\b`).test(recipe));
    return [`${code}.ts`, `import { ${used} } from 'benchsmith';\nexport default ${recipe}.name('${code}');\n`];
  });
  expect(files.length).toBeGreaterThan(60);
  const { diagnostics } = await loadPlan({ recipes: sandbox(Object.fromEntries(files)) });
  const untrue = examples.flatMap(([code, { severity }]) => {
    const drawn = diagnostics.filter(({ place }) => basename(place?.file ?? '', '.ts') === code);
    const verdicts = drawn.filter((each) => each.code === code || each.severity === 'error');
    const isTrue = verdicts.length > 0 && verdicts.every((each) => each.code === code && each.severity === severity);
    return isTrue ? [] : `${code}: ${verdicts.map((each) => `${each.severity} [${each.code}] ${each.message}`)}`;
  });
  expect(untrue).toEqual([]);
});
