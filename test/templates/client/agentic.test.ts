import { describe, expect, test } from 'vitest';
import { hasPython } from '../job/python.js';
import { runSteps, served, sha256, unproven } from './site.js';

const replay = served().offload({ backend: 'hicache', utilization: 0.5 }).agentic({ fast: true }).conc(8);
const record = (second: number, phase = 'profiling', error?: object) =>
  JSON.stringify({
    metadata: { benchmark_phase: phase, request_start_ns: second * 1e9, request_end_ns: (second + 1) * 1e9 },
    metrics: { output_sequence_length: { value: 12 } },
    error,
  });
const records = (good: number, bad: number) => [
  record(1, 'warmup'),
  ...Array.from({ length: good }, (_, index) => record(100 + index)),
  ...Array.from({ length: bad }, () => record(500, 'profiling', { message: 'KV transfer timed out' })),
];

/** Stands in for the checkout's AgentX client. */
const checkout = (lines: string[], root = 'ix/inferencex-e2e', entry = 'srt_agentic.sh', exitCode = 0) => ({
  'export.jsonl': lines.join('\n'),
  [`${root}/utils/aiperf/pyproject.toml`]: '',
  [`${root}/benchmarks/${entry}`]: `env; out="$RESULT_DIR/conc_$CONC/aiperf_artifacts"; mkdir -p "$out"
cp "$LOG_DIR/../export.jsonl" "$out/profile_export.jsonl"; exit ${exitCode}`,
});

describe.runIf(hasPython)('srt_agentic.sh', () => {
  test("gives the checkout's client its settings, passes 10% errors, and windows the measured requests", async () => {
    const env = { SRT_MEASUREMENT_WINDOW_DIR: '$ROOT/logs/power/windows' };
    const run = await runSteps(replay, { files: checkout(records(9, 1)), env });
    expect(run.exitCode, run.output).toBe(0);
    expect(run.output.split('\n')).toEqual(
      expect.arrayContaining([
        ...['CONC=8', 'CONC_LIST=8', 'DURATION=1200', 'AIPERF_EXPERIMENTAL_FAST=0', 'SERVED_MODEL_NAME=served name'],
        ...['KV_OFFLOADING=dram', 'KV_OFFLOAD_BACKEND=hicache', 'TOTAL_CPU_DRAM_GB=771'],
        'WEKA_LOADER_OVERRIDE=semianalysis_cc_traces_weka_062126_256k',
      ]),
    );
    const file = 'agentic/conc_8/agentic_concurrency_8.json';
    const timing = { benchmark_start_time_unix: 100, benchmark_end_time_unix: 109, duration: 9 };
    const hashed = 'agentic/conc_8/aiperf_artifacts/profile_export.jsonl';
    expect(run.outcomes).toEqual([
      {
        stage: 'agentic',
        conc: 8,
        status: 'passed',
        proof: unproven,
        file,
        sha256,
        hashed,
        seconds: expect.any(Number),
      },
    ]);
    expect(run.json(file)).toMatchObject({ num_requests_total: 10, num_requests_successful: 9, ...timing });
    expect(run.json('power/windows/agentic_concurrency_8.json')).toMatchObject({ result_path: file, ...timing });
  });

  // The replay's window is from 100 to 109 by the client's clock, and the keeper's is a day ahead.
  const compiledAt = (...seconds: number[]) => ({
    files: checkout(records(9, 0)),
    answers: {
      '/': () => {
        const now = Date.now() / 1000 + 86_400;
        return { written: { 'k.so': (seconds.shift() ?? 0) + 86_400 }, asked: now, now };
      },
    },
  });
  const keeper = { COMPILE_KEEPERS: 'agg/node1/127.0.0.1:$PORT/' };

  test.each([
    [50, undefined],
    [104, 1],
  ])('measures again only for what was compiled inside the window: at %d', async (second, files) => {
    const run = await runSteps(replay, { ...compiledAt(second), env: keeper });
    expect(run.outcomes, run.output).toMatchObject([{ status: 'passed' }]);
    expect(run.outcomes[0].remeasured?.files).toBe(files);
  });

  test('fails a replay that compiled where a second one would find its prompts cached', async () => {
    const run = await runSteps(replay, { ...compiledAt(104), env: { ...keeper, PROMPTS_STAY_CACHED: 'true' } });
    expect(run.outcomes).toMatchObject([{ status: 'failed', cause: expect.stringContaining('cannot be flushed') }]);
  });

  test.each([
    [
      checkout(records(8, 1)),
      '1 of 9 replayed requests failed, and the limit is 10%. Most said: KV transfer timed out',
    ],
    [checkout(records(0, 0)), 'None of 0 replayed requests succeeded.'],
    [checkout(['{"metadata": {']), "does not hold AIPerf's records"],
    [checkout(records(9, 0), 'ix', 'multi_node/agentic_srt.sh', 4), 'The replay exited with status 4.'],
    [{ 'ix/benchmarks/srt_agentic.sh': '', 'ix/utils/aiperf/.keep': '' }, 'git submodule update --init'],
    [{}, 'holds no AgentX client'],
  ])('fails with its cause: %#', async (files, cause) => {
    const run = await runSteps(replay, { files });
    expect(run.exitCode).toBe(1);
    expect(run.outcomes).toMatchObject([{ conc: 8, status: 'failed', cause: expect.stringContaining(cause) }]);
  });

  test('refuses a second concurrency on the same servers', async () => {
    const run = await runSteps(replay, { files: checkout(records(9, 0)), env: { CONC_LIST: '8 16' } });
    expect(run.outcomes[0].cause).toContain('fresh servers for each concurrency');
  });

  test('names a trace file that is missing', async () => {
    const run = await runSteps(
      served({})
        .agentic({ traces: { file: './mine.jsonl' } })
        .conc(1),
    );
    expect(run.outcomes[0].cause).toBe(`The trace file ${run.root}/mine.jsonl is missing or empty.`);
  });
});
