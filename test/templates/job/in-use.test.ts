import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasPython, python } from './python.js';

/** Watches a worker for one idle second. `page` gets the milliseconds since the first answer. */
async function isUsed(page: (sinceFirstMs: number) => string, firstDelayMs = 0) {
  let first: number | undefined;
  const server = createServer(async (_, response) => {
    if (first === undefined) await sleep(firstDelayMs);
    const now = performance.now();
    first ??= now;
    response.end(page(now - first));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/metrics`;
  const env = { STALL_SECONDS: '30', PROOF_PAGE: '/metrics', PROOF_REQUESTS: 'served', PROOF_HELD: 'held' };
  const { exitCode, stderr } = await python(['-m', 'job.in_use', '1', url], { env });
  expect(stderr).toBe('');
  return exitCode === 0;
}

describe.runIf(hasPython)('held servers', () => {
  test('are idle while their counters stand still', async () => {
    expect(await isUsed(() => 'served 7\nheld 0')).toBe(false);
  });

  test('are in use while they hold a request', async () => {
    expect(await isUsed(() => 'served 7\nheld 1')).toBe(true);
  });

  test('are watched to the last moment of an idle time that starts at the first reading', async () => {
    expect(await isUsed((sinceFirstMs) => `served ${sinceFirstMs < 1000 ? 7 : 8}`, 500)).toBe(true);
  });
});
