import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { inTemporaryFolder } from '../../temporary-folder.js';
import type { Node } from './python.js';

export interface WheelQuery {
  /** The name that pip knows it by. */
  readonly distribution: string;
  /** The files to parse. */
  readonly modules: RegExp;
  /** The words to collect from all of its source. */
  readonly variables?: RegExp;
}

export interface Wheel {
  readonly modules: Readonly<Record<string, Node>>;
  readonly variables: readonly string[];
}

// Only Python parses Python reliably. This prints syntax trees, and imports nothing from the wheel.
const reader = String.raw`
import ast, json, re, sys, zipfile
path, modules, variables = sys.argv[1:]
def plain(node):
    if isinstance(node, ast.Constant):
        return {"is": "Constant", "constant": node.value}
    return {"is": type(node).__name__, **dict(ast.iter_fields(node))} if isinstance(node, ast.AST) else None
wheel = zipfile.ZipFile(path)
names = [name for name in sorted(wheel.namelist()) if re.search(r"\.(py|cu|cuh|cpp|h)$", name)]
trees = {name: ast.parse(wheel.read(name)) for name in names if re.search(modules, name)}
words = {word for name in names for word in re.findall(variables, wheel.read(name).decode(errors="ignore"))}
json.dump({"modules": trees, "variables": sorted(words)}, sys.stdout, default=plain)
`;

export async function readWheel(file: string, { modules, variables }: WheelQuery): Promise<Wheel> {
  const { stdout } = await execa('python3', ['-I', '-c', reader, file, modules.source, variables?.source ?? '(?!)']);
  return JSON.parse(stdout) as Wheel;
}

const platforms = ['2014', ...Array.from({ length: 40 }, (_, minor) => `_2_${minor + 5}`)].map(
  (tag) => `--platform=manylinux${tag}_x86_64`,
);

/** Downloads one published wheel with pip, reads it and deletes it. It is neither built nor installed. */
export function readRelease(query: WheelQuery, release: string): Promise<Wheel> {
  const options = ['--quiet', '--no-deps', '--only-binary=:all:', '--python-version=3.12', ...platforms];
  return inTemporaryFolder(async (folder) => {
    await execa`python3 -m pip download ${options} --dest=${folder} ${query.distribution}===${release}`;
    return readWheel(join(folder, readdirSync(folder)[0] ?? ''), query);
  });
}
