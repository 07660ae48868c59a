// Puts a recipe's flags down to a layout, speculation and a KV transfer, wherever lowering gives those flags back.
import { layoutName } from '../../dsl/builder/layout.js';
import type { Engine, Lowered, RoleIntent } from '../../dsl/engines/engine.js';
import { gpusOf } from '../../dsl/engines/lowering.js';
import { omit } from '../../dsl/flags/flag-set.js';
import { goldenCurves } from '../../dsl/golden.js';
import { nodesUsed, walk } from '../../dsl/placement/walk.js';
import { Problem } from '../../dsl/problem.js';
import { type Parallelism, type Speculation, speculationSchema } from '../../dsl/schema/deployment.js';
import type { Model } from '../../dsl/schema/model.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { leavesOf } from '../../dsl/srt/json.js';
import { flagChanges, hasLeaf, leavesBeyond } from './flag-changes.js';
import { layoutChoices, layoutCode } from './layout.js';
import type { Host, RecipeRole } from './roles.js';
import { call, keys, type Setting } from './setting.js';
import { commented } from './values.js';

export interface Serving extends Host {
  readonly image: string;
  readonly roles: readonly RecipeRole[];
  readonly spread: boolean;
  /** The built-in model, if it is one. */
  readonly model?: Model;
}

type Wishes = Pick<RoleIntent, 'speculation' | 'acceptance' | 'transfer'>;

function lowered(
  { engine, image }: Serving,
  role: RecipeRole,
  layout: Parallelism,
  wishes: Wishes,
): Lowered | undefined {
  const speculation = wishes.speculation?.roles?.includes(role.name) === false ? undefined : wishes.speculation;
  try {
    return engine.lower({
      ...wishes,
      speculation,
      acceptance: speculation && wishes.acceptance,
      role: role.name,
      layout,
      image: role.image ?? image,
    });
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

/** Whether the recipe has all that the wishes add to the layouts' flags. */
function isGranted(serving: Serving, layouts: readonly Parallelism[], wishes: Wishes): boolean {
  const { engine, options, roles } = serving;
  return roles.every((role, index) => {
    const [plain, wished] = [{}, wishes].map((some) => lowered(serving, role, layouts[index]!, some));
    if (!plain || !wished) return false;
    const added = leavesBeyond(engine, wished.flags, plain.flags);
    return (
      added.every(([path, value]) => hasLeaf(engine, role.flags, path, value)) &&
      Object.entries(wished.env ?? {}).every(([key, value]) => plain.env?.[key] === value || role.env[key] === value) &&
      Object.entries(wished.options ?? {}).every(([key, value]) => options[key] === value)
    );
  });
}

function speculationChoices(roles: readonly RecipeRole[]): Speculation[] {
  const speculating = roles.filter(({ facts }) => facts.speculation);
  const [first] = speculating;
  const draftModels = leavesOf(first?.flags ?? {}).filter(([path]) =>
    /^spec.*[-_,]model([-_]path)?$/.test(path.join()),
  );
  const shared = {
    steps: first?.facts.speculation?.steps,
    draftModel: draftModels[0]?.[1],
    roles: speculating.length < roles.length ? speculating.map(({ name }) => name) : undefined,
  };
  // SGLang spells mtp and eagle alike, and a draft model tells them apart.
  const methods = speculationSchema.shape.method.options.filter((method) => method !== 'mtp' || !shared.draftModel);
  return methods.flatMap((method) => speculationSchema.safeParse({ method, ...shared }).data ?? []);
}

/** The acceptance length that `simulateAcceptance` would look up: for this way of speculating, or the first that fits. */
export function goldenLength(
  engine: Engine,
  model: Model | undefined,
  roles: readonly RecipeRole[],
  chosen?: Speculation,
): number | undefined {
  const { flags } = roles.at(-1)!;
  const curves = model ? goldenCurves(model, engine.draftSampling?.(flags)) : {};
  const names = JSON.stringify(flags).toLowerCase();
  // SGLang spells mtp as eagle or nextn, and the flags spell every other method.
  const isNamed = ({ method }: Speculation): boolean =>
    new RegExp(`"(${method === 'mtp' ? '\\w*mtp|eagle|nextn' : method})"`).test(names);
  const speculation = chosen ?? speculationChoices(roles).find(isNamed);
  if (!speculation) return undefined;
  const { method, steps, draftModel = method } = speculation;
  return (curves[draftModel] ?? curves[method])?.thinking?.[steps - 1];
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
    walk([role], Infinity, { gpusPerNode, spread, exact: engine.mpi === true, packRoles: false }),
  );
  const unusual = {
    gpus: gpus === gpusOf(layout) ? undefined : gpus,
    nodes: nodes === fewestNodes ? undefined : nodes,
  };
  const subject = name === 'agg' ? undefined : name;
  const { flags: implied = {}, env: impliedEnv = {} } = lowered(serving, role, layout, wishes) ?? {};
  const env = omit(role.env, (variable) => impliedEnv[variable] === role.env[variable]);
  return [
    ...keys('role', { ...unusual, image, extraArgs, kvEvents }, [], name),
    ...commented(fields, `roles.${name}.args`, flagChanges(engine, implied, role.flags, subject)),
    ...commented(fields, `roles.${name}.env`, keys('env', env, [], subject)),
  ];
}

/** Words such as `dep8` and `mtp`, which say what kind of deployment it is. */
export interface ServingTraits {
  readonly roles: readonly { readonly layout: string; readonly workers: number }[];
  readonly speculation?: string;
}

export function translateServing(fields: Fields, serving: Serving): { settings: Setting[]; traits: ServingTraits } {
  const { roles } = serving;
  const layouts = roles.map((role) =>
    layoutChoices(role.facts.layout, role.gpus).find((layout) => lowered(serving, role, layout, {}))!,
  );
  const speculation = speculationChoices(roles).find((speculation) => isGranted(serving, layouts, { speculation }));
  const golden = speculation && goldenLength(serving.engine, serving.model, roles, speculation);
  const acceptance = [golden].find((acceptance) => isGranted(serving, layouts, { speculation, acceptance }));
  const transfer = [roles[1]?.facts.transfer].find((transfer) => isGranted(serving, layouts, { transfer }));

  const [first, decode] = roles.map(({ workers }, index) => layoutCode(layouts[index]!, workers));
  return {
    settings: [
      {
        method: decode ? 'disagg' : 'agg',
        path: [],
        code: decode ? `{ prefill: ${first}, decode: ${decode} }` : first!,
      },
      ...(speculation
        ? [call('speculate', [{ ...speculation, simulateAcceptance: acceptance ? true : undefined }])]
        : []),
      ...(transfer ? [call('transfer', [transfer])] : []),
      ...roles.flatMap((role, index) =>
        roleSettings(fields, serving, role, layouts[index]!, { speculation, acceptance, transfer }),
      ),
    ],
    traits: {
      roles: roles.map(({ workers }, index) => ({ layout: layoutName(layouts[index]!), workers })),
      speculation: speculation?.method,
    },
  };
}
