/** The paths that `--set` takes: what the builder's calls accept, under the names that `diff` and `explain` show. */
import { z } from 'zod';
import {
  concurrencies,
  evalOptions,
  jobOptions,
  profileOptions,
  repeats,
  roleOptions,
  searchBounds,
} from '../builder/options.js';
import { didYouMean } from '../flags/suggest.js';
import { Problem } from '../problem.js';
import { parallelismSchema } from '../schema/deployment.js';
import { count, envName, json, name } from '../schema/values.js';

const { fixedSeq, agentic } = jobOptions.shape;
const role = roleOptions.extend({ workers: count, layout: parallelismSchema.partial() }).partial();
const { flags, env, workers } = role.shape;
const points = { conc: concurrencies, repeat: repeats };
const lengths = { isl: count, osl: count };

const root = z.strictObject({
  ...points,
  ...lengths,
  ...{ flags, env, workers },
  ...{ prefill: role, decode: role, agg: role },
  ...jobOptions.shape,
  fixedSeq: fixedSeq
    .unwrap()
    .extend({ ...points, ...lengths })
    .partial(),
  agentic: agentic.unwrap().extend(points).partial(),
  eval: z.record(name, evalOptions.omit({ afterThroughput: true })),
  search: z.strictObject({ conc: searchBounds, meet: json }).partial(),
  profile: profileOptions.extend({ steps: profileOptions.shape.steps.unwrap() }).partial(),
  secrets: z.array(envName),
});

export interface Target {
  /** A flag's name is one key, whatever dots it holds. */
  readonly keys: readonly string[];
  readonly schema: z.ZodType;
  /** The keys of an enclosing value that a call can only give whole, such as `speculation`. */
  readonly whole?: readonly string[];
}

/** The schemas that a value may match, without their wrappers. */
export function formsOf(schema: z.ZodType): z.ZodType[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault)
    return formsOf(schema.unwrap() as z.ZodType);
  return schema instanceof z.ZodUnion ? schema.options.flatMap((each) => formsOf(each as z.ZodType)) : [schema];
}

/** Whether the schema takes any JSON, so that only the text can say what a value is. */
export const isFreeForm = (schema: z.ZodType): boolean => formsOf(schema)[0] instanceof z.ZodCustom;

const fieldsOf = (schema: z.ZodType): Map<string, z.ZodType> =>
  new Map(formsOf(schema).flatMap((form) => (form instanceof z.ZodObject ? Object.entries(form.shape) : [])));

/** An object with a required field or a default, which a call that named one field would lose. */
function isWhole(schema: z.ZodType): boolean {
  const [form, other] = formsOf(schema);
  if (!(form instanceof z.ZodObject) || other) return false;
  const { data } = form.safeParse({});
  return !data || Object.keys(data).length > 0;
}

function unknownPath(parent: Target, rest: readonly string[]): Problem {
  const known = [...fieldsOf(parent.schema).keys()];
  const spell = (...keys: string[]): string => [...parent.keys, ...keys].join('.');
  const [key = '', ...more] = rest;
  const near = didYouMean(key, known)?.replace(/(\S+)\?$/, (_, found: string) => `${spell(found, ...more)}?`);
  const map = /^[A-Z][A-Z\d_]+$/.test(key) ? 'env' : /^\w+[-_]/.test(key) && 'flags';
  const guess = near ?? (map && known.includes(map) && `Did you mean ${spell(map, ...rest)}?`);
  const choices =
    known.length > 0
      ? `${parent.keys.length > 0 ? `${spell()} has` : 'A path starts with one of'} ${known.join(', ')}.`
      : `${spell()} has no parts.`;
  return new Problem('unknown-setting', `There is no setting ${spell(...rest)}. ${guess || choices}`);
}

function descend(at: Target, rest: readonly string[]): Target {
  const whole = at.whole ?? (at.keys.length > 0 && isWhole(at.schema) ? at.keys : undefined);
  const [key, ...more] = rest;
  if (key === undefined) return { ...at, whole };
  const record = formsOf(at.schema).find((form) => form instanceof z.ZodRecord);
  const schema = isFreeForm(at.schema) ? at.schema : (fieldsOf(at.schema).get(key) ?? (record?.valueType as z.ZodType));
  if (!schema) throw unknownPath(at, rest);
  return record && at.keys.at(-1) === 'flags'
    ? { keys: [...at.keys, rest.join('.')], schema, whole }
    : descend({ keys: [...at.keys, key], schema, whole }, more);
}

/** Throws a `Problem` for a path that names no single setting. */
export function targetOf(path: string): Target {
  const keys = path.split('.');
  // Validation drops __proto__ without a word.
  if (keys.some((key) => key === '' || key === '__proto__'))
    throw new Problem('unknown-setting', `There is no setting ${path}. Give a path such as decode.flags.page-size.`);
  const target = descend({ keys: [], schema: root }, keys);
  const [field, ...others] = fieldsOf(target.schema).keys();
  const isGroup = target.schema.safeParse({}).success && !target.schema.safeParse(null).success && !target.whole;
  if (path === 'eval' || (field && isGroup)) {
    const parts = field ? `: ${[field, ...others].join(', ')}` : '';
    const example = `${path}.${field ?? 'gsm8k.limit'}`;
    throw new Problem('unknown-setting', `${path} is a group of settings${parts}. Name one, as in ${example}.`);
  }
  return target;
}
