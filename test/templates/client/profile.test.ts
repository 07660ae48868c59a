import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { tp1 } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { hasPython, patientEnv } from '../job/python.js';
import { lab, runSteps, standIn } from './site.js';

const files = { 'ix/utils/bench_serving/benchmark_serving.py': standIn('client.py') };
const profiled = lab().agg(tp1).fixedSeq(1000, 100).conc(1).profile({ conc: 3 });
const trace = gzipSync('{"traceEvents":[]}');
const writing =
  (content: Buffer) =>
  ({ output_dir }: Record<string, string>) => {
    writeFileSync(join(output_dir!, 'rank0.trace.json.gz'), content);
    return '';
  };

describe.runIf(hasPython)("a profile's stage", () => {
  test('begins after a wave of requests, and keeps only the trace of a load that it ends', async () => {
    const run = await runSteps(profiled, {
      files,
      answers: { '/start_profile': writing(trace) },
      behaviour: [{ conc: 3, seconds: 3600 }],
      env: { SRT_MEASUREMENT_WINDOW_DIR: '$ROOT/logs/power/windows' },
    });
    expect(run.exitCode, run.output).toBe(0);
    const before = run.requests.slice(run.requests.indexOf('/flush_cache') + 1, run.requests.indexOf('/start_profile'));
    expect(before.length).toBeGreaterThanOrEqual(3);
    expect(before.length).toBeLessThan(6);
    expect(run.outcomes[1]).toMatchObject({ part: 'profile', conc: 3, status: 'passed', file: 'profile/profile.json' });
    expect(run.list('profile/**')).toEqual(['profile/agg/rank0.trace.json.gz', 'profile/profile.json']);
    expect(run.list('power/windows/*')).toHaveLength(1);
  });

  test.each([
    ['no profiler', {}, 'agg_w0 has no /start_profile. Give the address of an SGLang server'],
    ['an error under status 200', { '/start_profile': () => ({ status: 'error' }) }, 'The profiler did not start.'],
    ['no trace', { '/start_profile': () => '' }, 'agg wrote no trace'],
    ['half a trace', { '/start_profile': writing(trace.subarray(0, 20)) }, 'is cut short'],
  ])('fails on %s', async (_, answers, cause) => {
    const run = await runSteps(profiled, { files, answers, env: { ...patientEnv(), DRAIN_SECONDS: '1' } });
    expect([run.exitCode, run.outcomes[1].status]).toEqual([1, 'failed']);
    expect(run.outcomes[1].cause).toContain(cause);
  });

  test("finds an older Dynamo's route", async () => {
    const answers = { '/engine/start_profile': writing(trace) };
    const run = await runSteps(profiled.frontend('dynamo'), { files, answers });
    expect(run.outcomes[1].status, run.output).toBe('passed');
  });

  test.each([
    ['on this machine', writing(trace), { traces: ['server/rank0.trace.json.gz'] }],
    ['elsewhere', () => '', { traces: [], elsewhere: expect.stringMatching(/none was checked.* in \/tmp\//) }],
  ])("says where the traces are of a user's server %s", async (_, start, record) => {
    const env = { WORKER_SERVERS: 'server=127.0.0.1:$PORT' };
    const run = await runSteps(profiled, { files, answers: { '/start_profile': start }, env });
    expect(run.exitCode, run.output).toBe(0);
    expect(run.json('profile/profile.json')).toEqual({ steps: 5, conc: 3, ...record });
  });
});
