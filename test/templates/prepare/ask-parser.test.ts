import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { hasPython } from '../job/python.js';
import { askParser } from './ask.js';

const programs = {
  'server.py': `import argparse, os
argparse.ArgumentParser().parse_args([])
parser = argparse.ArgumentParser()
parser.add_argument("--size", type=int, required="SIZED" in os.environ)
parser.add_argument("--peer", choices=["127.0.0.1:9"])
try:
    parser.parse_args()
except Exception:
    pass
os.abort()`,
  'lenient.py': 'import argparse, os\nargparse.ArgumentParser().parse_known_args()\nos.abort()',
  'needs_gpu.py': 'raise ImportError("libcuda.so.1: cannot open shared object file")',
  'silent.py': '',
  'crashes.py': 'import os\nos._exit(134)',
};
const command = (module: string, words: string[] = [], env = {}) => ({
  program: { module },
  words: words.map((word) => [word]),
  env,
});

const lenient = (...words: string[]) => ({
  ...command('lenient', words),
  program: { module: 'lenient', lastCall: 'parse_known_args', ownFlags: '--own.' } as const,
});

test.runIf(hasPython)('refuses a flag that neither the parser nor the program itself reads', async () => {
  const env = { PATH: process.env.PATH!, PYTHONPATH: sandbox(programs) };
  const { verdicts } = await askParser('python3', [lenient('--own.size', '1', '--typo')], env);
  expect(verdicts).toEqual([{ verdict: 'refused', why: 'unrecognized arguments: --typo' }]);
});

test.runIf(hasPython)('stops each program at its parser, and never takes silence for a pass', async () => {
  const { verdicts, said } = await askParser(
    'python3',
    [
      command('server', [], { SIZED: ['1'] }),
      { ...command('server'), words: [['--peer'], [{ ref: 'address' }, ':9']] },
      command('server', ['--size', '$(many)']),
      lenient('--own.size', '-1'),
      command('needs_gpu'),
      command('silent'),
      command('crashes'),
      command('server'),
    ],
    { PATH: process.env.PATH!, PYTHONPATH: sandbox(programs), SIZED: '1' },
  );
  expect(verdicts).toHaveLength(6);
  expect(said.exitCode).toBe(1);
  expect(said.stdout.split('\n')).toEqual([
    'The parser accepts 2 of 8 worker commands.',
    expect.stringMatching(/^Not checked: job4 \(agg\), since needs_gpu .*ImportError: libcuda.so.1/),
    expect.stringMatching(/^Not checked: job5 .*it ended without parsing/),
    expect.stringMatching(/^Not checked: job6 .*Aborted/),
    expect.stringMatching(/^Not checked: job7 .*Aborted/),
    'server refuses the agg command of job0: the following arguments are required: --size',
    "server refuses the agg command of job2: argument --size: invalid int value: '$(many)'",
  ]);
});
