import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runtimeFiles } from '../../../generators/runtime.js';
import { writeFiles } from '../../support/sandbox.js';
import { hasPython, python } from './python.js';

/** Runs a module of the generated library in a run folder that holds these logs. */
async function inRun(engine: string, logs: Record<string, string[]>, args: string[]) {
  const cwd = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const deployment = { engine, roles: [{ name: 'prefill' }, { name: 'decode' }] };
  writeFiles(cwd, {
    ...Object.fromEntries(runtimeFiles().map(({ path, text }) => [path, text])),
    ...Object.fromEntries(Object.entries(logs).map(([name, lines]) => [`logs/${name}.out`, `${lines.join('\n')}\n`])),
    'logs/outcomes.jsonl': '',
    'plan.json': JSON.stringify({ allocations: [{ deployment, stages: [] }] }),
    'status.json': JSON.stringify({ phases: [{ name: 'teardown', startedAt: 0 }] }),
  });
  const result = await python(['-m', ...args], { cwd, env: { PYTHONPATH: 'runtime', BENCHSMITH_SECRETS: '' } });
  expect(result.stderr).toBe('');
  return { stdout: result.stdout, status: JSON.parse(readFileSync(join(cwd, 'status.json'), 'utf8')) };
}

const recorded = async (engine: string, logs: Record<string, string[]>) =>
  (await inRun(engine, logs, ['job.record', 'end', 'failed'])).status.memory;

async function causeOf(engine: string, lines: string[]) {
  const step = ['--process=decode_w0', '--role=decode', '--node=n1', '--log=logs/decode_w0.out', '--exit-code=1'];
  const args = ['job.explain', '--cause=decode_w0 exited', ...step, '--server', 'decode_w0', 'decode', 'n1'];
  const { stdout } = await inRun(engine, { decode_w0: lines }, args);
  return stdout.split('\0').find((field) => field.startsWith('--cause='))!;
}

const loaded = (gib: number) =>
  `[TP0] Load weight end. elapsed=9.00 s, type=M, avail mem=50.00 GB, mem usage=${gib} GB.`;
const oom = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const traceback = (error: string) => ['Traceback (most recent call last):', '  File "model.py", line 1, in run', error];
const took = ['INFO Starting to load model m...', 'INFO Model loading took 79.74 GiB memory and 9.1 seconds'];
const budget = 'Memory budget: total_gpu=287.98GB, budget=259.18GB, available_for_kv=120.50GB, block_bytes=1';

describe.skipIf(!hasPython)('the record of memory', () => {
  test("takes SGLang's main model and not its draft, over a worker's nodes", async () => {
    const memory = await recorded('sglang', {
      prefill_w0: [
        loaded(56.12),
        loaded(4.05),
        'KV Cache is allocated. dtype: x, #tokens: 9, K size: 4.15 GB, V size: 4.15 GB',
      ],
      decode_w0_n0: [
        loaded(80),
        'KV Cache is allocated. #tokens: 9, KV size: 41.60 GB',
        'max_total_num_tokens=900, chunked_',
      ],
      decode_w0_n1: [loaded(81.5), 'max_total_num_tokens=800, chunked_prefill_size=1'],
    });
    expect(memory).toEqual({
      prefill: { weightsGib: 56.12, poolGib: 8.3 },
      decode: { weightsGib: 81.5, poolGib: 41.6, poolTokens: 800 },
    });
  });

  test.for<[string, string[], object]>([
    [
      'vllm',
      [...took, 'Available KV cache memory: 41.6 GiB', 'GPU KV cache size: 635,648 tokens'],
      { weightsGib: 79.74, poolGib: 41.6, poolTokens: 635_648 },
    ],
    ['vllm', ['Available KV cache memory: -15.99 GiB'], { poolGib: -15.99 }],
    [
      'trtllm',
      [
        'Allocated 0.56 GiB for max tokens in paged KV cache (16384).',
        'Memory used after loading model weights (inside torch) in memory usage profiling: 63.52 GiB',
        'Allocated 5.95 GiB for max tokens in paged KV cache (174080).',
      ],
      { weightsGib: 63.52, poolGib: 5.95, poolTokens: 174_080 },
    ],
    ['atom', [budget], { poolGib: 120.5 }],
  ])('reads the lines of %s', async ([engine, lines, decode]) => {
    expect(await recorded(engine, { decode_w0: lines })).toEqual({ decode });
  });

  test.for(['vllm', 'llamacpp'])('is left out where %s logged none', async (engine) => {
    expect(await recorded(engine, { decode_w0: ['Model loading took 1.2.3 GiB'] })).toBeUndefined();
  });
});

describe.skipIf(!hasPython)('a failure for lack of memory', () => {
  const serving = ['Load weight begin.', loaded(80), 'Prefill batch, #new-seq: 1'];
  test.for<[string, string, string[]]>([
    [
      'sglang',
      'Raise mem-fraction-static',
      traceback('RuntimeError: Not enough memory. Please try to increase --mem-fraction-static.'),
    ],
    ['sglang', 'Lower mem-fraction-static, or chunked-prefill-size', [...serving, ...traceback(oom)]],
    [
      'sglang',
      'Lower mem-fraction-static, or cuda-graph-max-bs',
      ['Capture target decode CUDA graph begin.', ...traceback(oom)],
    ],
    ['sglang', 'Raise its tp or pp', ['Load weight begin.', ...traceback(oom)]],
    ['sglang', 'Lower hicache-size', traceback('ValueError: Not enough host memory available. Requesting 400.00 GB')],
    ['vllm', 'Raise gpu-memory-utilization', traceback('ValueError: No available memory for the cache blocks.')],
    [
      'vllm',
      'Lower max-model-len',
      traceback("ValueError: To serve at least one request with the model's max seq len (9)"),
    ],
    ['vllm', 'Lower max-num-batched-tokens, or', [...took, ...traceback(oom)]],
    [
      'vllm',
      'Lower gpu-memory-utilization',
      [...took, 'INFO Available KV cache memory: 9 GiB', ...traceback(oom.replace('CUDA', 'HIP'))],
    ],
    [
      'vllm',
      'Lower max-num-seqs',
      [
        ...traceback(oom),
        'The above exception was the direct cause of the following exception:',
        ...traceback('RuntimeError: CUDA out of memory occurred when warming up sampler with 1024 dummy requests.'),
      ],
    ],
    ['trtllm', 'Lower free_gpu_memory_fraction', traceback(oom)],
    [
      'trtllm',
      'Raise its tp or pp',
      [
        ...traceback('RuntimeError: Executor creation failed due to insufficient GPU memory.'),
        '',
        'The following component could not be created: Model',
      ],
    ],
    [
      'atom',
      'Raise gpu-memory-utilization',
      traceback('AssertionError: Not enough memory for KV cache with block size(16).'),
    ],
    ['atom', 'Lower gpu-memory-utilization', [budget, ...traceback(oom)]],
    ['llamacpp', 'Raise the mem directive', ['slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.']],
  ])('under %s says: %s', async ([engine, advice, lines]) => {
    expect(await causeOf(engine, lines)).toContain(advice);
  });

  test('is not named for a shortage that the worker survived', async () => {
    const cause = await causeOf('sglang', [...traceback(oom), ...serving, ...traceback('KeyError: 1')]);
    expect(cause).toMatch(/KeyError: 1$/);
  });
});
