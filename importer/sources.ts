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
import { type MasterEntry, type MasterKey, masterKeys, type Reference, withinRecipes } from './master/entries.js';
import { completeFragment, isFragment, resolveImageAlias } from './master/fragment.js';

/** What becomes one benchmark. */
export interface Source extends Variant {
  readonly entry?: MasterEntry;
  /** The recipe was completed from the entry. */
  readonly isFragment?: boolean;
  /** The entry names a whole bundle, and means only the variants that fit its labels. */
  readonly isCandidate?: boolean;
  /** The acceptance length that the entry has the launcher simulate. */
  readonly acceptance?: number;
  /** The recipe that the entry runs its eval with. */
  readonly twin?: Source;
}

export interface Sources {
  /** Each variant that an entry may mean, once for each such entry. */
  readonly named: readonly Source[];
  /** Every variant as its file has it, but those that are only for evals. */
  readonly variants: readonly Source[];
  readonly keys: readonly MasterKey[];
  /** The entries whose recipe is among the files, each with the variants that it may mean. */
  readonly found: ReadonlyMap<MasterEntry, readonly Source[] | undefined>;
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

interface RecipeFile extends Input {
  readonly yaml: YamlFile;
  readonly variants: readonly Variant[];
}

function read(input: Input, diagnostics: Diagnostic[]): RecipeFile[] {
  const { file, selector, inFolder } = input;
  const yaml = readYamlFile(file);
  if (inFolder && !recipeKeys.some((key) => key in blockOf(yaml.value))) {
    const message = 'Skipped, as it has no model, resources or base.';
    diagnostics.push(note({ code: 'not-a-recipe', message, place: { file } }));
    return [];
  }
  diagnostics.push(...yaml.warnings.map(warning));
  return [{ ...input, yaml, variants: variantsOf(file, yaml, selector) }];
}

/** Paths may overlap, as a folder and a file in it do. */
export const variantKey = ({ file, selector, recipe }: Variant): string =>
  JSON.stringify([resolve(file), selector, recipe.name]);
const distinct = <T extends Variant>(all: readonly T[]): T[] => [
  ...new Map(all.map((one) => [variantKey(one), one])).values(),
];

function meantBy(entry: MasterEntry, reference: Reference, files: readonly RecipeFile[]): Source[] {
  const sources = files.flatMap(({ file, yaml, selector, variants }) =>
    labelled(file, yaml, { ...entry, recipe: reference }).filter(
      (source) => !selector || variants.some((one) => one.selector === source.selector),
    ),
  );
  return distinct(sources);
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

/** `paths` are files, folders or `FILE:selector`. Whatever cannot be read is reported, and the rest is returned. */
export function findSources(paths: readonly string[], masters: readonly string[], diagnostics: Diagnostic[]): Sources {
  const keys = masters.flatMap((file) => masterKeys(file, readYamlFile(file), diagnostics));
  const entries = keys.flatMap((key) => key.entries ?? []);
  const inputs = paths.flatMap((path) => attempt(diagnostics, () => inputsAt(path)) ?? []);
  const files = inputs.flatMap((input) => attempt(diagnostics, () => read(input, diagnostics)) ?? []);
  const absolute = new Map(inputs.map(({ file }) => [file, posixPath(file)]));
  const at = <T extends Input>({ path }: Reference, all: readonly T[]): T[] =>
    all.filter(({ file }) => absolute.get(file)!.endsWith(`/${path}`));
  const sourcesOf = (entry: MasterEntry, reference: Reference): Source[] | undefined =>
    at(reference, files).length > 0
      ? attempt(diagnostics, () => meantBy(entry, reference, at(reference, files)))
      : undefined;

  const twins = new Map(entries.map((entry) => [entry, entry.evalRecipe && sourcesOf(entry, entry.evalRecipe)?.[0]]));
  const found = new Map(
    entries
      .filter(({ recipe }) => at(recipe, inputs).length > 0)
      .map((entry) => [
        entry,
        sourcesOf(entry, entry.recipe)?.map((source) => ({ ...source, twin: twins.get(entry) })),
      ]),
  );
  const named = [...found.values()].flatMap((sources) => sources ?? []);
  const forEvals = new Set([...twins.values()].flatMap((twin) => (twin ? variantKey(twin) : [])));
  for (const source of named) forEvals.delete(variantKey(source));
  const variants = distinct(files.flatMap((file) => file.variants));
  const message = 'Skipped, as .eval() derives the servers for an eval from the benchmark.';
  for (const { file } of variants.filter((one) => forEvals.has(variantKey(one))))
    diagnostics.push(note({ code: 'eval-twin', message, place: { file } }));
  diagnostics.push(...missingRecipes(entries, inputs));
  return { named, variants: variants.filter((one) => !forEvals.has(variantKey(one))), keys, found };
}
