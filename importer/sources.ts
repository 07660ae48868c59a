// Finds the recipes to import, and pairs each with the master entries that name it.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, posix, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { byNumbers } from '../dsl/data.js';
import type { Diagnostic } from '../dsl/diagnostic.js';
import { Problem } from '../dsl/problem.js';
import { blockOf, valueAt } from '../dsl/srt/json.js';
import { type Variant, variantsOf } from '../dsl/srt/variants.js';
import { readYamlFile, type YamlFile } from '../dsl/srt/yaml/read-yaml.js';
import { attempt } from './attempt.js';
import { note, warning } from './diagnostics.js';
import { masterEntries, type MasterEntry, type Reference, withinRecipes } from './master/entries.js';
import { completeFragment, isFragment, resolveImageAlias } from './master/fragment.js';

/** What becomes one benchmark. */
export interface Source extends Variant {
  readonly entry?: MasterEntry;
  /** The recipe was completed from the entry. */
  readonly isFragment?: boolean;
  /** The entry names a whole bundle, and means only the variants that fit its labels. */
  readonly isCandidate?: boolean;
}

interface Input {
  readonly file: string;
  readonly selector?: string;
  readonly inFolder?: boolean;
}

const recipeKeys = ['base', 'model', 'resources', 'roles', 'backend', 'benchmark'];

function inputsAt(path: string): Input[] {
  const [, file = path, selector] = (!existsSync(path) && /^(.+):([^:/]+)$/.exec(path)) || [];
  if (!statSync(file).isDirectory()) return [{ file, selector }];
  const found = globSync('**/*.{yaml,yml}', { cwd: file, ignore: ['**/node_modules'], caseSensitiveMatch: false });
  if (found.length === 0)
    throw new Problem('no-recipes', 'This folder has no .yaml or .yml file. Check the path.', { file });
  return found.sort(byNumbers).map((name) => ({ file: join(file, name), inFolder: true }));
}

const posixPath = (file: string): string => resolve(file).split(sep).join('/');

function labelled(file: string, yaml: YamlFile, entry: MasterEntry): Source[] {
  const variants = variantsOf(file, yaml, entry.recipe.selector);
  return variants.flatMap((variant) => {
    // A single-node variant may be tuned for one of the entry's concurrencies.
    const tunedFor = Number(valueAt(variant.recipe, ['benchmark', 'env', 'CONC']));
    const conc = !entry.config.multinode && tunedFor ? entry.conc.filter((one) => one === tunedFor) : entry.conc;
    if (conc.length === 0) return [];
    const source = { ...variant, entry: { ...entry, conc }, isCandidate: variants.length > 1 };
    if (!isFragment(variant.recipe)) return { ...source, recipe: resolveImageAlias(variant.recipe, entry) };
    return { ...source, recipe: completeFragment(variant.recipe, source.entry), isFragment: true };
  });
}

function sourcesIn(
  { file, selector, inFolder }: Input,
  entries: readonly MasterEntry[],
  diagnostics: Diagnostic[],
): Source[] {
  const yaml = readYamlFile(file);
  const skip = (code: string, reason: string): [] => {
    diagnostics.push(note({ code, message: `Skipped, as ${reason}.`, place: { file } }));
    return [];
  };
  if (inFolder && !recipeKeys.some((key) => key in blockOf(yaml.value))) {
    return skip('not-a-recipe', 'it has no model, resources or base');
  }
  diagnostics.push(...yaml.warnings.map(warning));
  const variants = variantsOf(file, yaml, selector);
  const absolute = posixPath(file);
  const isMeant = (reference?: Reference): boolean => !!reference && absolute.endsWith(`/${reference.path}`);
  if (isFragment(variants[0]?.recipe ?? {}) && entries.some(({ evalRecipe }) => isMeant(evalRecipe))) {
    return skip('eval-twin', '.eval() derives the servers for an eval from the benchmark');
  }
  const isWanted = (source: Source): boolean => !selector || variants.some((one) => one.selector === source.selector);
  const named = entries
    .filter(({ recipe }) => isMeant(recipe))
    .flatMap((entry) => attempt(diagnostics, () => labelled(file, yaml, entry)) ?? [])
    .filter(isWanted);
  return [...named, ...variants.filter((variant) => !named.some((source) => source.selector === variant.selector))];
}

/** A master config also names recipes that are kept elsewhere, so only a gap in an imported folder is a finding. */
function missingRecipes(entries: readonly MasterEntry[], inputs: readonly Input[]): Diagnostic[] {
  const folders = new Map(inputs.map(({ file }) => [posix.dirname(withinRecipes(posixPath(file))), dirname(file)]));
  return entries.flatMap(({ key, recipe: { path }, place }) => {
    const folder = folders.get(posix.dirname(path));
    if (folder === undefined || existsSync(join(folder, posix.basename(path)))) return [];
    const message = `${key} names ${path}, which does not exist. Restore the recipe, or remove the entry.`;
    return warning({ code: 'missing-recipe', message, place });
  });
}

function unmatched(entries: readonly MasterEntry[], sources: readonly Source[]): Diagnostic[] {
  const used = new Set(sources.map(({ entry }) => entry?.point));
  const unused = entries.filter(({ point }) => !used.has(point)).length;
  const orphans = sources.filter(({ entry }) => !entry).length;
  const message = `Master entries whose recipe is not among these: ${unused}. Recipes that no entry names, and that get no labels from one: ${orphans}.`;
  return unused + orphans > 0 ? [note({ code: 'unmatched', message })] : [];
}

/** `paths` are files, folders or `FILE:selector`. Whatever cannot be read is reported, and the rest is returned. */
export function findSources(paths: readonly string[], masters: readonly string[], diagnostics: Diagnostic[]): Source[] {
  const entries = masters.flatMap((file) => masterEntries(file, readYamlFile(file), diagnostics));
  const inputs = paths.flatMap((path) => attempt(diagnostics, () => inputsAt(path)) ?? []);
  const sources = inputs.flatMap((input) => attempt(diagnostics, () => sourcesIn(input, entries, diagnostics)) ?? []);
  if (masters.length > 0) diagnostics.push(...missingRecipes(entries, inputs), ...unmatched(entries, sources));
  // Paths may overlap, as a folder and a file in it do.
  const keyOf = ({ file, selector, recipe, entry }: Source): string =>
    JSON.stringify([resolve(file), selector, recipe.name, entry?.place]);
  return [...new Map(sources.map((source) => [keyOf(source), source])).values()];
}
