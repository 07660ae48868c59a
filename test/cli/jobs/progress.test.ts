import { afterEach, expect, test, vi } from 'vitest';
import { Progress } from '../../../cli/jobs/progress.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { Objectives } from '../../../dsl/schema/search.js';
import { only, single, write, writeRun } from '../../results/support/runs.js';
import { sandbox } from '../../support/sandbox.js';

afterEach(() => vi.restoreAllMocks());

const searching = (...meet: Objectives[]) => only(single.search({ conc: [1, 64], meet }));

/** The lines that a job prints once its point at concurrency 8 has passed, and then once these probes are judged. */
function linesOf(allocation: Allocation, probes: object[]): string[] {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  const job = { id: '1', name: 'a', folder: writeRun(sandbox(), allocation), since: 0 };
  const points = [{ stage: 'fixedSeq', conc: 8, status: 'passed' }] as const;
  const progress = new Progress();
  const show = () => progress.show([{ job, state: 'running', detail: '', points }], '');
  show();
  write(job.folder, { 'logs/search.json': { next: 2, tiers: [], probes } });
  show();
  show();
  return printed.mock.calls.flatMap(([line]) => String(line).split('fixedSeq at concurrency ').slice(1));
}

test("a plain point's line says that it passed", () => {
  expect(linesOf(only(single.conc(8)), [])).toEqual(['8 passed']);
});

test("a probe's line waits for the search's verdict, and names the figures that missed", () => {
  const figures = (ttft: number | null) => ({ throughput: ttft, 'ttftMs.p99': ttft, 'tokensPerUser.p50': ttft && 40 });
  const probes = [
    { conc: 1, figures: figures(50), meets: [true], earlier: true },
    { conc: 3, figures: figures(600), meets: [true] },
    { conc: 8, figures: figures(2359.292253), meets: [false] },
    { conc: 16, figures: figures(null), meets: [false] },
  ];
  expect(linesOf(searching({ ttftMs: { p99: 600 }, tokensPerUser: { p50: 40 } }), probes)).toEqual([
    '3 met the objectives',
    '8 missed the objectives: ttftMs.p99 is 2359.29, over 600',
    '16 missed the objectives: too many requests failed',
  ]);
});

test("a probe's line has a verdict for each tier", () => {
  const probe = { conc: 8, figures: { throughput: 1, 'tokensPerUser.p50': 40 }, meets: [true, false] };
  expect(linesOf(searching({ tokensPerUser: { p50: 25 } }, { tokensPerUser: { p50: 50 } }), [probe])).toEqual([
    '8 met the objectives of tier 1; missed the objectives of tier 2: tokensPerUser.p50 is 40, under 50',
  ]);
});
