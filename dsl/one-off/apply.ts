/** Turns each `--set` into one more call on a benchmark. */
import { roleLayout, searchRequest } from '../builder/arguments.js';
import { Benchmark } from '../builder/benchmark.js';
import { blame } from '../builder/call-site.js';
import { Layout } from '../builder/layout.js';
import { evalOptions, profileOptions } from '../builder/options.js';
import type { Point, RoleLayout } from '../builder/point.js';
import { type Layer, layerOf, type Spec, withWorkloads, workloadsOf } from '../builder/spec.js';
import { groupBy, isObject, mapValues } from '../data.js';
import { engines } from '../engines/index.js';
import { Problem } from '../problem.js';
import { complete } from '../resolve/complete.js';
import { jobValues } from '../resolve/layers.js';
import type { Allocation } from '../schema/allocation.js';
import { roleName } from '../schema/deployment.js';
import { parse } from '../schema/parse.js';
import { count } from '../schema/values.js';
import { type OneOff, siteOf } from './setting.js';

/** A benchmark's allocations as the recipe gives them. */
type Written = readonly [Allocation, ...Allocation[]];

const get = (base: unknown, key: string): unknown =>
  isObject(base) && Object.hasOwn(base, key) ? base[key] : undefined;

/** `base` with `value` at `keys`. An `undefined` stays, so that a later merge removes what it stands for. */
function put(base: unknown, [key, ...more]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...(isObject(base) && base), [key]: put(get(base, key), more, value) };
}

function withLayer(spec: Spec, scope: Layer['scope'], keys: readonly string[], value: unknown): Spec {
  const layer = { ...layerOf('roles', put({}, keys, value) as object), scope, site: spec.calls.site };
  return { ...spec, layers: [...spec.layers, layer] };
}

function lacks([{ benchmark }]: Written, what: string, has: readonly string[]): Problem {
  const others = has.length > 0 ? `, only ${has.join(' and ')}` : '';
  return new Problem(
    'no-such-setting',
    `${benchmark} has no ${what}${others}. Change the path, or leave that benchmark out.`,
  );
}

/** Dots lead into a flag whose value is an object. Otherwise they are part of its name. */
function flagKeys(name: string, held: readonly [flag: string, value: unknown][], isNested = false): string[] {
  const [head, ...inner] = name.split('.');
  if (inner.length === 0) return [name];
  const values = held.flatMap(([flag, value]) => (flag === head ? [value] : []));
  if (values.some((value) => typeof value === 'string'))
    throw new Problem(
      'invalid-value',
      `The recipe gives ${head} as text, so a part of it cannot be set. Set all of it.`,
    );
  return isNested || values.some(isObject) ? name.split('.') : [name];
}

function resized(layout: RoleLayout, role: string, size: string, value: unknown): RoleLayout {
  const { gpus, ...shape } = layout;
  return roleLayout(roleName.parse(role), new Layout({ ...shape, [size]: parse(count, value, size) }));
}

function onRoles(spec: Spec, scope: Layer['scope'], keys: readonly string[], value: unknown, written: Written): Spec {
  const [field, name] = keys;
  const deployments = written.map(({ deployment }) => deployment);
  const isMeant = (role: string): boolean => scope === 'roles' || scope === role;
  const roles = deployments.flatMap(({ roles }) => roles).filter((role) => isMeant(role.name));
  if (roles.length === 0) throw lacks(written, `${scope} role`, Object.keys(spec.layouts ?? {}));
  if (field === 'workers' || field === 'layout') {
    const resize = (layout: RoleLayout, role: string) =>
      isMeant(role) ? resized(layout, role, name ?? field, value) : layout;
    return { ...spec, layouts: mapValues(spec.layouts as Record<string, RoleLayout>, resize) };
  }
  if (field === 'env' && name && deployments.some(({ env }) => Object.hasOwn(env, name))) {
    if (scope === 'roles') return withLayer(withLayer(spec, 'job', ['jobEnv', name], value), scope, keys, value);
    throw new Problem('no-such-setting', `.jobEnv() sets ${name}, and beats a role's own. Set env.${name} instead.`);
  }
  if (field !== 'flags' || !name) return withLayer(spec, scope, keys, value);
  const { canonicalFlag, flagStyle } = engines[written[0].deployment.engine];
  const head = name.split('.')[0]!;
  const held = roles
    .flatMap(({ flags }) => Object.entries(flags))
    .map(([flag, each]): [string, unknown] => [canonicalFlag(flag) === canonicalFlag(head) ? head : flag, each]);
  return withLayer(spec, scope, [field, ...flagKeys(name, held, flagStyle === 'file')], value);
}

function onEval(spec: Spec, [suite, option]: readonly string[], value: unknown): Spec {
  const change = parse(evalOptions, { [option!]: value }, 'eval');
  return { ...spec, evals: spec.evals.map((each) => (each.suite === suite ? { ...each, ...change } : each)) };
}

function onFrontend(spec: Spec, keys: readonly string[], value: unknown, written: Written): Spec {
  const held = written.flatMap(({ deployment }) => Object.entries(deployment.frontend.flags));
  const inner = keys[0] === 'flags' && keys[1] ? ['flags', ...flagKeys(keys[1], held)] : keys;
  return withLayer(spec, 'job', ['frontend', ...inner], value);
}

function onSearch(spec: Spec, [option, objective, ...percentile]: readonly string[], value: unknown): Spec {
  const { from, meet } = spec.search!;
  if (objective && meet.length > 1)
    throw new Problem('no-such-setting', 'The search has several tiers, so give all of search.meet as a JSON list.');
  // A percentile may hold a dot.
  const keys = [objective, percentile.join('.')].filter((key): key is string => !!key);
  return { ...spec, ...searchRequest({ conc: [from, spec.conc![0]!], meet, [option!]: put(meet[0], keys, value) }) };
}

function called(spec: Spec, { keys, value }: OneOff, written: Written): Spec {
  const [head = '', ...rest] = keys;
  const field = head === 'fixedSeq' || head === 'agentic' ? rest[0] : head;
  if (field === 'conc' || field === 'repeat') {
    const benchmark = new Benchmark(spec);
    const next = field === 'conc' ? benchmark.conc(value as number[]) : benchmark.repeat(value as number);
    return { ...next.spec, calls: spec.calls };
  }
  if (field === 'isl' || field === 'osl')
    return { ...spec, workload: { ...spec.workload!, [field]: parse(count, value, field) } };
  if (head === 'search') return onSearch(spec, rest, value);
  if (head === 'profile') return { ...spec, profile: parse(profileOptions, put(spec.profile, rest, value), head) };
  if (head === 'secrets')
    return withLayer(spec, 'job', keys, Object.fromEntries((value as string[]).map((name) => [name, true])));
  if (head === 'eval') return onEval(spec, rest, value);
  if (head === 'frontend') return onFrontend(spec, rest, value, written);
  const role = roleName.safeParse(head).data;
  if (role) return onRoles(spec, role, rest, value, written);
  if (['flags', 'env', 'workers'].includes(head)) return onRoles(spec, 'roles', keys, value, written);
  return withLayer(spec, 'job', keys, value);
}

/** Settings within one value that can only be given whole become one call, which restates the rest of it. */
function restated(spec: Spec, settings: readonly OneOff[], whole: readonly string[]): OneOff {
  const layers = complete(spec).layers.filter((layer) => whole[0]! in layer.settings);
  const value = (point: Point): unknown =>
    settings.reduce(
      (held, { keys, value }) => put(held, keys.slice(whole.length), value),
      whole.reduce<unknown>(get, jobValues(layers, point)),
    );
  return { ...settings[0]!, keys: whole, value };
}

/** The calls that diagnostics point at, where a path is not named after its call. */
const methods = new Map(Object.entries({ speculation: 'speculate', isl: 'fixedSeq', osl: 'fixedSeq' }));

/** The workloads that a path is about. Only those of `shareServers()` are several. */
function reachedBy({ keys: [head, suite] }: OneOff, workloads: readonly Spec[], written: Written): readonly Spec[] {
  const having = (wanted: string, noun: string, namesIn: (spec: Spec) => string[]): Spec[] => {
    const reached = workloads.filter((spec) => namesIn(spec).includes(wanted));
    if (reached.length > 0) return reached;
    throw lacks(written, `${wanted}${noun}`, [...new Set(workloads.flatMap(namesIn))]);
  };
  const call = methods.get(head!) ?? head;
  if (call === 'fixedSeq' || call === 'agentic') return having(call, ' workload', ({ workload }) => [workload!.kind]);
  if (call === 'eval') return having(suite!, ' eval', ({ evals }) => evals.map((each) => each.suite));
  return call === 'search' ? having(call, '', ({ search }) => (search ? [call] : [])) : workloads;
}

function withCall(workloads: readonly Spec[], group: readonly [OneOff, ...OneOff[]], written: Written): Spec[] {
  const [first] = group;
  const [method, site] = [methods.get(first.keys[0]!) ?? first.keys[0]!, siteOf(...group)];
  return blame(site, () => {
    const reached = reachedBy(first, workloads, written);
    return workloads.map((spec) => {
      if (!reached.includes(spec)) return spec;
      const setting = first.whole ? restated(spec, group, first.whole) : first;
      return called({ ...spec, calls: { method, site, earlier: spec.calls } }, setting, written);
    });
  });
}

/** Throws a `Problem` if the benchmark lacks a role, a workload, a search or an eval that a setting names. */
export function withOneOffs({ spec }: Benchmark, settings: readonly OneOff[], written: Written): Benchmark {
  const groups = [...groupBy(settings, (setting) => setting.whole?.join('.') ?? setting).values()];
  const workloads = groups.reduce((all, group) => withCall(all, group, written), workloadsOf(spec));
  return new Benchmark(withWorkloads(spec, workloads));
}
