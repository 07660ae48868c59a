/** A benchmark that holds no function resolves from its data alone, so an unchanged one is remembered. */
import { deserialize, serialize } from 'node:v8';
import type { Layer, Spec } from '../../dsl/builder/spec.js';
import { isObject } from '../../dsl/data.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { sha256 } from '../../dsl/sha256.js';
import { type Cache, noCache } from './cache.js';
import { codeStamp } from './stamp.js';

/** No text of data holds it, since JSON escapes it. */
const notData = '\0';

/** Like JSON, but tells apart all that JSON confuses. Above all, a setting of `undefined` removes an earlier one. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : String(value);
  if (typeof value === 'boolean' || value === undefined || value === null) return String(value);
  if (Array.isArray(value)) return `[${[...(value as unknown[])].map(textOf).join()}]`;
  if (!isObject(value)) return notData;
  const fields = Object.keys(value).map((key) => `${JSON.stringify(key)}:${textOf(value[key])}`);
  return `{${fields.join()}}`;
}

const digests = new WeakMap<object, string>();

/** For the frozen parts that many benchmarks share. */
function digestOf(part: object): string {
  if (!digests.has(part)) {
    const text = textOf(part);
    digests.set(part, text.includes(notData) ? notData : sha256(text));
  }
  return digests.get(part)!;
}

const layersText = (layers: readonly Layer[] = []): string =>
  layers.map(({ scope, settings }) => scope + digestOf(settings)).join();

/** All but where the calls were made, which only diagnostics use. */
function keyOf({ calls, cluster, layers, preset, ...rest }: Spec): string[] {
  const own = textOf({ ...rest, preset: preset && { ...preset, layers: undefined } });
  return [own, digestOf(cluster), layersText(preset?.layers), layersText(layers)];
}

/** Allocations go on sharing their benchmark's cluster and model, which are most of their size. */
type Stored = Omit<Allocation, 'cluster' | 'model'> & { readonly cluster: Partial<Allocation['cluster']> };

function stored({ cluster, model, ...own }: Allocation, spec: Spec): Stored {
  const changed = Object.entries(cluster).filter(([key, value]) => value !== spec.cluster[key as keyof typeof cluster]);
  return { ...own, cluster: Object.fromEntries(changed) };
}

/** In place, since a copy would cost as much as reading it did. */
function freeze(value: unknown): void {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freeze);
}

function restored({ cluster, ...own }: Stored, spec: Spec): Allocation {
  const model = spec.model ?? spec.preset!.model;
  freeze(own);
  return Object.freeze({ ...own, cluster: { ...spec.cluster, ...cluster }, model });
}

export function resolverWith(cache: Cache): typeof resolve {
  if (cache === noCache) return resolve;
  return (benchmark, source) => {
    const { spec } = benchmark;
    const key = ['resolved', codeStamp(), process.version, String(source), ...keyOf(spec)];
    if (key.some((part) => part.includes(notData))) return resolve(benchmark, source);
    const known = cache.get(key);
    if (known) return (deserialize(Buffer.from(known, 'base64')) as Stored[]).map((each) => restored(each, spec));
    const allocations = resolve(benchmark, source);
    // JSON would drop the fields that hold `undefined`, which a project's own check could notice.
    cache.set(key, serialize(allocations.map((each) => stored(each, spec))).toString('base64'));
    return allocations;
  };
}
