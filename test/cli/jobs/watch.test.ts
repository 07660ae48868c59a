import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Watch } from '../../../cli/jobs/watch.js';
import { sandbox, writeFiles } from '../../support/sandbox.js';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const passed = (more = {}) =>
  JSON.stringify({
    version: 1,
    jobId: '7',
    name: 'a',
    state: 'passed',
    startedAt: 0,
    nodes: [],
    phases: [],
    points: [],
    files: {},
    ...more,
  });

/** A stand-in for squeue that counts its calls and answers from a file, and a clock that the test moves. */
function watching() {
  const folder = sandbox({ squeue: '#!/bin/sh\necho >>"${0%/*}/calls"\nexec /bin/cat "${0%/*}/answer"\n' });
  chmodSync(join(folder, 'squeue'), 0o755);
  vi.stubEnv('PATH', folder);
  vi.useFakeTimers({ toFake: ['Date'] });
  const watch = new Watch();
  watch.add({ id: '7', name: 'a', folder: join(folder, '7-a'), since: 100 });
  return {
    folder,
    watch,
    answer: (state: string) => writeFiles(folder, { answer: `7+1\x1fRUNNING\x1fa\n7+0\x1f${state}\x1fa\n` }),
    calls: () => readFileSync(join(folder, 'calls')).length,
    async after(seconds: number) {
      vi.advanceTimersByTime(seconds * 1000);
      return (await watch.look())[0]!.state;
    },
  };
}

test('ten minutes of waiting ask the controller less and less often', async () => {
  const { answer, after, calls } = watching();
  answer('PENDING');
  for (let second = 0; second < 600; second += 5) expect(await after(5)).toBe('pending');
  expect(calls()).toBeGreaterThan(20);
  expect(calls()).toBeLessThan(35);
});

test('an outage of the controller and a late status file are both waited out', async () => {
  const { folder, answer, after } = watching();
  const warning = vi.spyOn(console, 'error').mockImplementation(() => {});
  expect([await after(0), await after(30)]).toEqual(['running', 'running']);
  expect(warning.mock.calls).toEqual([[expect.stringContaining('Still waiting')]]);

  answer('COMPLETED');
  expect([await after(30), await after(30)]).toEqual(['running', 'running']);
  writeFiles(folder, { '7-a/status.json': passed() });
  expect(await after(1)).toBe('passed');
});

test('a completed job that never shows a verdict does not pass', async () => {
  const { answer, after } = watching();
  answer('COMPLETED');
  expect([await after(0), await after(61)]).toEqual(['running', 'unknown']);
});

test("the points of an earlier job with the same id are not taken for a new job's", async () => {
  const { folder, answer, watch } = watching();
  answer('RUNNING');
  const points = [{ stage: 'fixedSeq', conc: 1, status: 'passed' }];
  writeFiles(folder, { '7-a/status.json': passed({ endedAt: 50, points }) });
  expect(await watch.look()).toMatchObject([{ state: 'running', points: [] }]);
});
