import { isObject } from '../data.js';
import type { Flags, Json, JsonObject } from '../schema/values.js';

export const dashed = (flag: string): string => flag.replaceAll('_', '-');

export function numberOf(value: Json | undefined): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

/** An object, or a string that holds one as JSON. Anything else has no fields. */
export function objectOf(value: Json | undefined): JsonObject {
  if (typeof value !== 'string') return isObject(value) ? (value as JsonObject) : {};
  try {
    return value.trimStart().startsWith('{') ? (JSON.parse(value) as JsonObject) : {};
  } catch {
    return {};
  }
}

/** The fields that have a value. */
export function defined<T>(fields: Readonly<Record<string, T | undefined>>): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).filter((entry): entry is [string, T] => entry[1] !== undefined));
}

export function omit<T>(fields: Readonly<Record<string, T>>, drop: (key: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !drop(key)));
}

/** Engines take token counts such as `32k`. `M` is a million to SGLang and 2^20 to vLLM, so this is its least. */
const units: Readonly<Record<string, number>> = { k: 1e3, K: 2 ** 10, Ki: 2 ** 10, m: 1e6, M: 1e6, Mi: 2 ** 20 };

/** Reads and edits flags whatever their spelling. Of two spellings, the later one counts. */
export class FlagSet {
  readonly #spellings = new Map<string, string>();

  constructor(
    readonly flags: Flags,
    private readonly canonical: (flag: string) => string = dashed,
  ) {
    for (const flag of Object.keys(flags)) this.#spellings.set(canonical(flag), flag);
  }

  get(flag: string): Json | undefined {
    const spelling = this.#spellings.get(this.canonical(flag));
    return spelling === undefined ? undefined : this.flags[spelling];
  }

  on(flag: string): boolean {
    return this.get(flag) === true;
  }

  number(flag: string): number | undefined {
    const value = this.get(flag);
    if (typeof value !== 'string') return numberOf(value);
    const [, digits, unit = ''] = /^(\d+(?:\.\d+)?)(k|Ki?|m|Mi?)$/.exec(value) ?? [];
    return digits ? Math.floor(Number(digits) * units[unit]!) : numberOf(value);
  }

  /** A parallel size, which is 1 unless set. */
  size(flag: string): number {
    return Math.max(this.number(flag) ?? 1, 1);
  }

  /** The value, or the first of several. */
  text(flag: string): string | undefined {
    const given = this.get(flag);
    const value: unknown = Array.isArray(given) ? given[0] : given;
    return typeof value === 'string' ? value : undefined;
  }

  object(flag: string): JsonObject {
    return objectOf(this.get(flag));
  }

  /** Gives a flag a value, keeping its spelling and place. */
  with(flag: string, value: Json): FlagSet {
    return new FlagSet({ ...this.flags, [this.#spellings.get(this.canonical(flag)) ?? flag]: value }, this.canonical);
  }

  without(...flags: readonly string[]): FlagSet {
    const dropped = new Set(flags.map(this.canonical));
    return new FlagSet(
      omit(this.flags, (flag) => dropped.has(this.canonical(flag))),
      this.canonical,
    );
  }

  /** Raises a number that is set and too low. Engines read a negative one as "choose for me". */
  atLeast(flag: string, least: number): FlagSet {
    const value = this.number(flag);
    return value !== undefined && value > 0 && value < least ? this.with(flag, least) : this;
  }

  /** Spells `false` as `no-FLAG`, since leaving such a flag out would leave it on. Of both forms, the later one counts. */
  negating(defaultsToOn: (flag: string) => boolean): FlagSet {
    const flags = new Map<string, [string, Json]>();
    for (const [flag, value] of Object.entries(this.flags)) {
      const positive = flag.replace(/^no[-_]/, '');
      const negatable = typeof value === 'boolean' && defaultsToOn(positive);
      const negated = negatable && !value && flag === positive;
      flags.set(negatable ? this.canonical(positive) : flag, negated ? [`no-${flag}`, true] : [flag, value]);
    }
    return new FlagSet(Object.fromEntries(flags.values()), this.canonical);
  }
}
