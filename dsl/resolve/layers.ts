/** Evaluates a spec's layers at one point, and merges them in the order of the calls. */
import type { z } from 'zod';
import { blame } from '../builder/call-site.js';
import { type FlagValue, jobOptions, type JobValues, roleOptions, type RoleValues } from '../builder/options.js';
import { evaluate, type Point, type RolePoint } from '../builder/point.js';
import type { Layer } from '../builder/spec.js';
import { merge } from '../data.js';
import type { Engine } from '../engines/engine.js';
import { parse } from '../schema/parse.js';
import type { Flags } from '../schema/values.js';

// Forks share their base's layers, so each static one is validated once.
const validated = new WeakMap<Layer, unknown>();

function valuesOf<T>(schema: z.ZodType<T>, layer: Layer, point: Point): T {
  if (validated.has(layer)) return validated.get(layer) as T;
  const values = blame(layer.site, () => parse(schema, evaluate(layer.settings, point), ''));
  if (layer.isStatic) validated.set(layer, values);
  return values;
}

/** These are one choice each, so a later call replaces an earlier one whole. */
function replaced(earlier: JobValues, later: JobValues): JobValues {
  return {
    ...earlier,
    ...(later.speculation && { speculation: undefined }),
    ...(later.offload && { offload: undefined }),
    ...(later.agentic?.traces && { agentic: { ...earlier.agentic, traces: undefined } }),
    ...(later.frontend?.kind && later.frontend.kind !== earlier.frontend?.kind && { frontend: undefined }),
  };
}

/** What each call says of the whole job, removals included. */
export function jobChanges(layers: readonly Layer[], point: Point): JobValues[] {
  return layers.filter((layer) => layer.scope === 'job').map((layer) => valuesOf(jobOptions, layer, point));
}

export function jobValues(layers: readonly Layer[], point: Point): JobValues {
  return jobChanges(layers, point).reduce((earlier, later) => merge(replaced(earlier, later), later), {});
}

export function roleValues(layers: readonly Layer[], point: RolePoint): RoleValues[] {
  return layers
    .filter(({ scope }) => scope === 'roles' || scope === point.role)
    .map((layer) => valuesOf(roleOptions, layer, point));
}

/** A flag replaces an earlier one under any of its aliases, and keeps the later spelling. */
export function mergeFlags(engine: Engine, layers: readonly Readonly<Record<string, FlagValue>>[]): Flags {
  const merged = new Map<string, [name: string, value: FlagValue]>();
  for (const [name, value] of layers.flatMap((flags) => Object.entries(flags))) {
    const key = engine.canonicalFlag(name);
    if (value === undefined) merged.delete(key);
    else merged.set(key, [name, merge(merged.get(key)?.[1], value)]);
  }
  return Object.fromEntries(merged.values()) as Flags;
}
