import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { generateIn, recipe } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

const finding = { file: 'h200/b0.sbatch', line: 1, code: 2086, message: 'Quote it.' };

/** Twenty benchmarks, and a stand-in for ShellCheck that notes what it reads and does `onFirst` for the first script. */
async function generateWith(onFirst: string) {
  const folder = sandbox({
    'recipes/r.ts': recipe('export default [...Array(20).keys()].map((at) => base.name(`b${at}`).conc(1));'),
    shellcheck: `#!/bin/sh
printf '%s\\n' "$@" >>"$0.read"
case "$*" in *${finding.file}*) ${onFirst} ;; esac
echo '{"comments":[]}'
`,
  });
  const tool = join(folder, 'shellcheck');
  chmodSync(tool, 0o755);
  const result = await generateIn(folder, { cache: false }, tool);
  const read = readFileSync(`${tool}.read`, 'utf8').split('\n');
  return {
    ...result,
    read: read.filter((word) => /\.(sh|sbatch)$/.test(word)),
    wrote: existsSync(join(folder, 'generated')),
  };
}

it('ShellChecks each script once, and begins before the rest is rendered', async () => {
  const { ok, read } = await generateWith(':');
  expect(ok).toBe(true);
  expect(read[0]).toMatch(/\.sbatch$/);
  const scripts = Array.from({ length: 20 }, (_, at) => `h200/b${at}.sbatch`);
  expect(read.filter((path) => path.endsWith('.sbatch')).sort()).toEqual(scripts.sort());
});

it.each([
  ['a finding', `echo '${JSON.stringify({ comments: [finding] })}'; exit 1`, 'SC2086'],
  ['a crash', 'echo out of memory >&2; exit 2', 'did not finish'],
])('reports %s in an early script once, and writes nothing', async (_, onFirst, words) => {
  const { ok, said, wrote } = await generateWith(onFirst);
  expect({ ok, wrote, times: said.split(words).length - 1 }).toEqual({ ok: false, wrote: false, times: 1 });
});
