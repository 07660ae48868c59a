/** Names and InferenceX labels, all computed from what will run. */
import { factsOf } from '../allocation.js';
import { layoutName } from '../builder/layout.js';
import type { JobValues } from '../builder/options.js';
import { engineNamed } from '../engines/index.js';
import { objectOf } from '../flags/flag-set.js';
import { frontends } from '../frontends/index.js';
import { nodeCounts } from '../placement/place.js';
import { Problem } from '../problem.js';
import type { Allocation, Labels } from '../schema/allocation.js';
import type { Deployment, FrontendName } from '../schema/deployment.js';
import { frontendTypes } from '../srt/frontend-types.js';
import type { Complete } from './complete.js';

type Served = Readonly<{ engine: string; frontend: { kind: string }; roles: readonly unknown[] }>;

export function frameworkOf({ engine, frontend, roles }: Served): string {
  const short = engineNamed(engine)?.framework ?? engine;
  if (frontends[frontend.kind as FrontendName]?.wrapper) return `${frontend.kind}-${short}`;
  return roles.length > 1 ? `${short}-disagg` : short;
}

/** `.srt()` is merged over the recipe, so it may name another engine or frontend. */
function asRun({ deployment, srt }: Allocation): Served {
  const kind = frontendTypes.get(String(objectOf(srt.frontend).type))?.kind ?? deployment.frontend.kind;
  const engine = typeof srt.engine === 'string' ? srt.engine : (objectOf(srt.engine).type ?? deployment.engine);
  return { ...deployment, engine: String(engine), frontend: { kind } };
}

function routerOf({ frontend }: Deployment): Labels['router'] {
  const { wrapper } = frontends[frontend.kind];
  const release = frontend.version ?? wrapper?.release(frontend);
  return release === undefined ? undefined : { name: wrapper?.router ?? frontend.kind, version: release };
}

export function labelsOf({ workload }: Complete, allocation: Allocation, job: JobValues): Labels {
  const { cluster, model, deployment } = allocation;
  const facts = deployment.roles.map((role) => factsOf(allocation, role));
  const specDecoding = facts.at(-1)?.speculation?.label ?? 'none';
  const framework = job.labels?.framework ?? frameworkOf(asRun(allocation));
  const key = [model.prefix, model.precision, cluster.gpu?.type ?? cluster.name, framework];
  if (workload.kind === 'agentic') key.push('agentic');
  if (specDecoding !== 'none') key.push('mtp');
  const disagg = deployment.roles.length > 1;
  if (disagg && job.labels?.multinode === false) {
    throw new Problem('invalid-value', 'A result with multinode: false has no place for decode. Remove that label.');
  }
  return {
    configKey: key.join('-'),
    runner: cluster.runner ?? cluster.name,
    framework,
    specDecoding,
    // InferenceX's single-node rows have exactly one worker.
    multinode: disagg || nodeCounts(allocation).nodes > 1 || deployment.roles.some(({ workers }) => workers > 1),
    router: routerOf(deployment),
    kvTransfer: disagg ? (facts.find(({ transfer }) => transfer)?.transfer ?? deployment.transfer) : undefined,
    ...job.labels,
  };
}

/** `8k`, or `500` where it is no whole number of 1024s. */
const lengthName = (tokens: number): string => (tokens % 1024 === 0 ? `${tokens / 1024}k` : String(tokens));

export function lengthsName(isl: number, osl: number): string {
  return [lengthName(isl), lengthName(osl)].join(isl % 1024 === 0 ? '' : 'x');
}

/** `tp8`, `2xtp8`, or `1p2d-tp8-dep8`. */
export function topologyName(roles: Deployment['roles']): string {
  return topologyOf(roles.map(({ layout, workers }) => ({ layout: layoutName(layout), workers })));
}

export function topologyOf(roles: readonly { readonly layout: string; readonly workers: number }[]): string {
  const layouts = roles.map(({ layout }) => layout).join('-');
  const [first, decode] = roles.map(({ workers }) => workers);
  if (decode) return `${first}p${decode}d-${layouts}`;
  return first === 1 ? layouts : `${first}x${layouts}`;
}

export function defaultName(
  { model, cluster, workload, search }: Complete,
  deployment: Deployment,
  speculates: boolean,
): string {
  return [
    model.prefix,
    model.precision,
    cluster.name,
    frameworkOf(deployment).replace(/-disagg$/, ''),
    topologyName(deployment.roles),
    workload.kind === 'fixedSeq' ? lengthsName(workload.isl, workload.osl) : workload.kind,
    ...(deployment.offload ? [deployment.offload.backend] : []),
    ...(speculates ? [deployment.speculation?.method ?? 'mtp'] : []),
    ...(search ? ['search'] : []),
  ].join('-');
}
