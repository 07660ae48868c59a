import { join } from 'node:path';
import { SyntaxKind } from 'ts-morph';
import { expect, it } from 'vitest';
import { readApi } from '../../cli/docs/api.js';
import { apiFile } from '../../cli/generate/api-file.js';
import { noCache } from '../../cli/generate/cache.js';
import { loadPlan, planOf } from '../../cli/generate/load-plan.js';
import { recipeProject } from '../../cli/generate/recipe-project.js';
import { formatDiagnostic, isError } from '../../dsl/diagnostic.js';
import { workflowFiles } from '../../generators/workflows/index.js';
import { sandbox } from '../support/sandbox.js';

// These are the built declarations where there are any, as after `npm ci`.
const api = readApi(apiFile);

const examples = api.flatMap(({ name, example }) => {
  if (!example) return [];
  const [, code, language, lines] = /^```ts\n(.*?)\n```\n.*?\n```(sh|yaml|text)\n(.*)\n```$/s.exec(example) ?? [];
  if (!lines) throw new Error(`The example of ${name} needs a block of TypeScript, a sentence and a block of output.`);
  const imports = api
    .filter((entry) => !entry.name.startsWith('.') && new RegExp(`\\b${entry.name}\\b`).test(code))
    .map((entry) => (entry.kind === 'type' ? `type ${entry.name}` : entry.name));
  const body = code.replace(/^(?!const |export )(?=\w)/m, 'export default ');
  const text = `import { ${imports.join(', ')} } from 'benchsmith';\n${body}\n`;
  return [{ file: `${name.replace('.', 'method-')}.ts`, text, language, lines: lines.split('\n') }];
});
const project = () => sandbox(Object.fromEntries(examples.map(({ file, text }) => [file, text])));

/** Matches a whole line, in which `...` stands for any text. */
function pattern(shown: string) {
  const parts = shown
    .trim()
    .split('...')
    .map((part) => part.replace(/[^\w ]/g, '\\$&'));
  return new RegExp(`^ *${parts.join('.*')}( \\\\)?$`, 'm');
}

/** A comment such as `# ...-c32.sbatch` names the file that must have the line. */
function isIn(files: readonly { path: string; text: string }[], shown: string) {
  const [, line, path = '...'] = /^(.*?)(?: +# (\.\.\.[^\s,]+).*)?$/.exec(shown)!;
  return files.some((file) => pattern(path).test(file.path) && pattern(line).test(file.text));
}

it('explains every export, has an example of every call, and a comment on every option', () => {
  const calls = api.filter(({ kind }) => kind === 'call');
  const options = api.flatMap(({ name, options }) =>
    options.map(({ path, doc }) => ({ name: `${name}.${path}`, doc })),
  );
  expect(calls.map(({ name }) => name)).toEqual(expect.arrayContaining(['cluster', '.flags', '.workers']));
  expect(options.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['ClusterOptions.hardware.*.gpu.perNode', 'AgenticOptions.traces.file', '.mount.readOnly']),
  );
  expect([...api, ...options].filter(({ doc }) => !doc).map(({ name }) => name)).toEqual([]);
  expect(calls.filter(({ example }) => !example).map(({ name }) => name)).toEqual([]);
});

it.each([
  ['PresetOptions', 'slurm', 'SlurmOptions'],
  ['PresetOptions', 'env', 'object'],
  ['CheckOptions', 'plan', 'function'],
])('gives %s.%s the type %s, and not one that it only mentions', (owner, path, type) => {
  expect(api.find(({ name }) => name === owner)!.options).toContainEqual(expect.objectContaining({ path, type }));
});

it('has examples that compile, pass the checks, and generate the lines that they show', async () => {
  const recipes = project();
  const loaded = await loadPlan({ recipes, checks: false, cache: false });
  // Each example is a project of its own, so names may repeat among them.
  expect(loaded.diagnostics.filter(({ code }) => code !== 'duplicate-name').map(formatDiagnostic)).toEqual([]);

  const faults = examples.flatMap(({ file, language, lines }) => {
    const isOwn = (each: { file: string }) => each.file === join(recipes, file);
    const own = { entries: loaded.entries.filter(isOwn), checks: loaded.checks.filter(isOwn) };
    const { files, diagnostics } = planOf(own, { recipes }, noCache);
    const written =
      own.entries.length > 0
        ? [...files.values()].flat()
        : workflowFiles(loaded.workflows!.settings, { recipes: 'recipes', out: 'generated' });
    const output =
      language === 'text'
        ? [{ path: 'check', text: diagnostics.map(formatDiagnostic).join('\n') }]
        : written.filter(({ path }) => path.endsWith('.sbatch') === (language === 'sh'));
    // Only an example that shows a warning may draw one.
    const unwanted = diagnostics.filter(
      (each) => isError(each) || (each.severity === 'warning' && language !== 'text'),
    );
    return [
      ...unwanted.map(formatDiagnostic),
      ...lines.filter((line) => !isIn(output, line)).map((line) => `${file} does not generate: ${line}`),
    ];
  });
  expect(faults).toEqual([]);
});

it("shows an option's comment when it is hovered over in a recipe", () => {
  const recipes = project();
  const editor = recipeProject(examples.map(({ file }) => join(recipes, file)));
  const service = editor.getLanguageService().compilerObject;
  const known = new Set(api.flatMap(({ options }) => options.map(({ path }) => path.split('.').at(-1))));
  const hovers = examples.flatMap(({ file }) =>
    editor
      .getSourceFileOrThrow(join(recipes, file))
      .getDescendantsOfKind(SyntaxKind.PropertyAssignment)
      .filter((key) => known.has(key.getName()))
      .map((key) => ({
        option: `${file} ${key.getName()}`,
        shown: service.getQuickInfoAtPosition(join(recipes, file), key.getStart())?.documentation?.[0]?.text,
      })),
  );
  expect(hovers).toContainEqual({ option: 'method-fixedSeq.ts percentiles', shown: expect.stringContaining('99.9') });
  expect(hovers.filter(({ shown }) => !shown).map(({ option }) => option)).toEqual([]);
});
