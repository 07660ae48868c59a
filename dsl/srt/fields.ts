import { z } from 'zod';
import { type Place, Problem, type Remark } from '../problem.js';
import { parse } from '../schema/parse.js';
import type { Json, JsonObject } from '../schema/values.js';
import { isEmpty, isObject, leavesOf, type Path, valueAt, withValue } from './json.js';
import { srtctlDefaults } from './keys.js';
import type { Variant } from './variants.js';
import type { Mark } from './yaml/read-yaml.js';

export const mapping = z.custom<JsonObject>(isObject, 'must be a mapping');

/**
 * A recipe being taken apart or rewritten. Each field that is understood is taken out, so whatever remains at the end is exactly
 * what must be carried raw. Errors name a field where and as the file spells it, even after it was moved.
 */
export class Fields {
  readonly warnings: Remark[] = [];
  rest: JsonObject;
  readonly #origins: [to: string, from: string][] = [];

  constructor(private readonly variant: Variant) {
    this.rest = variant.recipe;
  }

  peek(field: string): Json | undefined {
    return valueAt(this.rest, field.split('.'));
  }

  /** What srtctl goes by: the field, or else its default. */
  effective(field: string): Json | undefined {
    return this.peek(field) ?? srtctlDefaults[field];
  }

  set(field: string, value: Json | undefined): void {
    if (value !== undefined || this.peek(field) !== undefined)
      this.rest = withValue(this.rest, field.split('.'), value);
  }

  move(from: string, to: string): void {
    const value = this.peek(from);
    this.#origins.push([to, from]);
    this.set(from, undefined);
    if (value !== undefined) this.set(to, value);
  }

  /** Removes a field and returns it validated. Null counts as absent, as it does in srtctl. */
  take<T>(field: string, schema: z.ZodType<T>): T | undefined {
    const value = this.peek(field) ?? undefined;
    this.set(field, undefined);
    return value === undefined ? undefined : this.check(field, schema, value);
  }

  /** Validates a value that was made from a field. */
  check<T>(field: string, schema: z.ZodType<T>, value: unknown): T {
    const { data, error } = schema.safeParse(value);
    if (!error) return data;
    return parse(schema, value, this.#written(field), this.#place(field, error.issues[0]?.path.map(String)));
  }

  /** Like `take`, but a missing field has srtctl's default or, if there is none, is an error. */
  need<T>(field: string, schema: z.ZodType<T>): T {
    const value = this.take(field, schema) ?? (srtctlDefaults[field] as T | undefined);
    return value ?? this.refuse(field, 'is missing. Add it.');
  }

  /** Like `take`, but a value that the schema does not accept stays, to be carried raw. */
  takeIf<T>(field: string, schema: z.ZodType<T>): T | undefined {
    return schema.safeParse(this.peek(field)).success ? this.take(field, schema) : undefined;
  }

  /** Removes what srtctl would do just the same without: defaults, nulls and empty blocks. */
  tidy(): void {
    for (const [path, value] of leavesOf(this.rest)) {
      const isIdle = value === null || isEmpty(value) || value === srtctlDefaults[path.join('.')];
      if (isIdle && !/^(roles|engine)$/.test(path[0] ?? '')) this.rest = withValue(this.rest, path, undefined);
    }
  }

  refuse(field: string, complaint: string): never {
    throw new Problem('invalid-recipe', `${this.#written(field)} ${complaint}`, this.#place(field));
  }

  warn(code: string, field: string, complaint: string, inside: Path = []): void {
    const message = `${[this.#written(field), ...inside].join('.')} ${complaint}`;
    this.warnings.push({ code, message, place: this.#place(field, inside) });
  }

  markAt(field: string, inside: Path = []): Mark | undefined {
    return this.variant.markAt([...this.#written(field).split('.'), ...inside]);
  }

  #written(field: string): string {
    const origin = this.#origins.find(([to]) => field === to || field.startsWith(`${to}.`));
    return origin ? origin[1] + field.slice(origin[0].length) : field;
  }

  /** The line of the field or, if it is missing, of the nearest block around it. */
  #place(field: string, inside: Path = []): Place {
    const path = [...this.#written(field).split('.'), ...inside];
    let line: number | undefined;
    for (let length = path.length; length >= 0; length--) line ??= this.variant.markAt(path.slice(0, length))?.line;
    return { file: this.variant.file, line };
  }
}
