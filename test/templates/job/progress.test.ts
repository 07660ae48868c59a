import { describe, expect, test } from 'vitest';
import { hasPython, python } from './python.js';

const program = `import json, sys
from job.progress import gist
first, second = map(gist, sys.argv[1:])
print(json.dumps(second not in (None, first)))`;

const advances = async (lines: string[]) => JSON.parse((await python(['-c', program, ...lines])).stdout);

describe.skipIf(!hasPython)('after one line of a log, the next', () => {
  test.for([
    [
      'Loading shards:  1% Completed | 1/163 [00:10<27:00, 10.0s/it]',
      'Loading shards:  1% Completed | 2/163 [00:20<26:50, 10.0s/it]',
    ],
    ['Capturing batches (bs=8):  10%|#  |', 'Capturing batches (bs=8):  20%|## |'],
    ['INFO 03-04 10:20:30 [load.py:1] Loaded layer 1', 'INFO 03-04 10:20:31 [load.py:1] Loaded layer 2'],
    ['[1/9] Building the kernels', '[2/9] Building the kernels'],
    ['model.bin: 1.20G/9.00G [00:10<01:00, 120MB/s]', 'model.bin: 1.31G/9.00G [00:11<01:00, 110MB/s]'],
    ['Waiting for ranks: 2/8', 'Waiting for ranks: 3/8'],
    ['(Worker_TP0 pid=7) Compiled.', '(Worker_TP1 pid=8) Compiled.'],
  ])('is progress: %s', async (lines) => {
    expect(await advances(lines)).toBe(true);
  });

  test.for([
    ['Loading.', 'INFO:     10.0.0.1:40312 - "GET /health HTTP/1.1" 503 Service Unavailable'],
    ['Loading.', '[2026-03-04 10:20:30] Health check failed. The last answer was at 10:20:10.'],
    [
      '[2026-03-04 10:20:30 TP0] No block found in 60 seconds.',
      '[2026-03-04 10:21:30 TP0] No block found in 120 seconds.',
    ],
    [
      '2026-03-04T10:20:30.1Z  WARN peer is down (attempt 3/100)',
      '2026-03-04T10:20:31.4Z  WARN peer is down (attempt 4/100)',
    ],
    ['Still waiting for the store, 7', 'Still waiting for the store, 8'],
    ['Loading:  10%|#  | 1/10 [00:10<01:30, 10.0s/it]', 'Loading:  10%|#  | 1/10 [00:50<07:30, 50.0s/it]'],
    [
      'Prefill batch, #new-token: 1, throughput (token/s): 0.21',
      'Prefill batch, #new-token: 1, throughput (token/s): 0.19',
    ],
    ['Dropped 0b1f6c1e-7c3a-4e0f-9a55-0123456789ab', 'Dropped 9c2e7d2f-1d4b-4f1a-8b66-ba9876543210'],
    ['{"level":"warn","ts":1772619630.1,"msg":"slow"}', '{"level":"warn","ts":1772619631.7,"msg":"slow"}'],
  ])('is not progress: %s', async (lines) => {
    expect(await advances(lines)).toBe(false);
  });
});
