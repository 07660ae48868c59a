import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { hasPython, python } from './python.js';

const folder = mkdtempSync(join(tmpdir(), 'benchsmith-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

const program = `import json, pathlib, sys
from job.first_error import first_error
found = first_error(pathlib.Path(sys.argv[1]), 60, has_ended=True)
print(json.dumps(found and {**found._asdict(), "weight": found.weight.name}))`;

async function firstError(lines: readonly string[], secret = '') {
  const log = join(folder, `${count++}.out`);
  writeFileSync(log, lines.join('\n'));
  const { stdout, stderr } = await python(['-c', program, log], { env: { BENCHSMITH_SECRETS: 'KEY', KEY: secret } });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const prefixed = (prefix: string, lines: string[]) => lines.map((line) => `${prefix} ${line}`);
const logged = (level: string, lines: string[], who = 'Worker') =>
  prefixed(`\x1b[0;36m(${who} pid=71)\x1b[0m ${level} 03-04 10:20:30 [executor.py:89]`, lines);
const traceback = (exception: string, opening = '') => [
  `${opening}Traceback (most recent call last):`,
  '  File "/lib/load.py", line 3, in load',
  '    raise RuntimeError("uncorrectable ECC error")',
  exception,
];
const wrapper = prefixed(
  '(APIServer pid=70)',
  traceback('RuntimeError: Engine core initialization failed. See root cause above. Failed core proc(s): {}'),
);
const harmless = [
  ...logged('INFO', ["non-default args: {'on_error': 'raise', 'note': 'ValueError: out of memory'}"]),
  "[2026-03-04 10:20:30] server_args=ServerArgs(crash_on_error=False, log_level='error')",
  ...logged('WARNING', ['A low limit can cause errors like `OSError: [Errno 24] Too many open files`.']),
  ...logged('WARNING', traceback('OSError: libfast.so: cannot open shared object file')),
  ...logged('ERROR', ["Failed to import fast kernels. Error: No module named 'fast'"]),
  ...logged('ERROR', ['Failed to load plugin extra', ...traceback("ModuleNotFoundError: No module named 'extra'")]),
  "[2026-03-04 10:20:31] Ignore import error when loading models.audio: No module named 'audio'",
  'Exception ignored in: <function Pool.__del__ at 0x7f00>',
  ...traceback("AttributeError: 'Pool' object has no attribute 'size'"),
  'WARNING:root:The fast path is unavailable.',
  ...traceback('OSError: no fast path'),
  ...traceback('ImportError: cannot import name quick'),
  '/lib/ops.py:5: UserWarning: CUDA error: no driver, so using the CPU.',
  ...logged('INFO', ['Using the slow kernels.']),
];
const real = 'ValueError: The head size 7 is not supported.';
const peer = 'RuntimeError: [pair.cc:534] Connection closed by peer [10.0.0.2]:4711';

describe.skipIf(!hasPython)('the first error in a log', () => {
  test.for<[string, string[], string?]>([
    ['above its wrappers', [...logged('ERROR', ['Worker failed to start.', ...traceback(real)]), ...wrapper]],
    ['before a process kills itself', traceback(real, '[2026-03-04 10:20:32 TP1] Scheduler hit an exception: ')],
    ['of a rank, after its peer complained', prefixed('[rank0]:', traceback(peer)).concat(traceback(real))],
    ['and not the next', [...traceback(real), ...traceback('KeyError: 3')]],
    [
      'right after a line that excuses another',
      ['Ignore import error in x', ...traceback(real, 'Scheduler hit an exception: '), 'INFO Another rank goes on.'],
    ],
    ['that is uncaught, after a warning', [...logged('ERROR', ['A stray line']), 'WARNING Slow.', ...traceback(real)]],
    ['with no level', ['[2026-03-04 10:20:32] Failed to reach the store'], 'Failed to reach the store'],
    [
      'with its next line, where that says what is wrong',
      traceback('ValidationError: 1 validation error for Config').concat('  Value error, too long'),
      'ValidationError: 1 validation error for Config Value error, too long',
    ],
    ['with no traceback', [real, 'x', 'x']],
    ['amid NULs and bars', [`\0\0 10%|#  | 1/10\r 20%|## | 2/10\r\0\x1b[31m${real}\x1b[0m\r`]],
    [
      'after one that the process outlived',
      [...traceback('OSError: no cache'), 'Loading shards: 100%|###|', ...traceback(real)],
    ],
    [
      'after one that failed only a request',
      [...traceback('KeyError: 3'), 'INFO: 10.0.0.1:5 - "POST /v1/completions HTTP/1.1" 200 OK', ...traceback(real)],
    ],
    [
      'of a GPU that read a wrong address',
      ['Memory access fault by GPU node-2 on address 0x7f'],
      'Memory access fault by GPU node-2 on address 0x7f',
    ],
    [
      'after one that a worker logged on its way to registering',
      [
        'E0304 10:20:30.478718  42 metadata.cpp:10] No descriptor',
        "INFO Registered endpoint 'a.generate'",
        ...logged('ERROR', ['A late line']),
      ],
      'A late line',
    ],
    ['of any name', traceback('subprocess.TimeoutExpired: nvcc'), 'subprocess.TimeoutExpired: nvcc'],
    [
      'that is a missing library',
      [
        ...logged('ERROR', ['Worker failed to start.', ...traceback('ImportError: libverbs.so.1 is missing')]),
        ...logged('ERROR', ['', 'The above exception was the direct cause of the following exception:', '']),
        ...logged('ERROR', traceback('ImportError: Please install the connector.')),
        ...logged('INFO', ['Shutting down.']),
        ...wrapper,
      ],
      'ImportError: libverbs.so.1 is missing',
    ],
    ['that is an uncaught import', traceback('ImportError: no engine'), 'ImportError: no engine'],
    ['that is only logged', logged('ERROR', ['Failed to connect to bootstrap']), 'Failed to connect to bootstrap'],
    ['from a parser', ['usage: serve [-h]', 'serve: error: unknown --x'], 'serve: error: unknown --x'],
    ['from C++', ['E0304 10:20:30.123456 71 rdma.cpp:9] No device found'], 'No device found'],
    ['from Rust', ['2026-03-04T10:20:30.1Z ERROR router: no tokenizer'], 'router: no tokenizer'],
    ['from nginx', ['2026/03/04 10:20:30 [emerg] unknown directive'], 'unknown directive'],
    ['from env', ["env: 'serve': No such file or directory"], "env: 'serve': No such file or directory"],
    [
      'from Slurm',
      [
        'KeyError: one request',
        'slurmstepd: error: Detected 1 oom-kill event(s)',
        'srun: error: node1: task 0: Killed',
      ],
      'slurmstepd: error: Detected 1 oom-kill event(s)',
    ],
  ])('is found %s', async ([, lines, message = real]) => {
    expect((await firstError([...harmless, ...lines])).message).toBe(message);
  });

  test('is absent from a harmless start, and from an empty log', async () => {
    expect(await firstError([...harmless, 'srun: error: node1: task 0: Exited with exit code 1'])).toBeNull();
    expect(await firstError([])).toBeNull();
  });

  test('is a symptom when a peer went away, whatever is logged around it', async () => {
    const lines = logged('ERROR', ['Error in the model', ...traceback(peer), 'This is typically a crash elsewhere.']);
    expect(await firstError([...lines, ...wrapper])).toMatchObject({ weight: 'SYMPTOM', message: peer });
  });

  test('is found in the middle of a large log that is full of the word', async () => {
    const filler = Array.from({ length: 60_000 }, (_, step) => `INFO 03-04 10:20:30 step ${step} had 0 errors`);
    const found = await firstError([...filler, '\0'.repeat(3e6), ...traceback(real), ...filler, ...wrapper]);
    expect(found.message).toBe(real);
    expect(found.context).toContain('  File "/lib/load.py", line 3, in load');
  });

  test('holds no part of a secret, even where the line is cut', async () => {
    const found = await firstError(
      [`ValueError: ${'x'.repeat(478)} hf_abcdefghijklmnop and more`],
      'hf_abcdefghijklmnop',
    );
    expect(found.message).toContain('x ***');
    expect(JSON.stringify(found)).not.toContain('hf_');
  });

  test.for([
    'uncorrectable ECC error',
    ...logged('ERROR', ['RuntimeError: CUDA error: uncorrectable ECC error encountered']),
    "node1:71:71 [0] init.cc:9 NCCL WARN Cuda failure 'uncorrectable ECC error encountered'",
    'GPU 0 uncorrectable ECC errors: 2',
    'NVRM: Xid 79, GPU has fallen off the bus.',
    "OSError: [Errno 28] No space left on device: '/tmp/x'",
  ])("is the node's in %j", async (line) => {
    expect((await firstError([real, 'GPU 1 uncorrectable ECC errors: 0', line, ...wrapper])).weight).toBe('NODE');
  });

  test.for([
    ...logged('INFO', ["Received request 1: prompt: 'What is an uncorrectable ECC error?'"]),
    '[2026-03-04 10:20:30] Receive: obj=Request(text="My GPU has fallen off the bus")',
    'ValueError: too long: {"content": "error: uncorrectable ECC error"}',
    'uncorrectable ECC errors: 0',
    'uncorrectable ECC count = 0, temperature = 41',
    'Found 0 uncorrectable ECC errors',
    'Health check: no uncorrectable ECC errors',
    ...logged('WARNING', ['Could not save the cache: No space left on device']),
  ])("is not the node's in %j", async (line) => {
    expect((await firstError([line, real])).weight).toBe('RAISED');
  });
});
