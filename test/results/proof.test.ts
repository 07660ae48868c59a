import { expect, test } from 'vitest';
import { collect, isSound } from '../../results/collect.js';
import { recordsOf } from '../../results/tables/records.js';
import { tablesOf } from '../../results/tables/tables.js';
import { sandbox } from '../support/sandbox.js';
import { rawResult } from './support/files.js';
import { disagg, only, pointFile, writeRun } from './support/runs.js';

const allocation = only(disagg.conc(4));

async function collected(point: object | undefined, files = {}) {
  const points = point ? [{ stage: 'fixedSeq', conc: 4, status: 'passed', ...point }] : [];
  const collection = await collect([writeRun(sandbox(), allocation, { status: { points }, files })]);
  const [{ columns, rows }] = tablesOf(collection);
  const row = Object.fromEntries(columns.map(({ title }, index) => [title, rows[0]!.cells[index]]));
  return { collection, row, record: recordsOf(collection)[0] };
}

test("a proven point keeps each worker's requests, and shows shares only for a role that is uneven", async () => {
  const requests = { prefill_w0: 26, prefill_w1: 22, decode_w0: 36, decode_w1: 12 };
  const { collection, row, record } = await collected({ proof: { verdict: 'proven', requests } });
  expect(row).toMatchObject({ Work: 'proven', 'Uneven shares': 'decode 75/25%' });
  expect(record).toMatchObject({
    proof: 'proven',
    worker_requests: 'prefill_w0=26 prefill_w1=22 decode_w0=36 decode_w1=12',
  });
  expect(collection.notes).toEqual([]);
});

test('a run that recorded no proof has no verdict', async () => {
  const { collection, row, record } = await collected(undefined);
  expect(row).not.toHaveProperty('Work');
  expect([record.status, record.proof, collection.notes]).toEqual(['passed', undefined, []]);
});

test('a point that is not proven passes, and says why', async () => {
  const why = 'It keeps no counters.';
  const { collection, row, record } = await collected({ proof: { verdict: 'not proven', why, requests: {} } });
  expect(isSound(collection)).toBe(true);
  expect(row).toMatchObject({ Work: 'not proven', Status: 'passed' });
  expect(row).not.toHaveProperty('Uneven shares');
  expect(record).toMatchObject({ proof: 'not proven', proof_reason: why });
  expect(collection.notes).toEqual([`The work of disagg at concurrency 4 is not proven. ${why}`]);
});

test.for([
  [[1, 2], '1 more point'],
  [[1, 2, 4], '2 more points'],
] as const)('a note on the concurrencies %j counts the others as points', async ([concs, more]) => {
  const proof = { verdict: 'not proven', why: 'Why.', requests: {} };
  const points = concs.map((conc) => ({ stage: 'fixedSeq', conc, status: 'passed', proof }));
  const { notes } = await collect([writeRun(sandbox(), only(disagg.conc([...concs])), { status: { points } })]);
  expect(notes).toEqual([`The work of disagg at concurrency 1 and ${more} is not proven. Why.`]);
});

test.for([40, 10])(
  'a disproven point fails with that cause and no figures, with %i requests completed',
  async (completed) => {
    const why = 'decode_w0 stopped serving.';
    const { collection, record } = await collected(
      { status: 'failed', cause: why, proof: { verdict: 'disproven', why, requests: {} } },
      { [pointFile(allocation, 4)]: { ...rawResult(4), completed } },
    );
    expect(isSound(collection)).toBe(false);
    expect(record).toMatchObject({ status: 'failed', cause: why, proof: 'disproven', tput_per_gpu: undefined });
  },
);
