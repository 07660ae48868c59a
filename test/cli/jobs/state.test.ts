import { expect, test } from 'vitest';
import { verdictOf } from '../../../cli/jobs/state.js';
import type { RunStatus } from '../../../dsl/schema/run-status.js';

const wrote = (state: RunStatus['state'], more = {}) =>
  ({ state, phases: [{ name: 'workers', startedAt: 0 }], ...more }) as RunStatus;

test.each([
  ['PENDING', undefined, 'pending'],
  ['RUNNING', undefined, 'running'],
  ['SUSPENDED', 'running', 'running'],
  ['COMPLETING', 'passed', 'running'],
  ['COMPLETED', 'passed', 'passed'],
  [undefined, 'passed', 'passed'],
  ['NODE_FAIL', 'passed', 'failed'],
  ['COMPLETED', 'failed', 'failed'],
  ['COMPLETED', 'running', 'unknown'],
  ['COMPLETED', undefined, 'unknown'],
  ['FAILED', 'timeout', 'timeout'],
  ['TIMEOUT', 'running', 'timeout'],
  ['OUT_OF_MEMORY', 'running', 'failed'],
  ['CANCELLED', undefined, 'cancelled'],
  [undefined, 'running', 'unknown'],
] as const)('Slurm says %s and the job wrote %s: %s', (slurm, own, state) => {
  expect(verdictOf({ slurm: slurm && { state: slurm }, status: own && wrote(own) }).state).toBe(state);
});

test('under srtctl, which writes no status, green needs exit status 0 and every point', () => {
  const states = (['passed', 'failed', 'pending'] as const).map(
    (status) => verdictOf({ slurm: { state: 'COMPLETED' }, srtctlPoints: [{ stage: 'eval', conc: 4, status }] }).state,
  );
  expect(states).toEqual(['passed', 'failed', 'unknown']);
  expect(verdictOf({ srtctlPoints: [] }).state).toBe('unknown');
});

test('the detail says why a job waits, what it is doing, or which node is at fault', () => {
  const failure = { cause: 'The disk is full.\nmore', fault: 'node', node: 'node7' };
  const details = [
    { slurm: { state: 'PENDING', reason: 'Priority' } },
    { slurm: { state: 'RUNNING' }, status: wrote('running') },
    { status: wrote('failed', { failure }) },
  ].map((evidence) => verdictOf(evidence).detail);
  expect(details).toEqual(['Priority', 'workers', 'The disk is full. (a fault of node7)']);
});
