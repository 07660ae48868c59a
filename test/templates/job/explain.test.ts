import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../../support/sandbox.js';
import { hasPython, python } from './python.js';

const servers = ['decode_w0_n0', 'decode_w0_n1', 'frontend', 'prefill_w0'];

/** Each server runs on a node of its own name. */
async function explain(logs: Record<string, string>, options: string[], outcomes = '') {
  const cwd = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const files = [...servers, 'stage'].map((name) => [`logs/${name}.out`, `${logs[name] ?? 'Loading.'}\n`]);
  writeFiles(cwd, { ...Object.fromEntries(files), 'logs/outcomes.jsonl': outcomes });
  const table = servers.flatMap((name) => ['--server', name, name.split('_')[0], name]);
  const result = await python(['-m', 'job.explain', ...options, ...table], { cwd, env: { BENCHSMITH_SECRETS: '' } });
  expect(result.stderr).toBe('');
  const fields = result.stdout.split('\0').slice(1, -1);
  return Object.fromEntries(fields.map((field) => /^--(.*?)=(.*)/s.exec(field)!.slice(1)));
}

const exit = (name: string, code: number, role = name.split('_')[0]) => [
  `--cause=${name} exited with code ${code}`,
  ...[`--process=${name}`, `--role=${role}`, `--node=${name}`, `--log=logs/${name}.out`, `--exit-code=${code}`],
];
const waitFor = (...names: string[]) => ['--cause=Timed out', `--suspects=${names.join(',')}`];
const lostPeer = 'RuntimeError: Connection reset by peer';

describe.skipIf(!hasPython)('the blame', () => {
  test.for<[string, Record<string, string>, string[], string]>([
    [
      'another role, for a lost peer',
      { decode_w0_n0: lostPeer, prefill_w0: 'KeyError: 1' },
      exit('decode_w0_n0', 1),
      'prefill_w0',
    ],
    [
      'the first node, when the second exits quietly',
      { decode_w0_n0: 'AssertionError' },
      exit('decode_w0_n1', 0),
      'decode_w0_n0',
    ],
    [
      'a rank that was killed, not one that lost it',
      { decode_w0_n0: lostPeer },
      exit('decode_w0_n1', 137),
      'decode_w0_n1',
    ],
    ['what exited, whatever others logged', { prefill_w0: 'KeyError: 1' }, exit('frontend', 1), 'frontend'],
    ['an awaited worker, not a ready one', { prefill_w0: 'KeyError: 1' }, waitFor('decode_w0_n0'), 'decode_w0_n0'],
    [
      'a worker before its frontend',
      { frontend: 'ERROR slow', prefill_w0: 'Failed to send' },
      waitFor(...servers),
      'prefill_w0',
    ],
    ['no worker for an optional import', { prefill_w0: 'ImportError: extra' }, waitFor(...servers), 'decode_w0_n0'],
    [
      'the server whose node trouble a client repeats',
      { stage: 'ERROR 500: uncorrectable ECC', prefill_w0: 'uncorrectable ECC' },
      exit('stage', 1, 'client'),
      'prefill_w0',
    ],
  ])('falls on %s', async ([, logs, options, name]) => {
    expect(await explain(logs, options)).toMatchObject({ process: name, node: name, log: `logs/${name}.out` });
  });

  test('keeps the code of a process that was killed with no exception', async () => {
    const { cause } = await explain({ prefill_w0: 'ERROR A request was too long' }, exit('prefill_w0', 137));
    expect(cause).toContain('exited with code 137');
  });
});
