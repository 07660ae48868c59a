import { readFileSync, statSync } from 'node:fs';
import type { z } from 'zod';
import { Problem } from '../dsl/problem.js';
import { parse } from '../dsl/schema/parse.js';

export const limitMib = 256;
const remedy = 'Copy it again from the cluster, or rerun the job.';

export function unreadable(file: string, cause: string): Problem {
  return new Problem('unreadable-file', cause, { file });
}

export function readText(file: string, ifEmpty = remedy): string {
  let bytes: Buffer;
  try {
    if (statSync(file).size > limitMib * 2 ** 20) throw new Error(`it is over the limit of ${limitMib} MiB`);
    bytes = readFileSync(file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw unreadable(file, code === 'ENOENT' ? 'No such file. Check the path.' : `Cannot be read: ${message}.`);
  }
  // PowerShell's `>` writes UTF-16. The decoder drops a byte order mark of either kind.
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  if (text.trim() === '') throw unreadable(file, `The file is empty. ${ifEmpty}`);
  return text;
}

/** Python writes NaN and Infinity, which JSON lacks. They become null, so that a schema can name the field. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g, (_, quoted = 'null') => quoted));
  }
}

/** Reads JSON that must be `what`, such as "a benchmark result". */
export function readJson<T>(file: string, schema: z.ZodType<T>, what: string, text = readText(file)): T {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    throw unreadable(file, `Truncated, or not JSON (${(error as Error).message.replace(/\s+/g, ' ')}). ${remedy}`);
  }
  return expectShape(file, schema, what, value);
}

export function expectShape<T>(file: string, schema: z.ZodType<T>, what: string, value: unknown): T {
  try {
    return parse(schema, value, '');
  } catch (error) {
    throw unreadable(file, `Not ${what}: ${(error as Problem).message.replace(/^: /, '')}`);
  }
}

/** The path and cause of a `Problem`, as one line for a table. Any other error is thrown on. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Problem)) throw error;
  const { place, message } = error;
  return place ? `${[place.file, place.line].filter(Boolean).join(':')}: ${message}` : message;
}
