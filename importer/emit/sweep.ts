// Turns the recipes that a `sweep` expanded into back into one `.vary()`.
import { canonicalJson, groupBy } from '../../dsl/data.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import { keys, methods, type Setting, slotOf } from '../translate/setting.js';
import type { Imported } from '../translate/translate.js';
import { chainCode } from './chain.js';
import { expressionFor, type Scope } from './expression.js';
import { Identifiers } from './identifiers.js';
import { keyCode, literal } from './literal.js';

/** One export: a recipe, or a loop over several. */
export interface Definition {
  readonly variants: readonly [Imported, ...Imported[]];
  /** What all of its variants have. */
  readonly settings: readonly Setting[];
  /** `axes` are those with several values. */
  readonly loop?: { readonly axes: readonly string[]; readonly code: string };
}

type Variants = Definition['variants'];

/** The calls that `.conc()` and `.eval()` wait for. */
const steps = /^(model|engine|agg|disagg|fixedSeq|agentic|custom|conc)$/;

const valuesOf = ({ source }: Imported): JsonObject => source.sweep?.values ?? {};
const byValueOn = (axis: string, variants: Variants): Variants[] => [
  ...groupBy(variants, (one) => canonicalJson(valuesOf(one)[axis])).values(),
];

function textsIn(value: Json): string[] {
  if (typeof value === 'string') return value.includes('{') ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function scopeOf([first]: Variants): Scope {
  const identifiers = new Identifiers(['benchmark', 'images']);
  const variableOf = (axis: string): string =>
    identifiers.claimSpaced([axis.replace(/\W/g, '_') + (identifiers.isFree(axis) ? '' : 'Value')], 'value');
  return {
    variables: new Map(Object.keys(valuesOf(first)).map((axis) => [axis, variableOf(axis)])),
    templates: [...new Set(textsIn(first.source.sweep?.template ?? {}))],
  };
}

/** A role's GPUs and nodes are left out where its layout implies them. In a loop, all state them if any does. */
function settingsBySlot(variants: Variants): Map<string, (Setting | undefined)[]> {
  const slotted = (settings: readonly Setting[]) => settings.map((one) => [slotOf(one), one] as const);
  const tables = variants.map(({ settings, facts }) => {
    const implied = facts.roles.flatMap(({ name, gpus, nodes }) => keys('role', { gpus, nodes }, [], name));
    return new Map(slotted([...implied, ...settings]));
  });
  const slots = new Set(variants.flatMap(({ settings }) => settings.map(slotOf)));
  return new Map([...slots].map((slot) => [slot, tables.map((table) => table.get(slot))]));
}

/** Parts the variants along an axis that `outcome` depends on, keeping together the values that behave alike. */
function split(variants: Variants, outcome: (one: Imported) => unknown): Variants[] {
  const axes = Object.keys(valuesOf(variants[0]));
  const ways = axes.map((axis) => {
    const alike = groupBy(byValueOn(axis, variants), (slice) => JSON.stringify(slice.map(outcome)));
    return [...alike.values()].map((slices) => slices.flat() as unknown as Variants);
  });
  return ways.find(({ length }) => length > 1) ?? variants.map((one) => [one]);
}

function loopCode(axes: JsonObject, { variables }: Scope, varied: readonly Setting[]): string {
  const code = varied.map((one) => one.code).join(' ');
  const used = [...variables].filter(([, variable]) => new RegExp(`(?<![.\\w])${variable}\\b`).test(code));
  const bindings = used.map(([axis, variable]) => (axis === variable ? axis : `${keyCode(axis)}: ${variable}`));
  const parameters = used.length > 0 ? `benchmark, { ${bindings.join(', ')} }` : 'benchmark';
  return `.vary(${literal(axes)}, (${parameters}) => benchmark${chainCode(varied)})`;
}

/** One loop where the variants are a whole grid and differ only in values. Otherwise a few smaller ones. */
function loopsOf(variants: Variants): Definition[] {
  const scope = scopeOf(variants);
  const axes = [...scope.variables.keys()].map(
    (axis) => [axis, byValueOn(axis, variants).map(([one]) => valuesOf(one)[axis]!)] as const,
  );
  if (axes.reduce((product, [, { length }]) => product * length, 1) > variants.length)
    return split(variants, () => 0).flatMap(loopsOf);

  const all: { setting: Setting; isVaried: boolean }[] = [];
  for (const settings of settingsBySlot(variants).values()) {
    const settingOf = (one: Imported): Setting | undefined => settings[variants.indexOf(one)];
    if (!settings.every((one) => one !== undefined)) return split(variants, (one) => !settingOf(one)).flatMap(loopsOf);
    const first = settings[0]!;
    const samples = settings.map(({ code }, index) => ({ code, values: valuesOf(variants[index]!) }));
    const code = expressionFor(samples, scope, first.method === 'agg' || first.method === 'disagg');
    if (code === undefined) return split(variants, (one) => settingOf(one)?.code).flatMap(loopsOf);
    all.push({ setting: { ...first, code }, isVaried: code !== first.code });
  }

  // Some calls must come after others, so they follow them into the loop.
  const varies = (test: (setting: Setting) => unknown): boolean => all.some((one) => one.isVaried && test(one.setting));
  const lateMethods: readonly string[] = varies(({ method }) => steps.test(method))
    ? methods.slice(methods.indexOf('conc'))
    : [];
  const isInLoop = ({ setting, isVaried }: (typeof all)[number]): boolean =>
    isVaried || lateMethods.includes(setting.method) || (!!setting.isOrdered && varies((one) => one.isOrdered));
  const inside = all.filter(isInLoop).map(({ setting }) => setting);
  const outside = all.filter((one) => !isInLoop(one)).map(({ setting }) => setting);
  const code = loopCode(Object.fromEntries(axes), scope, inside);
  return [
    {
      variants,
      settings: outside,
      loop: { axes: axes.flatMap(([axis, { length }]) => (length > 1 ? axis : [])), code },
    },
  ];
}

export function definitionsOf(family: readonly Imported[]): Definition[] {
  return [...groupBy(family, (one) => one.loop ?? one).values()].flatMap((variants) =>
    variants[0].loop === undefined ? { variants, settings: variants[0].settings } : loopsOf(variants),
  );
}
