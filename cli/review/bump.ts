import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { distance } from 'fastest-levenshtein';
import type { SourceFile } from 'ts-morph';
import { groupBy, mapValues } from '../../dsl/data.js';
import { diffPlans } from '../../dsl/diff/diff.js';
import { imagesIn, imagesOf } from '../../dsl/diff/images.js';
import { displayPath, Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { imageCalls, tracerEdits } from '../../importer/edit/image-calls.js';
import { withImageConstants } from '../../importer/edit/image-constants.js';
import { replaceLiterals, sitesIn } from '../../importer/edit/image-sites.js';
import { applyEdits, keepFormatted, type SourceEdit } from '../../importer/edit/source-edit.js';
import { imagesFile } from '../../importer/emit/images.js';
import { printDiagnostics } from '../diagnostics.js';
import { generate } from '../generate/generate.js';
import { loadPlan } from '../generate/load-plan.js';
import { recipeFiles } from '../generate/recipe-files.js';
import { recipeProject } from '../generate/recipe-project.js';
import type { ProjectOptions } from '../options.js';
import { replaceFiles } from '../replace-files.js';
import { currentPlan } from './current-plan.js';
import { diffFormats } from './format-diff.js';

function editedTexts(edits: readonly SourceEdit[]): Map<string, string> {
  const byFile = [...groupBy(edits, ({ file }) => file)];
  return new Map(byFile.map(([file, own]) => [file, applyEdits(readFileSync(file, 'utf8'), own)]));
}

/** The recipes, and the files beside them that they import. */
function sourcesIn(recipes: string): SourceFile[] {
  const folder = realpathSync(recipes);
  const sources = recipeProject(recipeFiles(folder)).getSourceFiles();
  return sources.filter((source) => source.getFilePath().startsWith(folder + sep) && !source.isInNodeModules());
}

/** The new texts for edits that add calls, whose images go in `module` where they would be spelt twice. */
function withCalls(
  module: string,
  sources: readonly SourceFile[],
  literals: readonly SourceEdit[],
  calls: readonly SourceEdit[],
): Map<string, string> {
  const text = editedTexts(literals).get(module) ?? (existsSync(module) ? readFileSync(module, 'utf8') : undefined);
  const { edits, added } = withImageConstants(calls, sources, module, text);
  const texts = editedTexts([...literals, ...edits]);
  return added ? texts.set(module, (texts.get(module) ?? text ?? '') + added) : texts;
}

/** The new source texts. Every edit is tried in memory, and must change exactly the images that were `old`. */
export async function bumpedSources(
  recipes: string,
  before: readonly Allocation[],
  old: string,
  next: string,
): Promise<Map<string, string>> {
  const bumped = (image: string): string => (image === old ? next : image);
  const wanted = new Map(before.map((each) => [each.name, mapValues(imagesOf(each), bumped)]));
  const trial = async (edits: readonly SourceEdit[]): Promise<readonly Allocation[]> =>
    (await loadPlan({ recipes, checks: false, overlay: editedTexts(edits) })).allocations;
  async function missedBy(edits: readonly SourceEdit[]): Promise<string[]> {
    const got = new Map((await trial(edits)).map((each) => [each.name, imagesOf(each)]));
    return [...wanted].filter(([name, images]) => !isDeepStrictEqual(got.get(name), images)).map(([name]) => name);
  }

  const sources = sourcesIn(recipes);
  const literals = sources.flatMap((source) => replaceLiterals(source, old, next));
  if ((await missedBy(literals)).length === 0) return editedTexts(literals);

  const sites = sources.flatMap(sitesIn);
  const traced = await trial([...literals, ...tracerEdits(sites)]);
  const setting = ({ deployment }: Allocation): string => `${deployment.roles.at(-1)!.name}.image`;
  const calls = imageCalls(
    sites,
    traced,
    (each) => imagesOf(each)[setting(each)],
    (each) => wanted.get(each.name)?.[setting(each)],
  );
  const [missed, ...more] = await missedBy([...literals, ...calls]);
  if (missed === undefined) return withCalls(join(realpathSync(recipes), imagesFile), sources, literals, calls);
  const others = more.length > 0 ? ` and ${more.length} more` : '';
  const message = `No edit was found that changes just this image in ${missed}${others}, so nothing was changed. Write the image out in the recipe as one string.`;
  throw new Problem('cannot-bump', message, { file: before.find(({ name }) => name === missed)!.source });
}

function checkImages(before: readonly Allocation[], old: string, next: string): void {
  if (!/^[\w/][\w./:@#+-]*$/.test(next)) {
    throw new Problem(
      'invalid-value',
      `${JSON.stringify(next)} is not an image. Give a reference such as name:tag, or a path.`,
    );
  }
  const inUse = imagesIn(before);
  if (inUse.includes(old)) return;
  const nearest = inUse.sort((a, b) => distance(a, old) - distance(b, old)).slice(0, 5);
  const hint =
    nearest.length > 0 ? `Name one in full, such as:\n  ${nearest.join('\n  ')}` : 'The recipes use no image.';
  throw new Problem('unknown-image', `No allocation runs ${JSON.stringify(old)}. ${hint}`);
}

/** Returns whether generation succeeded. Its warnings name any flag that the new engine version lacks. */
export async function bump(old: string, next: string, options: ProjectOptions): Promise<boolean> {
  const { recipes } = options;
  const before = await currentPlan(options);
  // Whatever else generating changes is shown too.
  const stored = join(options.out, planFile);
  const generatedBefore = existsSync(stored) ? parsePlan(readFileSync(stored, 'utf8'), stored) : before;
  checkImages(before, old, next);
  const texts = await bumpedSources(recipes, before, old, next);
  for (const [file, text] of texts)
    if (existsSync(file)) texts.set(file, await keepFormatted(file, readFileSync(file, 'utf8'), text));
  replaceFiles([...texts]);
  for (const file of texts.keys()) console.error(`Edited ${displayPath(file)}.`);

  const generated = await generate(options);
  const { allocations, diagnostics } = await loadPlan({ ...options, types: false });
  const diff = diffPlans(generatedBefore, allocations);
  // Generation is silent about these, and here silence would read as "the new version has every flag".
  const unsaid = diagnostics.filter(
    ({ code, waived }) => code === 'unchecked-flags' || (code === 'unknown-flag' && waived),
  );
  printDiagnostics(unsaid.filter((each) => each.allocations.some((name) => diff.changed.includes(name))));
  console.log(diffFormats.text(diff));
  return generated;
}
