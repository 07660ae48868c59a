import { z } from 'zod';
import { isObject } from '../data.js';

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json;
}
/** Engine or frontend options without their leading dashes. Objects become JSON on a command line. */
export type Flags = JsonObject;
export type Env = Readonly<Record<string, string>>;

export const count = z.int('must be a whole number above 0').positive('must be a whole number above 0');

/** No process can be handed a NUL, and half a surrogate pair has no UTF-8 form. */
const validText = /^[^\0\p{Cs}]*$/u;
export const text = z.string().regex(validText, 'must be valid text with no NUL character');
export const line = z.string().regex(/^[^\p{Cc}\p{Cs}\u2028\u2029]+$/u, 'must be one line of text, and not empty');

/** Becomes a file name, a Slurm job name and part of a log path. */
export const name = z
  .string()
  .max(200, 'must be at most 200 characters')
  .regex(/^[A-Za-z0-9][\w.+-]*$/, 'must start with a letter or digit, and hold only ASCII letters, digits and . _ + -');

/** Whether a value is JSON data, but for object keys that hold `undefined`. A recursive schema is several times slower. */
function isJson(value: unknown): boolean {
  if (typeof value === 'string') return validText.test(value);
  if (Array.isArray(value)) return value.every(isJson);
  if (isObject(value))
    return Object.entries(value).every(([key, item]) => isJson(key) && (item === undefined || isJson(item)));
  return value === null || typeof value === 'boolean' || Number.isFinite(value);
}
const notJson = 'must be text, a finite number, a boolean, null, or a list or object of those';

export const json: z.ZodType<Json, Json> = z.custom<Json>(isJson, notJson);
export const jsonObject: z.ZodType<JsonObject, JsonObject> = z.record(text, json);

export const flagName = z
  .string()
  .regex(/^\w[\w.-]*$/, 'must be a flag name without its leading dashes, such as max-running-requests');
export const flags: z.ZodType<Flags, Flags> = z.record(flagName, json);
export const envName = z.string().regex(/^[A-Za-z_]\w*$/, 'must be a variable name: letters, digits and _');
export const env: z.ZodType<Env, Env> = z.record(envName, text);

/** Options of sbatch or srun by their long names. An empty value is a flag with no value. */
export const slurmOption = {
  key: z.string().regex(/^[a-z][a-z0-9-]*$/, 'must be a long Slurm option without its dashes, such as cpus-per-task'),
  value: z.string().regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must be one line of text'),
};
export const slurmOptions = z.record(slurmOption.key, slurmOption.value);
export const timeLimit = z
  .string()
  .regex(/^(\d+-\d+(:\d\d){0,2}|\d+(:\d\d){0,2})$/, 'must be a Slurm time such as 08:00:00 or 1-12:00:00')
  .regex(/[1-9]/, 'must be above zero, which Slurm reads as no limit');

const mountPath = line.regex(/^[^,:]+$/, 'must not hold , or : since container runtimes split mounts on them');
export const mount = z.strictObject({
  /** The path on the node. */
  host: mountPath,
  /** Where it appears in the container. */
  container: mountPath,
  /** Keeps the containers from writing there. Default: `false`. */
  readOnly: z.boolean().optional(),
});
export type Mount = z.infer<typeof mount>;
