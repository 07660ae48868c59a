import type { Flag } from '../../../dsl/flags/catalogue.js';
import { descendants, keyword, nameOf, type Node, type Scope, subscripts } from './python.js';

/** What a flag takes. */
export type Form = Omit<Flag, 'name' | 'aliases'>;

const scalars: Readonly<Record<string, Flag['type']>> = { int: 'int', float: 'number', str: 'string' };

export function named(spellings: readonly string[], form: Form): Flag[] {
  const [name, ...aliases] = spellings.filter((each) => /^--\w/.test(each)).map((each) => each.slice(2));
  if (!name) return [];
  const { type, list, choices, bounds, apiOnly } = form;
  return [
    {
      name,
      aliases: aliases.length > 0 ? aliases : undefined,
      type,
      list,
      choices: choices && [...new Set(choices)].sort(),
      bounds,
      apiOnly,
    },
  ];
}

/** The form that a field's type hint gives its flag. */
export function formOfHint(scope: Scope, hint: Node | undefined, boolean: 'switch' | 'negatable'): Form {
  const members = scope.members(hint).filter(({ is }) => is !== 'Constant');
  const kinds = members.map((member) => nameOf(member.is === 'Subscript' ? member.value : member).toLowerCase());
  const member = (...names: string[]): Node | undefined => members[kinds.findIndex((kind) => names.includes(kind))];
  const [literal, collection] = [member('literal'), member('list', 'tuple', 'set')];
  if (member('bool')) return { type: member('str') ? 'any' : boolean };
  if (literal) return members.length > 1 ? { type: 'any' } : { type: 'string', choices: scope.constants(literal) };
  if (collection) return { ...formOfHint(scope, subscripts(collection)[0], boolean), list: true };
  if (member('dict') || kinds.some((kind) => kind.endsWith('config'))) return { type: member('str') ? 'any' : 'json' };
  return { type: (kinds.length === 1 && scalars[kinds[0] ?? '']) || 'any' };
}

/** Applies argparse's own keywords, as `add_argument` or a field's metadata gives them, over a form. */
export function formOfKeywords(scope: Scope, call: Node | undefined, form: Form): Form {
  const action = keyword(call, 'action');
  const actionName = String(action?.constant ?? nameOf(action));
  if (/^(BooleanOptional|EnableDisable)Action$/.test(actionName)) return { type: 'negatable' };
  const count = keyword(call, 'nargs')?.constant;
  const isCustom = descendants(keyword(call, 'action_kwargs'), 'Constant').some(
    ({ constant }) => constant === 'nargs' || constant === 'choices',
  );
  if (count === '?' || isCustom) return { type: 'any' };
  if (/store_?(true|false|const)|^DeprecatedAction$/i.test(actionName)) return { type: 'switch' };
  const parser = keyword(call, 'type') ?? keyword(call, 'type_parser') ?? keyword(call, 'arg_type');
  const choices = keyword(call, 'choices');
  const type = parser ? (scalars[nameOf(parser)] ?? 'any') : form.type;
  return {
    type,
    list: count !== undefined || actionName === 'append' || (form.list && !parser) || undefined,
    // A parser of the engine's own may map other words to the choices.
    choices: type === 'any' ? undefined : choices ? scope.constants(choices) : form.choices,
    bounds: form.bounds,
  };
}

/** The routers write `f"--{prefix}x"`, and have no prefix when they run alone. `"--x-" + name` makes a family. */
function spellingOf(word: Node | undefined): string {
  if (word?.is === 'BinOp') return `${spellingOf(word.left)}*`;
  if (word?.is !== 'JoinedStr') return String(word?.constant);
  const parts = (word.values ?? []).map(({ constant, value }) => constant ?? (nameOf(value) === 'prefix' ? '' : '*'));
  return parts.join('').replace(/\*.*/, '*');
}

/** The flags of every `add_argument` call under `root`. `formOf` gives what the call's keywords do not. */
export function addedFlags(scope: Scope, root: unknown, formOf: (call: Node) => Form): Flag[] {
  return (
    descendants(root, 'Call')
      // A flag with an error message is registered only to say that it is gone.
      .filter((call) => /^add_(\w+_)?argument$/.test(nameOf(call.func)) && !keyword(call, 'error_message'))
      .flatMap((call) => {
        // Dynamo's wrappers of `add_argument` take the spellings as keywords.
        const words = [...(call.args ?? []), keyword(call, 'flag_name'), keyword(call, 'obsolete_flag')];
        return named(words.map(spellingOf), formOfKeywords(scope, call, formOf(call)));
      })
  );
}

export function optionOf(field: string): string {
  return `--${field.replaceAll('_', '-')}`;
}
