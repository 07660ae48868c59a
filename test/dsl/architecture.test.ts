import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cruise } from 'dependency-cruiser';
import { ESLint } from 'eslint';
import { Project, ts } from 'ts-morph';
import { expect, test } from 'vitest';
import { layers } from '../../eslint.config.js';
import { repository } from '../support/requirements.js';

const read = (file) => readFileSync(join(repository, file), 'utf8');
const eslint = new ESLint({ cwd: repository });

async function rulesBroken(filePath, text) {
  const [{ messages }] = await eslint.lintText(text, { filePath });
  return messages.map(({ ruleId }) => ruleId);
}

test.each([
  "export const is = engine === 'vllm';",
  'export const is = engine === `trtllm`;',
  "export const is = ['sglang-router', 'none'].includes(kind);",
  "export const is = frontend.kind !== 'none';",
  'export const is = /^(atom|other)$/.test(engine);',
  'export const is = job.dynamo;',
  'export const table = { llamacpp: 1 };',
])('only engines and frontends may write %s', async (text) => {
  for (const folder of ['cli', 'dsl/checks', 'generators', 'importer', 'results'])
    expect(await rulesBroken(`${folder}/new.ts`, text)).toEqual(['no-restricted-syntax']);
  for (const folder of ['dsl/engines/new', 'dsl/frontends'])
    expect(await rulesBroken(`${folder}/new.ts`, text)).toEqual([]);
});

test.each([
  ['dsl/data.ts', './plan.js', './problem.js'],
  ['dsl/launch/new.ts', '../engines/index.js', '../schema/values.js'],
  ['dsl/engines/vllm/new.ts', '../../placement/place.js', '../index.js'],
  ['dsl/srt/yaml/new.ts', '../../index.js', '../limits.js'],
  ['dsl/resolve/new.ts', 'benchsmith', '../builder/spec.js'],
  ['dsl/checks/new.ts', '../engines/vllm/flags.js', '../engines/index.js'],
  ['dsl/checks/new.ts', '../../generators/yaml.js', '../srt/keys.js'],
  ['results/new.ts', '../dsl/frontends/dynamo/release.js', '../dsl/frontends/index.js'],
  ['importer/new.ts', '../cli/main.js', '../dsl/plan.js'],
])('%s may not import even a type from %s, but may from %s', async (file, refused, allowed) => {
  const importing = (path) => `import type { T } from '${path}';\nexport type U = T[];`;
  expect(await rulesBroken(file, importing(refused))).toEqual(['no-restricted-imports']);
  expect(await rulesBroken(file, importing(allowed))).toEqual([]);
});

test.each(['dsl/new.ts', 'dsl/new/file.ts'])('%s fails until it is given a layer', async (file) => {
  expect(await rulesBroken(file, 'export const one = 1;')).toEqual(['no-restricted-syntax']);
});

test('the linter finds a cycle that closes through a type', async () => {
  const { forbidden, options } = JSON.parse(read('.dependency-cruiser.json'));
  const rules = { ...options, baseDir: repository, validate: true, ruleSet: { forbidden } };
  const { output } = await cruise(['test/dsl/fixtures/cycle'], rules);
  expect(output.summary.violations.map(({ rule }) => rule)).toEqual([{ name: 'no-cycle', severity: 'error' }]);
  expect(JSON.parse(read('package.json')).scripts.lint).toContain('depcruise cli dsl generators importer results');
});

test('the manual shows the layers that the linter holds', () => {
  const rows = [...read('docs/architecture.md').matchAll(/^\| \d\. (\w+) \| ([^|]+) \|/gm)];
  const shown = rows.map(([, layer, parts]) => [layer.toLowerCase(), parts.match(/(?<=`)[\w-]+/g)]);
  expect(shown).toEqual(Object.entries(layers));
});

test('given a new name, the compiler asks for its entry and then for its traits', () => {
  const project = new Project({
    tsConfigFilePath: join(repository, 'tsconfig.json'),
    skipAddingFilesFromTsConfig: true,
  });
  const [schema, engines, frontends] = ['schema/deployment', 'engines/index', 'frontends/index'].map((file) =>
    project.addSourceFileAtPath(join(repository, `dsl/${file}.ts`)),
  );
  schema.replaceWithText(schema.getFullText().replace(/(engine|frontend)Name = z\.enum\(\[/g, "$&'novel', "));
  const required = project.createSourceFile(
    join(repository, 'dsl/engines/novel.ts'),
    `import type { Frontend } from '../frontends/frontend.js';
     import type { Engine } from './engine.js';
     type Demanded<T> = { [K in keyof T]-?: object extends Pick<T, K> ? never : K }[keyof T];
     declare const engine: Demanded<Engine>, frontend: Demanded<Frontend>;`,
  );
  for (const table of [engines, frontends]) {
    const errors = project.getProgram().getSemanticDiagnostics(table);
    const messages = errors.map((each) => ts.flattenDiagnosticMessageText(each.compilerObject.messageText, ' '));
    expect(messages).toEqual([expect.stringContaining("Property 'novel' is missing")]);
  }
  const traitsOf = (name) =>
    required
      .getVariableDeclarationOrThrow(name)
      .getType()
      .getUnionTypes()
      .map((each) => each.getLiteralValue());
  const ofEngine = ['framework', 'flagStyle', 'backend', 'checksModelName', 'toolParser', 'graphs', 'srt', 'proofs'];
  expect(traitsOf('engine')).toEqual(expect.arrayContaining(ofEngine));
  expect(traitsOf('frontend')).toEqual(expect.arrayContaining(['start', 'srt', 'replicates', 'affinity', 'wrapper']));
});
