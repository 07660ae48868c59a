/** Finds calls that change nothing. A base may be forked into both topologies, so one use anywhere is enough. */
import type { Layer, Spec } from './builder/spec.js';
import { isObject } from './data.js';
import { type Finding, warning } from './finding.js';
import { frontends } from './frontends/index.js';
import { formatPlace } from './problem.js';
import type { Allocation } from './schema/allocation.js';
import { frontendName } from './schema/deployment.js';

interface Use {
  readonly layer: Layer;
  readonly allocation: Allocation;
  readonly findings: readonly Finding[];
}

const code = 'unused-call';

function absentRole({ layer: { scope }, allocation }: Use): string | undefined {
  const roles: string[] = allocation.deployment.roles.map(({ name }) => name);
  if (scope === 'job' || scope === 'roles' || roles.includes(scope)) return undefined;
  return `There is no ${scope} role, only ${roles.join(' and ')}. Name one of those, or no role.`;
}

function noTransfer({ layer, allocation }: Use): string | undefined {
  if (!layer.settings.transfer || allocation.deployment.roles.length > 1) return undefined;
  return 'Aggregated workers transfer no KV cache. Use .disagg(), or remove the call.';
}

function noContainer({ layer: { settings }, allocation: { cluster } }: Use): string | undefined {
  if (cluster.containers !== 'none') return undefined;
  if (settings.mounts) return `${cluster.name} runs no containers, so nothing is mounted. Use the host's path.`;
  const owners = [settings, settings.client, settings.frontend, ...Object.values(settings.services ?? {})];
  if (!owners.some((owner) => isObject(owner) && owner.image)) return undefined;
  return `${cluster.name} runs no containers, so what is installed runs in place of this image. Remove it, or set the cluster's containers.`;
}

function noFrontend({ layer: { settings }, allocation }: Use): string | undefined {
  const { frontend } = settings;
  const { kind } = allocation.deployment.frontend;
  if (!isObject(frontend) || (frontend.kind ?? kind) !== kind || frontends[kind].start) return;
  const given = ['flags', 'env', 'image'].filter((key) => frontend[key]);
  return given.length > 0 ? `No frontend runs to take the ${given.join(' or ')}. Name a router.` : undefined;
}

function nothingWaived({ layer, findings }: Use): string | undefined {
  const [waived = code] = Object.keys(layer.settings.waivers ?? {});
  const drawn = findings.filter((finding) => finding.code === waived);
  if (waived === code || drawn.some(({ severity }) => severity === 'warning')) return undefined;
  return drawn.some(({ severity }) => severity === 'error')
    ? `Here ${waived} is an error, and only a warning can be waived. Mend its cause.`
    : `There is no ${waived} warning to waive. Check the spelling, or remove the call.`;
}

/** A frontend's own settings are given under its name. */
function otherFrontend({ layer, allocation }: Use): string | undefined {
  const { frontend } = layer.settings;
  if (!isObject(frontend)) return undefined;
  const kind = frontend.kind ?? allocation.deployment.frontend.kind;
  const other = frontendName.options.find((name) => frontend[name] && kind !== name);
  return (
    other && `The frontend ${String(kind)} has no use for ${other} settings. Remove them, or use the ${other} frontend.`
  );
}

const reasons = [absentRole, noTransfer, noContainer, noFrontend, otherFrontend, nothingWaived];

/** A function that is applied to several benchmarks makes a layer for each, all from one line. */
const kindOf = ({ scope, settings }: Layer): string =>
  [scope, ...Object.keys(settings), ...Object.keys(settings.waivers ?? {})].join();
const callOf = (layer: Layer): string => kindOf(layer) + formatPlace(layer.site());

export function unusedCalls(
  allocations: readonly Allocation[],
  specs: ReadonlyMap<string, Spec>,
  findings: ReadonlyMap<string, readonly Finding[]>,
): (Finding & { allocation: string; layer: Layer })[] {
  const used = new Set<Layer>();
  const idle = allocations.flatMap((allocation) =>
    specs.get(allocation.name)!.layers.flatMap((layer) => {
      if (used.has(layer)) return [];
      const use = { layer, allocation, findings: findings.get(allocation.name) ?? [] };
      const why = reasons.map((reason) => reason(use)).find(Boolean);
      if (why) return { ...warning(code, undefined, why), allocation: allocation.name, layer };
      used.add(layer);
      return [];
    }),
  );
  const suspects = idle.filter(({ layer }) => !used.has(layer));
  if (suspects.length === 0) return [];
  // Finding a call's line is slow, so only calls of a suspect's kind are looked up.
  const kinds = new Set(suspects.map(({ layer }) => kindOf(layer)));
  const usedCalls = new Set([...used].filter((layer) => kinds.has(kindOf(layer))).map(callOf));
  return suspects.filter(({ layer }) => !usedCalls.has(callOf(layer)));
}
