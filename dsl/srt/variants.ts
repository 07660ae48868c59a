import picomatch from 'picomatch';
import { mapValues } from '../data.js';
import { yamlLimits } from '../limits.js';
import { Problem } from '../problem.js';
import type { Json, JsonObject } from '../schema/values.js';
import { isObject, leavesOf, type Path, pythonText } from './json.js';
import type { Mark, YamlFile } from './yaml/read-yaml.js';

/** One whole recipe, as srtctl would load it from a file. */
export interface Variant {
  readonly file: string;
  /** Picks it out of its bundle: `base`, `override_x` or `zip_override_x[2]`. */
  readonly selector?: string;
  readonly recipe: JsonObject;
  /** For a recipe of a sweep: the template that they all share, and its own value for each placeholder. */
  readonly sweep?: { readonly template: JsonObject; readonly values: JsonObject };
  markAt(path: Path): Mark | undefined;
}

type Fail = (message: string, key?: string) => never;

/** Mappings merge, null deletes, and anything else replaces. */
function override(base: JsonObject, changes: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(changes)) {
    const old = merged.get(key);
    if (value === null) merged.delete(key);
    else merged.set(key, isObject(old) && isObject(value) ? override(old, value) : value);
  }
  return Object.fromEntries(merged);
}

function zipSlice(value: Json, index: number): Json {
  if (Array.isArray(value)) return (value as Json[])[value.length === 1 ? 0 : index] ?? null;
  return isObject(value) ? mapValues(value, (child) => zipSlice(child, index)) : value;
}

function zipLength(key: string, block: JsonObject, fail: Fail): number {
  const lengths = leavesOf(block).flatMap(([, value]) => (Array.isArray(value) ? [value.length] : []));
  if (lengths.length === 0 || lengths.includes(0)) fail(`${key} needs a list to zip, and none may be empty.`, key);
  const long = [...new Set(lengths)].filter((length) => length > 1);
  if (long.length > 1) fail(`${key} has lists of ${long.join(' and ')} items. Give them one length, or one item.`, key);
  return long[0] ?? 1;
}

function selectedKeys(keys: readonly string[], selector: string | undefined, fail: Fail): readonly string[] {
  if (selector === undefined) return keys.length > 0 ? keys : ['base'];
  if (selector === 'base') return [selector];
  const wanted = selector.replace(/\[\d+\]$/, '');
  const found = keys.filter((key) => (/[*?]/.test(selector) ? picomatch.isMatch(key, selector) : key === wanted));
  return found.length > 0 ? found : fail(`Nothing matches :${selector}. Choose from ${['base', ...keys].join(', ')}.`);
}

function bundleVariants(file: string, yaml: YamlFile, selector: string | undefined, fail: Fail): Variant[] {
  const { schema, ...blocks } = yaml.value as JsonObject;
  const blockAt = (key: string): JsonObject => {
    const block = blocks[key];
    return isObject(block) ? block : fail(`${key} must be a mapping of recipe fields.`, key);
  };
  const base: JsonObject = { ...(schema === undefined ? {} : { schema }), ...blockAt('base') };
  const keys = Object.keys(blocks).filter((key) => /^(zip_)?override_/.test(key));

  const variants: Variant[] = [];
  for (const key of selectedKeys(keys.sort(), selector, fail)) {
    const block = blockAt(key);
    const markAt = (path: Path): Mark | undefined => yaml.markAt([key, ...path]) ?? yaml.markAt(['base', ...path]);
    const add = (selector: string, recipe: JsonObject): number => variants.push({ file, selector, markAt, recipe });
    const name = `${pythonText(base.name ?? 'unnamed')}_${key.replace(/^(zip_)?override_/, '')}`;
    const length = key.startsWith('zip_') ? zipLength(key, block, fail) : 0;
    checkCount(variants.length + (length || 1), fail);
    if (length === 0) add(key, key === 'base' ? base : override({ ...base, name }, block));
    for (let index = 0; index < length; index++) {
      const merged = override(base, zipSlice(block, index) as JsonObject);
      add(`${key}[${index}]`, Array.isArray(block.name) ? merged : { ...merged, name: `${name}_${index}` });
    }
  }
  if (!selector || !/^\w[^*?]*\[\d+\]$/.test(selector)) return variants;
  const member = variants.find((variant) => variant.selector === selector);
  return member ? [member] : fail(`There is no ${selector}. The group has ${variants.length}, counted from 0.`);
}

function checkCount(count: number, fail: Fail): void {
  if (count > yamlLimits.variants)
    fail(`The file expands to ${count} recipes, past the limit of ${yamlLimits.variants}. Split it.`);
}

/** srtctl fills in text. In these blocks it means the same as the number, which is what a person would write. */
const flagBlocks = /^\.(roles\.\w+\.args|frontend\.args|backend\.(?!kv_events)\w+_config\.\w+)\./;

function fill(value: Json, key: string, choice: Json, path = ''): Json {
  const keepsType = Array.isArray(choice) || (Number.isFinite(choice) && flagBlocks.test(path));
  if (value === `{${key}}` && keepsType) return choice;
  const text = Array.isArray(choice) ? choice.map(pythonText).join(',') : pythonText(choice);
  if (typeof value === 'string') return value.split(`{${key}}`).join(text);
  if (Array.isArray(value)) return value.map((item: Json) => fill(item, key, choice, path));
  return isObject(value) ? mapValues(value, (child, name) => fill(child, key, choice, `${path}.${name}`)) : value;
}

/** A top-level `sweep` makes one recipe for each combination of its lists, filling in `{key}` placeholders. */
function sweepVariants(variant: Variant, fail: Fail): Variant[] {
  const { sweep, ...template } = variant.recipe;
  if (!isObject(sweep)) return [variant];
  let recipes: { recipe: JsonObject; values: JsonObject }[] = [{ recipe: template, values: {} }];
  for (const [key, choices] of Object.entries(sweep)) {
    if (!Array.isArray(choices) || choices.length === 0) return fail(`sweep.${key} must list its values.`, 'sweep');
    checkCount(recipes.length * choices.length, fail);
    recipes = recipes.flatMap(({ recipe, values }) =>
      choices.map((choice: Json) => ({
        recipe: {
          ...(fill(recipe, key, choice) as JsonObject),
          name: `${pythonText(recipe.name ?? 'unnamed')}_${key}${pythonText(choice)}`,
        },
        values: { ...values, [key]: choice },
      })),
    );
  }
  return recipes.map(({ recipe, values }) => ({ ...variant, recipe, sweep: { template, values } }));
}

/** The recipes that `srtctl apply -f FILE[:selector]` would submit. A bundle with no overrides gives its base. */
export function variantsOf(file: string, yaml: YamlFile, selector?: string): Variant[] {
  const fail: Fail = (message, key) => {
    throw new Problem('invalid-recipe', message, { file, line: yaml.markAt(key ? [key] : [])?.line });
  };
  if (!isObject(yaml.value)) return fail('A recipe is a mapping with name, model and resources. Check the file.');
  if (JSON.stringify(yaml.value).length > yamlLimits.recipeKib * 1024) {
    const message = `Its values come to more than the limit of ${yamlLimits.recipeKib} KiB for a recipe. Check that it is one.`;
    throw new Problem('too-large', message, { file });
  }
  if ('base' in yaml.value) return bundleVariants(file, yaml, selector, fail);
  if (selector !== undefined) fail(`The file has no base, so :${selector} selects nothing. Leave the selector out.`);
  return sweepVariants({ file, recipe: yaml.value, markAt: yaml.markAt }, fail);
}
