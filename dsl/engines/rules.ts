/** How an engine's table of refusals is read. Each table is in its engine's folder. */
import { error, type Report, warning } from '../finding.js';
import { isCatalogued } from '../flags/catalogue.js';
import { historyOf } from '../flags/history.js';
import { isBefore } from '../flags/image-version.js';
import { memoize } from '../flags/memoize.js';
import { gpuOf } from '../launch/placement.js';
import type { Gpu } from '../schema/cluster.js';
import type { RoleName } from '../schema/deployment.js';
import type { Model } from '../schema/model.js';
import type { Json } from '../schema/values.js';
import { type Generation, generationName, generationOf } from './capability.js';
import { layoutCall, releasesIn, reportIfRefused } from './checking.js';
import type { Check, Server, Subject } from './engine.js';

/** One role's workers, with all that a rule may ask of them. */
export interface Worker extends Server {
  readonly name: RoleName;
  readonly allocation: Subject;
  readonly model: Model;
  readonly gpu: Gpu | undefined;
  readonly generation: Generation | undefined;
  /** The catalogued releases that its image may hold. */
  readonly releases: readonly string[];
}

/** With the values that its engine derives, and on decode, the workers that send it KV cache. */
export type Workers<Facts> = Worker & Facts & { readonly prefill: Workers<Facts> | undefined };

/** The cause and the remedy, or anything falsy if the rule is kept. */
export type Breach = string | false | 0 | null | undefined;

export interface Rule<Judged> {
  readonly code: string;
  /** The first release that has the rule, and the first that no longer has it. */
  readonly from?: string;
  readonly before?: string;
  /** For what no patch would change, or what is only likely to fail. Otherwise the verdict follows from the image. */
  readonly verdict?: Report;
  /** The first of these that the role has is blamed: a flag, a variable, `layout` or the name of a call. */
  readonly at: readonly string[];
  breach(worker: Judged, release: string): Breach;
}

export interface RuleTable<Facts> {
  readonly rules: readonly Rule<Workers<Facts>>[];
  /** The values that the engine derives before it checks them. */
  derive(worker: Worker): Facts;
  /** For an engine with no catalogue: whether the rules are known to hold in this image. */
  holdsIn?(image: string): boolean;
}

function placeOf({ allocation, env, spelling }: Worker, at: readonly string[]): string | undefined {
  const { speculation } = allocation.deployment;
  const calls: Readonly<Record<string, string | undefined>> = {
    layout: layoutCall(allocation),
    speculate: speculation && 'speculate',
    transfer: 'transfer',
    context: 'context',
    image: 'image',
    fixedSeq: 'fixedSeq',
  };
  return at.map((name) => (name in calls ? calls[name] : name in env ? name : spelling(name))).find(Boolean);
}

function workerOf(allocation: Subject, server: Server): Worker {
  const { role } = server;
  const gpu = gpuOf(allocation.cluster, role);
  const releases = releasesIn(allocation, role);
  const { model } = allocation;
  return { ...server, name: role.name, allocation, model, gpu, generation: generationOf(gpu), releases };
}

export function checkOf<Facts extends object>(table: RuleTable<Facts>): Check {
  const rulesIn = memoize((release: string) =>
    table.rules.filter(
      ({ from, before }) => (!from || !isBefore(release, from)) && (!before || isBefore(release, before)),
    ),
  );

  function reportOf({ allocation, role }: Worker, breaches: ReadonlyMap<string, string>): Report {
    if (!table.holdsIn) return reportIfRefused(allocation, role, (release) => breaches.has(release)) ?? warning;
    const image = allocation.cluster.imageAliases[role.image ?? ''] ?? role.image ?? '';
    return table.holdsIn(image) && !allocation.deployment.setupScript ? error : warning;
  }

  return function* (allocation) {
    const { engine } = allocation.deployment;
    const newest = isCatalogued(engine) ? historyOf(engine).releases.at(-1)! : '';
    let prefill: Workers<Facts> | undefined;
    for (const server of allocation.servers) {
      const bare = workerOf(allocation, server);
      const worker: Workers<Facts> = Object.assign(bare, table.derive(bare), { prefill });
      if (worker.name === 'prefill') prefill = worker;
      const broken = new Map<Rule<typeof worker>, Map<string, string>>();
      for (const release of worker.releases.length > 0 ? worker.releases : [newest]) {
        for (const rule of rulesIn(release)) {
          const breach = rule.breach(worker, release);
          if (breach) broken.set(rule, (broken.get(rule) ?? new Map<string, string>()).set(release, breach));
        }
      }
      for (const [{ code, verdict, at }, breaches] of broken) {
        const report = verdict ?? reportOf(worker, breaches);
        const doubt = !verdict && report === warning ? 'This image may be a build that allows it.' : '';
        yield report(code, placeOf(worker, at), [...breaches.values()][0]!, doubt);
      }
    }
  };
}

export const oneOf = (choices: readonly unknown[]): string => choices.join(', ').replace(/, (?!.*, )/, ' or ');

/** A breach if the worker's GPU is known, and is of none of these generations. */
export function needsGpu({ name, gpu, generation }: Worker, setting: string, fit: readonly Generation[] = []): Breach {
  if (fit.length === 0 || generation === undefined || fit.includes(generation)) return undefined;
  return `${name}'s ${setting} runs only on ${oneOf(fit.map(generationName))} GPUs, and not on ${gpu!.type}. Choose another, or leave it to the engine.`;
}

/** A breach if both roles have a value, and not the same one. */
export function disagreement(setting: string, sent: Json | undefined, expected: Json | undefined): Breach {
  if (sent === undefined || expected === undefined || String(sent) === String(expected)) return undefined;
  return `${setting} is ${String(sent)} on prefill and ${String(expected)} on decode, so the first transfer is refused. Set it once, for both roles.`;
}

/** A value that the role has chosen, rather than left to the engine. */
export const chosen = (value: Json | undefined): string | undefined =>
  value && value !== 'auto' ? String(value) : undefined;

/** A breach if one role asks for a narrow KV cache and the other leaves it open, which most models read as 16 bits. */
export function oneSidedCache(setting: string, model: Model, sent?: string, expected?: string): Breach {
  if ((sent && expected) || model.cache?.fp8 || !/fp[48]/.test(sent ?? expected ?? '')) return undefined;
  return disagreement(setting, sent ?? 'left to the model', expected ?? 'left to the model');
}

/** Whether the model is known to keep a 16-bit KV cache unless it is told otherwise. Sparse models choose for themselves. */
export const keepsWideCache = ({ cache }: Model): boolean =>
  cache !== undefined && !cache.fp8 && !cache.index && cache.kind !== 'compressed';

/** A breach if the ranks do not divide the model's experts and their redundant copies. */
export function unevenExperts({ name, model }: Worker, ranks: number, redundant: number, setting: string): Breach {
  if (!model.experts || (model.experts + redundant) % ranks === 0) return undefined;
  const copies = redundant > 0 ? ` and ${redundant} redundant ones` : '';
  const needed = (ranks - (model.experts % ranks)) % ranks;
  return `${name} cannot split ${model.experts} experts${copies} evenly over ${ranks} ranks. Use an ep that divides them, or make ${setting} ${needed}.`;
}

export const indivisible = (name: RoleName, ranks: number, size: string, parts: number): Breach =>
  ranks % parts !== 0 &&
  `${name} cannot split ${ranks} ranks evenly by ${size} ${parts}. Use a ${size} that divides ${ranks}.`;

export const isDeepSeekV4 = (architecture: string | undefined): boolean => architecture === 'DeepseekV4ForCausalLM';
