/** A model's config.json, whose fields have many names. */
import { isObject } from '../../dsl/data.js';
import { Problem } from '../../dsl/problem.js';

export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields => (isObject(value) ? (value as Fields) : {});

export class Config {
  /** A multimodal model nests those of its language model. */
  readonly fields: Fields;

  constructor(
    readonly outer: Fields,
    private readonly file: string,
  ) {
    this.fields = { ...outer, ...fieldsOf(outer.text_config ?? outer.llm_config ?? outer.language_config) };
  }

  /** The first of these that is given. Configs write 0, -1 or null for what a model lacks. */
  count(...names: string[]): number | undefined {
    for (const name of names) {
      const value = this.fields[name] ?? 0;
      if (!Number.isSafeInteger(value)) throw this.problem(`${name} is ${JSON.stringify(value)}, not a whole number.`);
      if ((value as number) > 0) return value as number;
    }
    return undefined;
  }

  need(...names: string[]): number {
    const value = this.count(...names);
    if (value === undefined) throw this.problem(`It gives no ${names[0]}.`);
    return value;
  }

  list(name: string): readonly unknown[] | undefined {
    const value = this.fields[name];
    return Array.isArray(value) ? value : undefined;
  }

  /** The first field that is set and whose name matches. */
  find(pattern: RegExp): string | undefined {
    return Object.keys(this.fields).find((name) => this.fields[name] && pattern.test(name));
  }

  private problem(cause: string): Problem {
    const remedy = "Name a language model's own config.json, as its publisher wrote it.";
    return new Problem('unreadable-file', `${cause} ${remedy}`, { file: this.file });
  }
}
