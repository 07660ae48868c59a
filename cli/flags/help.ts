import { stripVTControlCharacters } from 'node:util';
import { type Flag, inverseOf, withInverse } from '../../dsl/flags/catalogue.js';
import { splitFlag } from '../../dsl/flags/names.js';

/** One entry: `--a A, -b A` before Python 3.13, and `--a, -b A` since. */
function flagOf(invocation: string): Flag[] {
  const forms = invocation.split(/, (?=-)/);
  const spellings = forms.flatMap((form) => /^--([\w-]+)/.exec(form)?.[1] ?? []).map((each) => splitFlag(each)[0]);
  const [name, ...others] = spellings;
  if (!name) return [];
  if (others.some((each) => each === inverseOf(name))) return withInverse({ name, type: 'negatable' });
  const aliases = others.filter((each) => !spellings.some((positive) => each === `no-${positive}`));
  const named = { name, aliases: aliases.length > 0 ? aliases : undefined };
  const value = forms.at(-1)?.replace(/^\S+ ?/, '') ?? '';
  if (value === '') return [{ ...named, type: aliases.length < others.length ? 'negatable' : 'switch' }];
  // Help shows no types, and words after a list of choices mean that it is not the whole list.
  const [, choices, more] = /^\{([^\s{}]+)\}( \[.*\.\.\.\])?$/.exec(value) ?? [];
  if (!choices) return [{ ...named, type: 'any' }];
  return [{ ...named, type: 'string', list: more ? true : undefined, choices: choices.split(',').sort() }];
}

/** The flags in the --help of a program that uses Python's argparse. Log lines around it are skipped. */
export function flagsInHelp(help: string): Flag[] {
  const lines = stripVTControlCharacters(help).split(/\r\n?|\n/);
  // An entry is indented by two spaces, and two more end it. `srun --label` puts a task number first.
  const flags = lines.flatMap((line) =>
    flagOf(
      /^(?: *\d+: )? {2}(--?\w.*)/
        .exec(line)?.[1]
        ?.split(/ {2}|\t/)[0]
        ?.trim() ?? '',
    ),
  );
  return [...new Map(flags.map((flag) => [flag.name, flag])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
