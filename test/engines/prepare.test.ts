import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { nameOf } from '../../dsl/preparation/commands.js';
import { preparationOf } from '../../dsl/preparation/preparation.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { askParser } from '../templates/prepare/ask.js';
import { enginePython, hasEngines } from './support/site.js';

const allocations = parsePlan(readFileSync(join(repository, 'generated', planFile), 'utf8'), planFile);

test.skipIf(!hasEngines()).each([
  ['sglang', ['sglang.launch_server', 'dynamo.sglang']],
  ['vllm', ['vllm', 'dynamo.vllm']],
])(
  "prepare hears %s's own verdict without a GPU, alone and under Dynamo",
  async (engine, programs) => {
    const commands = allocations
      .filter(({ deployment }) => deployment.engine === engine)
      .flatMap((each) => preparationOf([each]).tasks)
      .flatMap((task) => (task.kind === 'parser' ? task.command : []));
    const asked = programs.flatMap((name) => {
      // Its variables name the folders of its own site.
      const sound = { ...commands.find(({ program }) => nameOf(program) === name)!, env: {} };
      const spoilt = [[['--no-such-flag']], [['--tensor-parallel-size'], ['many']]];
      return [sound, ...spoilt.map((words) => ({ ...sound, words: [...sound.words, ...words] }))];
    });
    // Without the plugin that lets it serve on a CPU, vLLM finds no device, as in a stock image.
    const env = { PATH: `${dirname(enginePython)}:/usr/bin:/bin`, VLLM_PLUGINS: '', DO_NOT_TRACK: '1' };
    const three = [
      { verdict: 'accepted', why: '' },
      { verdict: 'refused', why: expect.stringContaining('--no-such-flag') },
      { verdict: 'refused', why: expect.stringContaining('many') },
    ];
    expect((await askParser(enginePython, asked, env)).verdicts).toEqual([...three, ...three]);
  },
  600_000,
);

test.skipIf(!hasEngines())("a program built on click is stopped once its subcommand's words are parsed", async () => {
  const folder = sandbox({
    'clicked.py': `import click, os
@click.command()
@click.option("--port", type=int)
def serve(port): os.abort()
click.Group(commands=[serve])()`,
  });
  const program = { module: 'clicked', lastCall: 'click' } as const;
  const asked = ['1', 'many'].map((port) => ({ program, words: [['serve'], ['--port'], [port]], env: {} }));
  expect((await askParser(enginePython, asked, { PYTHONPATH: folder })).verdicts).toEqual([
    { verdict: 'accepted', why: '' },
    { verdict: 'refused', why: expect.stringContaining("'many' is not a valid integer") },
  ]);
});
