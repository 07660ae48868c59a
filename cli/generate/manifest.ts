import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Problem } from '../../dsl/problem.js';
import { parse } from '../../dsl/schema/parse.js';
import { sha256 } from '../../dsl/sha256.js';
import { parseVersioned } from '../../dsl/stored-plan.js';
import type { GeneratedFile } from '../../generators/file.js';

export const manifestFile = 'manifest.json';
const version = 1;

/** The SHA-256 of each file that generation owns, by its path from the generated folder. In mid-write, several. */
export type Manifest = ReadonlyMap<string, string>;

// Only workflows lie outside the generated folder.
const ownedPath = z
  .string()
  .regex(/^(\.\.\/\.github\/)?(\w[\w.+-]*\/)*\w[\w.+-]*$/, 'must be a path inside the generated folder');
const manifestSchema = z.strictObject({ version: z.literal(version), files: z.record(ownedPath, z.string()) });

export function formatManifest(manifest: Manifest): string {
  const files = Object.fromEntries([...manifest].sort(([a], [b]) => (a < b ? -1 : 1)));
  return `${JSON.stringify({ version, files }, undefined, 2)}\n`;
}

const hashes = new WeakMap<GeneratedFile, string>();

/** Taken once, since one run asks for each file's several times. */
export function textHash(file: GeneratedFile): string {
  if (!hashes.has(file)) hashes.set(file, sha256(file.text));
  return hashes.get(file)!;
}

export function manifestOf(files: readonly GeneratedFile[]): GeneratedFile {
  return { path: manifestFile, text: formatManifest(new Map(files.map((file) => [file.path, textHash(file)]))) };
}

export function parseManifest(text: string, file: string): Manifest {
  try {
    const { files } = parse(manifestSchema, parseVersioned(text, file, version), 'manifest');
    return new Map(Object.entries(files));
  } catch (error) {
    if (!(error instanceof Problem) || error.code === 'newer-format') throw error;
    const remedy = 'Restore it with git (after a merge, either side will do), or generate into an empty folder.';
    throw new Problem(
      'bad-manifest',
      `This is not a manifest that benchsmith wrote. ${error.message.replace(/ Restore.*/, '')} ${remedy}`,
      { file },
    );
  }
}

export function readManifest(out: string): Manifest | undefined {
  const file = join(out, manifestFile);
  return existsSync(file) ? parseManifest(readFileSync(file, 'utf8'), file) : undefined;
}
