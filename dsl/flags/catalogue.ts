import { z } from 'zod';
import { line } from '../schema/values.js';

/** The engines whose published packages list their flags. */
const cataloguedEngine = z.enum(['sglang', 'vllm']);

const flagSchema = z.strictObject({
  name: line,
  aliases: z.array(line).optional(),
  /** A `switch` takes no value. A `negatable` one also has a `no-` form. `any` is a value of unknown form. */
  type: z.enum(['switch', 'negatable', 'int', 'number', 'string', 'json', 'any']),
  /** Takes several values. */
  list: z.literal(true).optional(),
  choices: z.array(z.string()).optional(),
});

/** The flags of one nightly or private image, as the `flags` command saves them. */
export const imageCatalogueSchema = z.strictObject({
  version: z.literal(1),
  image: line,
  flags: z.array(flagSchema).min(1),
});

export type CataloguedEngine = z.infer<typeof cataloguedEngine>;
export type ImageCatalogue = z.infer<typeof imageCatalogueSchema>;

/** The limits on a number, as pydantic names them. */
export type Bounds = Readonly<Partial<Record<'gt' | 'ge' | 'lt' | 'le', number>>>;

/** A flag, with what only a package's source tells of it. One named `x-*` stands for a family that starts so. */
export type Flag = z.infer<typeof flagSchema> & {
  readonly bounds?: Bounds;
  /** The engine's own API server takes it, and the engine alone does not. */
  readonly apiOnly?: true;
};

/** A variable, or a field of a JSON flag by its path, as in `eplb-config.window_size`. */
export type Setting = Pick<Flag, 'name'> & Partial<Pick<Flag, 'type' | 'choices' | 'bounds'>>;

export function isCatalogued(engine: string): engine is CataloguedEngine {
  return cataloguedEngine.options.some((name) => name === engine);
}

export function spellingsOf({ name, aliases = [] }: Flag): string[] {
  return [name, ...aliases];
}

/** JSON with one item of each list to a line, so that a changed flag is a one-line diff. */
export function catalogueText(catalogue: object): string {
  const fields = Object.entries(catalogue).map(([key, value]: [string, unknown]) => {
    const isTable = Array.isArray(value) && typeof value[0] === 'object';
    const text = isTable ? `[\n${value.map((row) => JSON.stringify(row)).join(',\n')}\n]` : JSON.stringify(value);
    return `"${key}": ${text}`;
  });
  return `{\n${fields.join(',\n')}\n}\n`;
}

/** Since 0.33, vLLM also spells `no-enable-x` as `disable-x`, and `no-disable-x` as `enable-x`. */
export function inverseOf(name: string): string | undefined {
  const [, verb, rest] = /^(enable|disable)(-.+)$/.exec(name) ?? [];
  return verb && (verb === 'enable' ? 'disable' : 'enable') + rest;
}

/** A negatable flag, and its inverse as an alias of its `no-` form. */
export function withInverse(flag: Flag): Flag[] {
  const inverse = flag.type === 'negatable' && inverseOf(flag.name);
  return inverse ? [flag, { name: `no-${flag.name}`, aliases: [inverse], type: 'switch' }] : [flag];
}

/** The programs that have a catalogue. That of a Dynamo worker holds the flags that it adds to its engine's. */
export type Package = CataloguedEngine | `${CataloguedEngine}-router` | `dynamo-${CataloguedEngine | 'frontend'}`;
