/** Plain-data helpers shared by the builder, the resolver and the generators. */

export function isObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Several times faster than building objects from entries. Plain assignment would take `__proto__` for the prototype. */
function put(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function mapValues<T, U>(
  object: Readonly<Record<string, T>>,
  map: (value: T, key: string) => U,
): Record<string, U> {
  const mapped: Record<string, U> = {};
  for (const key of Object.keys(object)) put(mapped, key, map(object[key]!, key));
  return mapped;
}

/** Objects merge by key, `undefined` removes a key, and anything else replaces what was there. */
export function merge<T>(base: T, over: unknown): T {
  if (!isObject(over)) return over as T;
  const merged: Record<string, unknown> = isObject(base) ? { ...base } : {};
  for (const key of Object.keys(over)) {
    const value = over[key];
    if (value === undefined) delete merged[key];
    else put(merged, key, merge(Object.hasOwn(merged, key) ? merged[key] : undefined, value));
  }
  return merged as T;
}

/** A frozen deep copy, so that changing the original later changes nothing. */
export function frozen<T>(value: T): T {
  if (Array.isArray(value)) return Object.freeze(value.map(frozen)) as T;
  return isObject(value) ? (Object.freeze(mapValues(value, frozen)) as T) : value;
}

/** JSON with sorted keys, for comparing data whatever order it was written in. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** Groups in order of first appearance. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.values(value).some((item) => item !== undefined) ? value : undefined;
}

/** Sorts as people count, c8 before c16, and the same in every locale. */
export const byNumbers = new Intl.Collator('en', { numeric: true }).compare;
