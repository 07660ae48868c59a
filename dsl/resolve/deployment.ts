import type { JobValues } from '../builder/options.js';
import type { Point, RoleLayout } from '../builder/point.js';
import { merge, sum } from '../data.js';
import { engines } from '../engines/index.js';
import { frontends, wrapperOf } from '../frontends/index.js';
import { Problem } from '../problem.js';
import {
  type Deployment,
  type FrontendName,
  frontendSchema,
  type FrontendSettings,
  type Offload,
  type RoleName,
  serviceSchema,
} from '../schema/deployment.js';
import type { Env, Flags, JsonObject } from '../schema/values.js';
import type { Complete } from './complete.js';
import { dramBudgetGb } from './dram-budget.js';
import { jobValues } from './layers.js';
import { resolveRole } from './roles.js';

function offloadOf({ cluster }: Complete, { offload }: JobValues, workerGpus: number): Offload | undefined {
  if (!offload) return undefined;
  if (!cluster.dramMib || !cluster.gpu) {
    throw new Problem(
      'no-dram-budget',
      `Offload is budgeted from a node's memory and GPUs. Set dramMib and gpu on ${cluster.name}.`,
    );
  }
  const node = { dramMib: cluster.dramMib, gpus: cluster.gpu.perNode };
  return { ...offload, dramGb: dramBudgetGb(node, workerGpus, offload.utilization) };
}

/** Session affinity needs a router policy, which overrides a preset's but not the benchmark's own. */
function frontendOf(spec: Complete, point: Point, job: JobValues, kind: FrontendName): FrontendSettings {
  const frontend = frontendSchema.parse({ ...job.frontend, kind });
  if (spec.workload.kind !== 'agentic' || job.agentic?.sessionAffinity === false || spec.bare) return frontend;
  const ownLayers = spec.layers.filter((layer) => !spec.preset?.layers.includes(layer));
  const own = jobValues(ownLayers, point).frontend?.flags as Flags | undefined;
  return {
    ...frontend,
    flags: { ...frontend.flags, ...frontends[kind].affinity?.routerFlags, ...own },
    // AIPerf always sends this header.
    nginx: frontend.nginx && { sessionAffinityHeader: 'X-Correlation-ID', ...frontend.nginx },
  };
}

export function resolveDeployment(spec: Complete, point: Point, job: JobValues, evalContext?: number): Deployment {
  const shapes = Object.entries(spec.layouts) as [[RoleName, RoleLayout], ...[RoleName, RoleLayout][]];
  const disagg = shapes.length > 1;
  const workers = sum(shapes.map(([, shape]) => shape.workers));
  const frontend = job.frontend?.kind ?? engines[spec.engine].defaultFrontend({ disagg, workers });
  const offload = offloadOf(spec, job, shapes[0][1].gpus);
  const resolved = shapes.map(([name, shape]) => resolveRole({ spec, point, job, offload, evalContext }, name, shape));
  const needed = resolved.flatMap(({ lowered }) => lowered.services ?? []);
  const services = merge(Object.fromEntries(needed.map((service) => [service.name, service])), job.services ?? {});
  const deployment: Deployment = {
    engine: spec.engine,
    engineOptions: [...resolved.map(({ lowered }) => lowered.options), job.engineOptions].reduce<JsonObject>(
      (all, more) => merge(all, more ?? {}),
      {},
    ),
    roles: resolved.map(({ role }) => role),
    frontend: frontendOf(spec, point, job, frontend),
    services: Object.entries(services).map(([name, service]) => serviceSchema.parse({ ...service, name })),
    speculation:
      point.speculation &&
      (evalContext === undefined ? point.speculation : { ...point.speculation, simulateAcceptance: undefined }),
    transfer: disagg ? job.transfer : undefined,
    offload,
    spread: job.spread ?? false,
    env: (job.jobEnv ?? {}) as Env,
    secrets: Object.keys(job.secrets ?? {}),
    mounts: Object.values(job.mounts ?? {}),
    setupScript: job.setupScript,
  };
  return spec.bare ? deployment : (wrapperOf(deployment)?.withDefaults(deployment, job.srt) ?? deployment);
}
