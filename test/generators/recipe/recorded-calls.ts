import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../support/requirements.js';
import { sandbox } from '../../support/sandbox.js';

export const generated = join(repository, 'generated');

/** Runs a script in real Bash against a library that only records, and returns its calls by function. */
export function callsOf(script: string) {
  const library = readFileSync(new URL('recording-library.sh', import.meta.url));
  const repeat = readFileSync(join(generated, 'runtime/job/repeat.sh'));
  const folder = sandbox({ 'runtime/job/job.sh': library, 'runtime/job/repeat.sh': repeat });
  const prelude = `scontrol() { echo "Command=${folder}/cluster/job.sbatch"; }; SLURM_JOB_ID=1; source "$0"`;
  const output = execFileSync('bash', ['-c', prelude, join(generated, script)], { encoding: 'utf8', stdio: 'pipe' });
  const calls = output.split('\0\x01').map((call) => call.split('\0'));
  return (name: string) => calls.filter(([called]) => called === name).map((call) => call.slice(1));
}

/** Splits `NAME --option... VARIABLE=VALUE... COMMAND...`. */
export function stepOf([name, ...words]: string[]) {
  const option = (flag: string) => words[words.indexOf(flag) + 1]!;
  const firstVariable = words.findIndex((word) => /^[A-Za-z_]\w*=/.test(word));
  const rest = words.slice(firstVariable < 0 ? words.indexOf('--node') + 2 : firstVariable);
  const length = rest.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  const env = Object.fromEntries(rest.slice(0, length).map((word) => word.split(/=(.*)/s)));
  return { name: name!, group: option('--group'), nodes: option('--node').split(','), env, argv: rest.slice(length) };
}
