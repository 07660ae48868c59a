import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import '../../cli/build.js';
import { describeFailure } from '../../cli/failure.js';
import { generate, type GenerateOptions } from '../../cli/generate/generate.js';

/** A recipe file whose benchmarks may start from `base`. The body starts on line 3. */
export const recipe = (body: string) => `import { cluster, range, tp8 } from 'benchsmith';
const base = cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130').agg(tp8).fixedSeq(64, 64);
${body}
`;

/** Runs `generate` in this process, which shares one type checker among tests, and returns what it said. */
export async function generateIn(folder: string, options: Partial<GenerateOptions> = {}, shellcheck = 'shellcheck') {
  const lines: string[] = [];
  const print = vi.spyOn(console, 'error').mockImplementation((line) => void lines.push(line));
  const usual = process.env.BENCHSMITH_SHELLCHECK;
  vi.stubEnv('BENCHSMITH_SHELLCHECK', shellcheck);
  const folders = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  const ok = await generate({ ...folders, ...options }).catch((error) => !lines.push(describeFailure(error)));
  print.mockRestore();
  vi.stubEnv('BENCHSMITH_SHELLCHECK', usual);
  return { ok, said: lines.join('\n').replaceAll(`${folder}/`, '') };
}

/** The text of every file under a folder, hidden ones too, by path. */
export function contentsOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}
