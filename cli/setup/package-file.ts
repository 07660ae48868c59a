/** The new project's package.json. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { packagePath } from '../../dsl/package-path.js';
import { parse } from '../../dsl/schema/parse.js';
import { parseVersioned } from '../../dsl/stored-plan.js';

const table = z.record(z.string(), z.string()).optional();
const packageSchema = z.looseObject({ scripts: table, dependencies: table, devDependencies: table });
type Package = z.infer<typeof packageSchema>;

function readPackage(folder: string): { text: string; fields: Package } | undefined {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, 'utf8');
  const fields = parseVersioned(text, file, Infinity);
  parse(packageSchema, fields, '', { file });
  // As read, since the schema would reorder the keys.
  return { text, fields: fields as Package };
}

const dependencyIn = (fields?: Package): string | undefined =>
  fields?.devDependencies?.benchsmith ?? fields?.dependencies?.benchsmith;

/** Where this very copy came from. A bare version would fetch a stranger's package of the same name. */
function ownSource(project: string): string {
  const root = packagePath();
  const host = dirname(dirname(root));
  const source = basename(dirname(root)) === 'node_modules' ? dependencyIn(readPackage(host)?.fields) : undefined;
  if (source?.startsWith('file:')) return `file:${relative(project, resolve(host, source.slice('file:'.length)))}`;
  return source && /[:/]/.test(source) ? source : `file:${relative(project, root)}`;
}

/** Adds the scripts and the dependency to what the folder has, changing nothing that is there. */
export function packageFile(project: string): string {
  const { text = '', fields = { private: true } as Package } = readPackage(project) ?? {};
  const scripts = { generate: 'benchsmith generate', ...fields.scripts };
  const dependency = dependencyIn(fields)
    ? {}
    : { devDependencies: { ...fields.devDependencies, benchsmith: ownSource(project) } };
  const updated = { ...fields, scripts: { ...fields.scripts, ...scripts }, ...dependency };
  if (JSON.stringify(updated) === JSON.stringify(fields)) return text;
  return `${JSON.stringify(updated, undefined, /^[ \t]+/m.exec(text)?.[0] ?? 2)}\n`;
}
