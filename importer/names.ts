import { groupBy } from '../dsl/data.js';
import type { Diagnostic } from '../dsl/diagnostic.js';
import { note } from './diagnostics.js';
import { commonWords, wordsOf } from './emit/identifiers.js';
import { call } from './translate/setting.js';
import type { Imported } from './translate/translate.js';

const longest = 150;

/** A name becomes a file name and a Slurm job name, which cannot hold all that a recipe's can. */
function usable(name: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '');
  return (
    plain
      .replace(/[^\w.+-]+/g, '-')
      .replace(/^[^a-z\d]+|-$/gi, '')
      .slice(0, longest) || 'recipe'
  );
}

/** What tells one recipe from the others of its name: the words of its path that they lack or, failing that, its load. */
function distinction(one: Imported, namesakes: readonly Imported[]): string[] {
  const wordsIn = ({ source }: Imported): string[] => wordsOf(`${source.file} ${source.selector ?? ''}`);
  const shared = [...commonWords(namesakes.map(wordsIn)), ...wordsOf(one.name)];
  const words = [...new Set(wordsIn(one))].filter((word) => !shared.includes(word)).slice(0, 3);
  const { entry } = one.source;
  return words.length === 0 && entry ? [`c${Math.max(...entry.conc)}`] : words;
}

/** Keeps each recipe's name where it can. Names that differ only in case would be one file on macOS. */
export function withUniqueNames(all: readonly Imported[], diagnostics: Diagnostic[]): Imported[] {
  const namesakes = groupBy(all, ({ name }) => usable(name).toLowerCase());
  const taken = new Set([...namesakes].flatMap(([name, group]) => (group.length === 1 ? [name] : [])));
  return all.map((one) => {
    let name = usable(one.name);
    const group = namesakes.get(name.toLowerCase()) ?? [];
    if (group.length > 1) {
      const wanted = usable([name, ...distinction(one, group)].join('-'));
      name = wanted;
      for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}-${copy}`;
      taken.add(name.toLowerCase());
    }
    if (name !== one.name) {
      const cause = group.length > 1 ? `${group.length} benchmarks would share it` : 'it is not a plain file name';
      const place = { file: one.source.file, line: one.source.markAt(['name'])?.line };
      diagnostics.push(note({ code: 'renamed', message: `${one.name} is now ${name}, as ${cause}.`, place }));
    }
    return { ...one, name, settings: [call('name', [name]), ...one.settings] };
  });
}
