// Puts a recipe's flags down to a layout, speculation and a KV transfer, wherever lowering gives those flags back.
import { layoutName } from '../../dsl/builder/layout.js';
import { canonicalJson } from '../../dsl/data.js';
import type { Engine, Lowered, RoleIntent } from '../../dsl/engines/engine.js';
import { gpusOf } from '../../dsl/engines/lowering.js';
import { nodesUsed, walk } from '../../dsl/placement/walk.js';
import { Problem } from '../../dsl/problem.js';
import {
  type FrontendName,
  type Parallelism,
  type Speculation,
  speculationSchema,
} from '../../dsl/schema/deployment.js';
import type { Flags, Json, JsonObject } from '../../dsl/schema/values.js';
import { leavesOf, type Path } from '../json.js';
import type { Fields } from '../recipe/fields.js';
import { layoutChoices, layoutCode } from './layout.js';
import type { RecipeRole } from './roles.js';
import { call, keys, leaves, type Setting } from './setting.js';
import { commented } from './values.js';

export interface Serving {
  readonly engine: Engine;
  readonly options: JsonObject;
  readonly frontend: FrontendName;
  readonly roles: readonly RecipeRole[];
  readonly gpusPerNode: number;
  readonly spread: boolean;
}

type Wishes = Pick<RoleIntent, 'speculation' | 'transfer'>;

function lowered(
  { engine, frontend }: Serving,
  role: RecipeRole,
  layout: Parallelism,
  wishes: Wishes,
): Lowered | undefined {
  const speculation = wishes.speculation?.roles?.includes(role.name) === false ? undefined : wishes.speculation;
  try {
    return engine.lower({ ...wishes, speculation, role: role.name, layout, frontend });
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

/** Each leaf of some flags, under one spelling. */
function leafMap(engine: Engine, flags: Flags): Map<string, Json> {
  return new Map(leavesOf(flags).map(([path, value]) => [leafKey(engine, path), value]));
}

const leafKey = (engine: Engine, [flag = '', ...inside]: Path): string =>
  JSON.stringify([engine.canonicalFlag(flag), ...inside]);

/** Whether all that the wishes add to the layout's flags is in the recipe, and they add something. */
function isGranted(serving: Serving, layouts: readonly Parallelism[], wishes: Wishes): boolean {
  const { engine, options, roles } = serving;
  return roles.every((role, index) => {
    const [plain, wished] = [{}, wishes].map((some) => lowered(serving, role, layouts[index]!, some));
    if (!plain || !wished) return false;
    const [before, wanted] = [leafMap(engine, plain.flags), leafMap(engine, role.flags)];
    const isKept = ([key, value]: [string, Json]): boolean => wanted.get(key) === value || before.get(key) === value;
    return (
      [...leafMap(engine, wished.flags)].every(isKept) &&
      Object.entries(wished.options ?? {}).every(([key, value]) => options[key] === value)
    );
  });
}

function speculationChoices(roles: readonly RecipeRole[]): Speculation[] {
  const speculating = roles.filter(({ facts }) => facts.speculation);
  const [first] = speculating;
  const draftModels = leavesOf(first?.flags ?? {}).filter(([path]) => /^spec.*model(.path)?$/.test(path.join()));
  const shared = {
    steps: first?.facts.speculation?.steps,
    draftModel: draftModels[0]?.[1],
    roles: speculating.length < roles.length ? speculating.map(({ name }) => name) : undefined,
  };
  // SGLang calls a model's own draft layers EAGLE too, so only a draft model tells the two apart.
  const methods = speculationSchema.shape.method.options.filter((method) => (method === 'mtp') === !shared.draftModel);
  return methods.flatMap((method) => speculationSchema.safeParse({ method, ...shared }).data ?? []);
}

/** The flags that lowering does not give, and the removal of any that it gives but the recipe lacks. */
function flagSettings(engine: Engine, role: RecipeRole, implied: Flags, subject?: string): Setting[] {
  const given = leafMap(engine, implied);
  const wanted = [...leafMap(engine, role.flags).keys()];
  const isImplied = new Set(
    leavesOf(role.flags)
      .filter(([path, value]) => canonicalJson(given.get(leafKey(engine, path))) === canonicalJson(value))
      .map(([path]) => JSON.stringify(path)),
  );
  const removals = leavesOf(implied).flatMap(([path]) => {
    const isWanted = (depth: number): boolean =>
      wanted.some((key) => key.startsWith(leafKey(engine, path.slice(0, depth)).slice(0, -1)));
    const depth = path.findIndex((_, index) => !isWanted(index + 1)) + 1;
    const isReplaced = wanted.includes(leafKey(engine, path.slice(0, depth - 1)));
    return depth === 0 || isReplaced
      ? []
      : [{ method: 'flags', subject, path: path.slice(0, depth), code: 'undefined' } as const];
  });
  return [
    ...leaves('flags', role.flags, subject).filter(({ path }) => !isImplied.has(JSON.stringify(path))),
    ...removals,
  ];
}

function roleSettings(
  fields: Fields,
  serving: Serving,
  role: RecipeRole,
  layout: Parallelism,
  wishes: Wishes,
): Setting[] {
  const { engine, gpusPerNode, spread } = serving;
  const { name, gpus, nodes, image, extraArgs, kvEvents } = role;
  const fewestNodes = nodesUsed(
    walk([role], Infinity, { gpusPerNode, spread, exact: engine.name === 'trtllm', packRoles: false }),
  );
  const unusual = {
    gpus: gpus === gpusOf(layout) ? undefined : gpus,
    nodes: nodes === fewestNodes ? undefined : nodes,
  };
  const subject = name === 'agg' ? undefined : name;
  const implied = lowered(serving, role, layout, wishes)?.flags ?? {};
  return [
    ...keys('role', { ...unusual, image, extraArgs, kvEvents }, [], name),
    ...commented(fields, `roles.${name}.args`, flagSettings(engine, role, implied, subject)),
    ...commented(fields, `roles.${name}.env`, keys('env', role.env, [], subject)),
  ];
}

/** The settings, and words such as `dep8` and `mtp` that say what kind of deployment it is. */
export function translateServing(fields: Fields, serving: Serving): { settings: Setting[]; traits: string[] } {
  const { roles } = serving;
  const layouts = roles.map((role) =>
    layoutChoices(role.facts.layout, role.gpus).find((layout) => lowered(serving, role, layout, {}))!,
  );
  const speculation = speculationChoices(roles).find((speculation) => isGranted(serving, layouts, { speculation }));
  const transfer = [roles[1]?.facts.transfer].find((transfer) => isGranted(serving, layouts, { transfer }));

  const [first, decode] = roles.map(({ workers }, index) => layoutCode(layouts[index]!, workers));
  const last = layoutName(layouts.at(-1)!);
  return {
    settings: [
      {
        method: decode ? 'disagg' : 'agg',
        path: [],
        code: decode ? `{ prefill: ${first}, decode: ${decode} }` : first!,
      },
      ...(speculation ? [call('speculate', [speculation])] : []),
      ...(transfer ? [call('transfer', [transfer])] : []),
      ...roles.flatMap((role, index) =>
        roleSettings(fields, serving, role, layouts[index]!, { speculation, transfer }),
      ),
    ],
    traits: [decode ? 'disagg' : 'agg', last.replace(/\d.*/, ''), last, ...(speculation ? [speculation.method] : [])],
  };
}
