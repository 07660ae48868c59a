import type { JobValues } from '../builder/options.js';
import type { Point, RoleLayout } from '../builder/point.js';
import { merge } from '../data.js';
import type { Lowered, RoleIntent } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { goldenCurves } from '../golden.js';
import { containerPaths, hubVariables } from '../launch/paths.js';
import { Problem } from '../problem.js';
import type { Cluster } from '../schema/cluster.js';
import type { Offload, Role, RoleName } from '../schema/deployment.js';
import type { Env, Flags } from '../schema/values.js';
import { contextMargin } from '../sweeps.js';
import type { Complete } from './complete.js';
import { mergeFlags, roleValues } from './layers.js';

/** What is settled for the whole allocation before its roles are. */
export interface Setup {
  readonly spec: Complete;
  readonly point: Point;
  readonly job: JobValues;
  readonly offload?: Offload;
  /** Set on servers that are started only for an eval. */
  readonly evalContext?: number;
}

export function hubEnv({ paths, containers }: Cluster): Env {
  const { hubCache, bareHubCache } = paths;
  if (containers !== 'none') return (hubCache ?? bareHubCache) ? hubVariables(containerPaths.hubCache) : {};
  if (hubCache) return hubVariables(hubCache);
  return bareHubCache ? { HF_HUB_CACHE: bareHubCache, HUGGINGFACE_HUB_CACHE: bareHubCache } : {};
}

function goldenAcceptance({ spec, point: { speculation }, job, evalContext }: Setup, flags: Flags): number | undefined {
  if (!speculation?.simulateAcceptance || evalContext !== undefined) return undefined;
  const { method, steps, draftModel = method } = speculation;
  const mode = spec.workload.kind === 'agentic' && job.agentic?.thinking === false ? 'plain' : 'thinking';
  const tables = goldenCurves(spec.model, engines[spec.engine].draftSampling?.(flags));
  const length = (tables[draftModel] ?? tables[method])?.[mode]?.[steps - 1];
  if (length !== undefined) return length;
  throw new Problem(
    'no-golden-acceptance',
    `${spec.model.id} has no golden acceptance length for ${method} with ${steps} steps in ${mode} mode. ` +
      "Add a measured one to the model's `acceptance`, or drop simulateAcceptance.",
  );
}

/** The servers' context, or nothing for the model's own. */
export function contextOf(
  { workload, bare, sharedContext }: Complete,
  point: Point,
  job: JobValues,
): number | undefined {
  if (sharedContext) return sharedContext < Infinity ? sharedContext : undefined;
  return job.context ?? (workload.kind === 'fixedSeq' && !bare ? point.isl + point.osl + contextMargin : undefined);
}

function intentOf(setup: Setup, role: RoleName, layout: Role['layout'], flags: Flags): RoleIntent {
  const { spec, point, job, offload } = setup;
  const speculates = point.speculation?.roles?.includes(role) ?? true;
  const asked = {
    role,
    layout,
    context: contextOf(spec, point, job),
    transfer: role === 'agg' ? undefined : job.transfer,
    ...(speculates && { speculation: point.speculation, acceptance: goldenAcceptance(setup, flags) }),
  };
  if (spec.bare) return asked;
  const { kind } = spec.workload;
  return {
    ...asked,
    flags,
    architecture: spec.model.architecture,
    offload,
    gpusPerNode: spec.cluster.gpu?.perNode,
    servedName: spec.model.id,
    // Seeded prompts repeat between warm-up and points, while a trace's turns are meant to share their prefixes.
    // Offload extends that cache, and cannot run without it.
    prefixCaching: kind === 'custom' ? undefined : kind === 'agentic' || (offload !== undefined && role !== 'decode'),
    rdmaDevices: spec.cluster.network.rdmaDevices,
  };
}

export function resolveRole(setup: Setup, name: RoleName, shape: RoleLayout): { role: Role; lowered: Lowered } {
  const { spec, point, job, evalContext } = setup;
  const engine = engines[spec.engine];
  const { workers, gpus, ...layout } = shape;
  const layers = roleValues(spec.layers, { ...point, role: name, layout: shape });
  const own = layers.map(({ flags, env, ...rest }) => rest).reduce(merge, {});
  const image = own.image ?? job.image;
  if (image === undefined && spec.cluster.containers !== 'none') {
    throw new Problem('missing-step', `${spec.cluster.name} runs containers, but ${name} has no image. Call .image().`);
  }

  const ownFlags = layers.map(({ flags = {} }) => flags);
  const lowered = engine.lower({
    ...intentOf(setup, name, layout, mergeFlags(engine, ownFlags)),
    image: image && (spec.cluster.imageAliases[image] ?? image),
  });
  const inherited = spec.bare ? {} : { ...hubEnv(spec.cluster), ...spec.cluster.env };
  const merged = {
    flags: engine.finish(mergeFlags(engine, [lowered.flags, ...ownFlags])),
    env: layers.map(({ env = {} }) => env).reduce<Env>(merge, { ...inherited, ...lowered.env }),
  };
  const settings = evalContext === undefined ? merged : engine.forEval(merged, evalContext);
  return { role: { name, layout, workers, gpus, ...own, image, ...settings }, lowered };
}
