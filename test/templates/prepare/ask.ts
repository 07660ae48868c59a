import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { WorkerCommand } from '../../../dsl/preparation/commands.js';
import { sandbox } from '../../support/sandbox.js';
import { runtime } from '../job/python.js';

/** What ask_parser.py finds, and what the job then says of it. Each command's allocation is named for its index. */
export async function askParser(python: string, commands: readonly WorkerCommand[], env: Record<string, string>) {
  const listed = commands.map((command, index) => ({ ...command, users: [[`job${index}`, 'agg']] }));
  const cwd = sandbox({ 'logs/commands.json': JSON.stringify(listed), 'logs/unready/.keep': '', 'logs/verdicts': '' });
  const options = { cwd, extendEnv: false, reject: false, env: { HOME: cwd, ...env } };
  const files = ['logs/commands.json', 'logs/verdicts'];
  await execa(python, ['-B', join(runtime, 'prepare/ask_parser.py'), ...files, runtime, cwd], options);
  const said = await execa(python, ['-Bm', 'prepare.verdicts', ...files, 'parser', 'Aborted'], {
    ...options,
    env: { ...options.env, PYTHONPATH: runtime, BENCHSMITH_SECRETS: '' },
  });
  const lines = readFileSync(join(cwd, 'logs/verdicts'), 'utf8').split('\n').filter(Boolean);
  return { said, verdicts: lines.map((line) => JSON.parse(line) as { verdict: string; why: string }) };
}
