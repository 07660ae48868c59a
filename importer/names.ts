import { combinationsOf } from '../dsl/builder/axes.js';
import { groupBy, mapValues } from '../dsl/data.js';
import type { Diagnostic } from '../dsl/diagnostic.js';
import { topologyOf } from '../dsl/resolve/labels.js';
import { pythonText } from '../dsl/srt/json.js';
import { attempt } from './attempt.js';
import { note } from './diagnostics.js';
import { commonWords, wordsOf } from './emit/identifiers.js';
import { call } from './translate/setting.js';
import type { Imported } from './translate/translate.js';

const longest = 150;
/** A loop's name leaves room for what its axes add. */
const longestSuffix = 40;

/** What one `.name()` names: a recipe, or all the recipes of a sweep. */
interface Unit {
  readonly members: readonly [Imported, ...Imported[]];
  readonly given: string;
  /** For a sweep, what `.vary()` adds for each member. */
  readonly suffixes?: readonly string[];
}

/** A name becomes a file name and a Slurm job name, which cannot hold all that a recipe's can. */
function usable(name: string, length = longest): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '');
  return (
    plain
      .replace(/[^\w.+-]+/g, '-')
      .replace(/^[^a-z\d]+|-$/gi, '')
      .slice(0, length) || 'recipe'
  );
}

function suffixOf({ source }: Imported): string {
  const axes = mapValues(source.sweep?.values ?? {}, (value) => [value]);
  return (attempt([], () => combinationsOf(axes))?.[0] ?? []).map(({ suffix }) => suffix).join('');
}

/** A sweep that `.vary()` would refuse, such as one that repeats a value, stays as single recipes. */
function unitsOf(members: Unit['members']): Unit[] {
  const { sweep } = members[0].source;
  const suffixes = sweep ? members.map(suffixOf) : [];
  const distinct = new Set(suffixes.filter((one) => one && one.length <= longest).map((one) => one.toLowerCase()));
  return sweep && distinct.size === members.length
    ? [{ members, given: pythonText(sweep.template.name ?? 'unnamed'), suffixes }]
    : members.map((one) => ({ members: [one], given: one.name }));
}

/** The GPU, layout and workload, where all members have the same and the name does not say it yet. */
function unsaid({ members, given }: Unit): string[] {
  const said = given.toLowerCase().replace(/isl(\w+?)[-_]osl/, '$1');
  const says = (word: string): boolean =>
    new RegExp(`(?<![a-wyz])${word.toLowerCase().replace(/\W/g, '.')}(?![0-9])`).test(said);
  return commonWords(
    members.map(({ traits: { gpu, roles, workload } }) => [
      ...(says(gpu) ? [] : [gpu]),
      ...(roles.every(({ layout }) => says(layout)) ? [] : [topologyOf(roles)]),
      ...(says(workload) ? [] : [workload]),
    ]),
  );
}

function wantedName(unit: Unit): string {
  const added = unsaid(unit)
    .map((word) => `-${usable(word)}`)
    .join('');
  const room = Math.max(0, ...(unit.suffixes ?? []).map(({ length }) => length - longestSuffix));
  return usable(unit.given, Math.max(1, longest - added.length - room)) + added;
}

/** What tells a unit from the others of its name: its load or, failing that, the words of its path that they lack. */
function distinction(unit: Unit, namesakes: readonly Unit[]): string[] {
  const loadOf = ({ members }: Unit): number => Math.max(0, ...members.flatMap(({ traits }) => traits.conc));
  if (loadOf(unit) > 0 && new Set(namesakes.map(loadOf)).size === namesakes.length) return [`c${loadOf(unit)}`];
  const wordsIn = ({ members: [{ source }] }: Unit): string[] => wordsOf(`${source.file} ${source.selector ?? ''}`);
  const shared = [...commonWords(namesakes.map(wordsIn)), ...wordsOf(wantedName(unit))];
  const words = [...new Set(wordsIn(unit))].filter((word) => !shared.includes(word)).slice(0, 3);
  return words.length === 0 && unit.members[0].source.entry ? [`c${loadOf(unit)}`] : words;
}

/** Keeps each recipe's name, and adds what it does not tell. Names that differ only in case would be one file on macOS. */
export function withUniqueNames(all: readonly Imported[], diagnostics: Diagnostic[]): Imported[] {
  const units = [...groupBy(all, (one) => one.source.sweep?.template ?? one).values()].flatMap(unitsOf);
  const namesakes = groupBy(units, (unit) => wantedName(unit).toLowerCase());
  const taken = new Set([...namesakes].flatMap(([name, group]) => (group.length === 1 ? [name] : [])));
  return units.flatMap((unit) => {
    const { members, given, suffixes } = unit;
    let name = wantedName(unit);
    const group = namesakes.get(name.toLowerCase()) ?? [];
    if (group.length > 1) {
      const wanted = usable([name, ...distinction(unit, group)].join('-'));
      name = wanted;
      for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}-${copy}`;
      taken.add(name.toLowerCase());
    }
    if (group.length > 1 || !name.startsWith(given)) {
      const cause = group.length > 1 ? `${group.length} benchmarks would share it` : 'it is not a plain file name';
      const place = { file: members[0].source.file, line: members[0].source.markAt(['name'])?.line };
      diagnostics.push(note({ code: 'renamed', message: `${given} is now ${name}, as ${cause}.`, place }));
    }
    return members.map((one, index) => ({
      ...one,
      name: name + (suffixes?.[index] ?? ''),
      loop: suffixes && name,
      settings: [call('name', [name]), ...one.settings],
    }));
  });
}
