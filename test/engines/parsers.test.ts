/** Gives the worker commands of every committed SGLang and vLLM script to the engine's own argument parser. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { callsOf, generated, stepOf } from '../generators/recipe/recorded-calls.js';
import { sandbox } from '../support/sandbox.js';
import { enginePython as python, hasEngines } from './support/site.js';

/** The command of each worker step in the engine's committed scripts. */
function workerCommands(engine: string) {
  return parsePlan(readFileSync(join(generated, planFile), 'utf8'), planFile)
    .filter(({ deployment }) => deployment.engine === engine)
    .map(({ cluster, name }) => `${cluster.name}/${name}.sbatch`)
    .flatMap((script) =>
      callsOf(script)('start')
        .map(stepOf)
        .filter(({ group }) => ['agg', 'prefill', 'decode'].includes(group))
        .map(({ name, argv }) => ({ name: `${script} ${name}`, argv })),
    );
}

/** What the engine's parser says against each command, or null. */
async function complaintsAbout(engine: string, commands: string[][]): Promise<(string | null)[]> {
  const folder = sandbox({ 'commands.json': JSON.stringify(commands) });
  const env = {
    PATH: `${join(python, '..')}:/usr/bin:/bin`,
    HOME: folder,
    HF_HUB_OFFLINE: '1',
    DO_NOT_TRACK: '1',
  };
  const args = [join(import.meta.dirname, 'support/parse_commands.py'), engine, 'commands.json', 'verdicts.json'];
  await promisify(execFile)(python, args, { cwd: folder, env });
  return JSON.parse(readFileSync(join(folder, 'verdicts.json'), 'utf8'));
}

test.skipIf(!hasEngines()).each(['sglang', 'vllm'])(
  "%s's parser accepts every committed worker command, alone and under Dynamo, and refuses a spoilt one",
  async (engine) => {
    const workers = workerCommands(engine);
    const samples = [false, true].map(
      (isDynamo) => workers.find(({ argv }) => argv.includes(`dynamo.${engine}`) === isDynamo)!.argv,
    );
    const spoilt = samples.flatMap((argv) => [
      [...argv, '--no-such-flag'],
      [...argv, '--tensor-parallel-size', 'many'],
    ]);
    const complaints = await complaintsAbout(engine, [...workers.map(({ argv }) => argv), ...spoilt]);

    expect(workers.flatMap(({ name }, index) => (complaints[index] === null ? [] : [name, complaints[index]]))).toEqual(
      [],
    );
    const refusals = [expect.stringContaining('--no-such-flag'), expect.stringContaining('many')];
    expect(complaints.slice(workers.length)).toEqual([...refusals, ...refusals]);
  },
  600_000,
);
