/** What vLLM's config classes declare of their fields. */
import type { Bounds, Setting } from '../../../dsl/flags/catalogue.js';
import { formOfHint } from './declarations.js';
import { descendants, fieldsOf, keyword, nameOf, type Node, numberIn, type Scope } from './python.js';

/** The limits in a field's `Field(ge=1)`. */
export function boundsOf(config: Node | undefined, field: string): Bounds | undefined {
  const call = config?.body?.find(({ target }) => nameOf(target) === field)?.value ?? undefined;
  const limits = ['gt', 'ge', 'lt', 'le']
    .map((side) => [side, numberIn(keyword(call, side))] as const)
    .filter(([, limit]) => limit !== undefined);
  return limits.length > 0 ? Object.fromEntries(limits) : undefined;
}

function lineage(scope: Scope, config: Node): Node[] {
  const bases = (config.bases ?? []).flatMap((base) => scope.classes.get(nameOf(base)) ?? []);
  return [...bases.flatMap((base) => lineage(scope, base)), config];
}

/** The fields that a validator sees first, and may so accept in other words than their choices. */
function rewrittenFields(config: Node): unknown[] {
  return descendants(config, 'Call')
    .filter((call) => nameOf(call.func) === 'field_validator' && keyword(call, 'mode')?.constant === 'before')
    .flatMap(({ args = [] }) => args.map(({ constant }) => constant));
}

/** Every field under `path`, if its hint is one class that refuses unknown keys, as a plain `@config` makes it. */
export function jsonFields(scope: Scope, path: string, hint: Node | undefined): Setting[] {
  const [member, another] = scope.members(hint).filter(({ constant }) => constant !== null);
  const config = another ? undefined : scope.classes.get(nameOf(member));
  const isClosed = (decorator: Node): boolean =>
    nameOf(decorator.func ?? decorator) === 'config' && !keyword(keyword(decorator, 'config'), 'extra');
  // The engine fills these in for a draft model, from its own flags.
  if (!config?.decorator_list?.some(isClosed) || /^(Model|Parallel|Load)Config$/.test(config.name ?? '')) return [];
  return lineage(scope, config).flatMap((owner) => {
    const rewritten = rewrittenFields(owner);
    return [...fieldsOf(owner)].flatMap(([field, type]) => {
      if (field.startsWith('_') || nameOf(type.value) === 'ClassVar') return [];
      const name = `${path}.${field}`;
      const { choices, list } = formOfHint(scope, type, 'switch');
      const isFixed = choices && !list && !rewritten.includes(field);
      return [
        { name, choices: isFixed ? [...new Set(choices)].sort() : undefined, bounds: boundsOf(owner, field) },
        ...jsonFields(scope, name, type),
      ];
    });
  });
}
