// Follows InferenceX's layout after its move to inferencex-e2e/, as infx/matrix/generate.py reads it at commit 007b5199.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { globSync } from 'tinyglobby';
import { groupBy } from '../../dsl/data.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { displayPath, Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { readYamlFile } from '../../dsl/srt/yaml/read-yaml.js';
import { fragmentMark, submissionOf, type SubmittedKey } from '../../generators/inferencex/submission.js';
import { toYaml } from '../../generators/yaml.js';
import { masterEntries, setEntries } from '../../importer/edit/master-config.js';
import { printDiagnostics } from '../diagnostics.js';
import { checkReadable } from '../generate/recipe-files.js';
import { type Edit, replaceFiles } from '../replace-files.js';
import { plural } from '../table.js';
import { changelogFile, countEntries, entriesOf, names, readIfPresent, withEntry } from './changelog-file.js';

export interface SubmissionOptions {
  readonly out: string;
  readonly description?: readonly string[];
  readonly prLink: string;
}

type Edits = Map<string, Edit[1]>;

const textOf = (file: string): string => readIfPresent(file).toString();

/** `out` is a checkout, its benchmark tree, or a new folder that is laid out like a checkout. */
function treeOf(out: string): string {
  const nested = join(out, 'inferencex-e2e');
  return !existsSync(nested) && existsSync(join(out, 'configs')) ? out : nested;
}

function mastersIn(tree: string): string[] {
  const folder = join(tree, 'configs');
  const files = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith('-master.yaml'));
  return files.map((name) => join(folder, name));
}

/** Masters once named recipes by a setting. Such a checkout's validator rejects every field that replaced it. */
function refuseOlderLayout(tree: string): void {
  for (const file of mastersIn(tree)) {
    checkReadable(file);
    const line =
      textOf(file)
        .split('\n')
        .findIndex((text) => /^[^#]*\bCONFIG_FILE=/.test(text)) + 1;
    if (line === 0) continue;
    const message =
      "This checkout has InferenceX's older layout, which names recipes with CONFIG_FILE= and rejects what export writes, " +
      'so nothing was written. Update the checkout to one whose masters have srt-recipe-dir.';
    throw new Problem('older-checkout', message, { file, line });
  }
}

/** A key is unique across master configs, so one that exists is replaced where it is. Returns what each key was. */
function editMasters(tree: string, keys: readonly SubmittedKey[], edits: Edits): Map<string, unknown> {
  const existing = new Map(
    mastersIn(tree).flatMap((file) =>
      Object.entries(masterEntries(textOf(file), file)).map(([key, entry]) => [key, { file, entry }] as const),
    ),
  );
  for (const [file, own] of groupBy(keys, ({ key, masterFile }) => existing.get(key)?.file ?? join(tree, masterFile))) {
    const entries = new Map(own.map(({ key, entry }) => [key, { value: entry, text: toYaml({ [key]: entry }) }]));
    edits.set(file, setEntries(textOf(file), file, entries));
  }
  return new Map([...existing].map(([key, { entry }]) => [key, entry]));
}

/** The fragments that earlier exports wrote, by config key. */
function earlierFragments(tree: string): Map<string | undefined, string[]> {
  const files = globSync('benchmarks/*_node/srt-slurm-recipes/**/*.yaml', { cwd: tree }).map((path) =>
    join(tree, path),
  );
  const mark = new RegExp(`^\uFEFF?${fragmentMark} for (\\S+)\\.\\r?\\n`);
  return groupBy(files, (file) => mark.exec(readFileSync(file, 'utf8'))?.[1]);
}

function editFragments(
  tree: string,
  { key, fragments }: SubmittedKey,
  earlier: ReturnType<typeof earlierFragments>,
): Edits {
  const edits: Edits = new Map((earlier.get(key) ?? []).map((file) => [file, undefined]));
  for (const { path, text } of fragments) {
    const file = join(tree, path);
    if (earlier.get(undefined)?.includes(file)) {
      const message =
        'No export wrote this file, so nothing was changed. Move it, or give the benchmark another .name().';
      throw new Problem('foreign-file', message, { file });
    }
    edits.set(file, text);
  }
  return edits;
}

const differs = ([file, content]: Edit): boolean =>
  content === undefined || !readIfPresent(file).equals(Buffer.from(content));

/** The placeholder is written alone, or as the end of a URL. */
const linkOf = (link: string): string => link.replace(/.*XXX$/, 'XXX');

/** InferenceX allows a pull request one entry, so keys that its entry already names get no second. */
function editChangelog(
  file: string,
  changed: readonly string[],
  old: ReadonlyMap<string, unknown>,
  options: SubmissionOptions,
): Buffer {
  const { description, prLink } = options;
  const bytes = readIfPresent(file);
  const [last] = entriesOf(bytes, file, Math.max(0, countEntries(bytes, file) - 1));
  const isOurs = last !== undefined && linkOf(last['pr-link']) === linkOf(prLink);
  const keys = changed.filter((key) => !(isOurs && names(last, key)));
  if (keys.length < changed.length)
    console.error(
      `The changelog's last entry has this link, so its keys get no second. For another pull request, give its --pr-link.`,
    );
  if (keys.length === 0) return bytes;
  const said = description ?? keys.map((key) => `${old.has(key) ? 'Update' : 'Add'} ${key}`);
  return withEntry(bytes, file, { 'config-keys': keys, description: [...said], 'pr-link': prLink });
}

/** InferenceX rejects an entry whose runner is not one of its labels. */
function unknownRunners(tree: string, keys: readonly SubmittedKey[]): Diagnostic[] {
  const file = join(tree, 'configs/runners.yaml');
  if (!existsSync(file)) return [];
  const { markAt } = readYamlFile(file);
  const runners = new Set(keys.map(({ entry }) => String(entry.runner)));
  return [...runners]
    .filter((runner) => !markAt(['labels', runner]))
    .map((runner) => ({
      code: 'unknown-runner',
      severity: 'warning',
      message: `There is no runner label ${runner}. Add it here, or choose another with .labels({ runner }).`,
      place: { file },
      allocations: [],
    }));
}

/** Writes these allocations' config keys into `out`, and lists the files that changed. */
export function writeSubmission(allocations: readonly Allocation[], options: SubmissionOptions): void {
  const tree = treeOf(options.out);
  refuseOlderLayout(tree);
  const { keys, warnings } = submissionOf(allocations);
  printDiagnostics([...warnings, ...unknownRunners(tree, keys)]);
  if (keys.length === 0)
    throw new Problem('nothing-to-export', 'InferenceX can run none of these. See the reasons above.');

  const edits: Edits = new Map();
  const old = editMasters(tree, keys, edits);
  const earlier = earlierFragments(tree);
  const changed: string[] = [];
  for (const each of keys) {
    const own = [...editFragments(tree, each, earlier)];
    // A fragment may have passed from one key to another, and then stays.
    for (const [file, content] of own) edits.set(file, content ?? edits.get(file));
    if (own.some(differs) || !isDeepStrictEqual(old.get(each.key), each.entry)) changed.push(each.key);
  }
  const changelog = join(tree, changelogFile);
  edits.set(changelog, editChangelog(changelog, changed, old, options));

  const needed = [...edits].filter(differs);
  replaceFiles(needed);
  for (const [file] of needed) console.log(displayPath(file));
  for (const key of changed.filter((each) => old.has(each) && !earlier.has(each))) {
    console.error(`The checkout's own entry for ${key} was replaced whole. Check that it held no point to keep.`);
  }
  console.error(`${displayPath(tree)}: ${plural(keys.length, 'config key')}, ${changed.length} changed.`);
}
