import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Expectation } from '../../../dsl/launch/launch.js';
import { hasPython, patience, python } from './python.js';

async function serve(answer: (path: string, body: string) => [number, unknown]) {
  const server = createServer(async (request, response) => {
    const [status, content] = answer(request.url!, await text(request));
    response.writeHead(status).end(typeof content === 'string' ? content : JSON.stringify(content));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const patiently = (module: string, ...args: string[]) =>
  python(['-c', `${patience}; import runpy; runpy.run_module("${module}", run_name="__main__")`, ...args]);
const probe = (endpoints: string, timeout: number, probes: object[]) =>
  patiently('probe', '--timeout', `${timeout}`, '--endpoints', endpoints, JSON.stringify(probes));

const instances = { instances: [{ role: 'prefill' }, { role: 'decode' }, { role: 'backend' }] };
const metrics = '# HELP a:running x\na:running{rank="0"} 1.0\na:running{rank="1 }"} 2e0\na:running_total 9\n';

describe.runIf(hasPython)('probes', () => {
  test('each kind of expectation passes when it is met, on every endpoint, and a body makes a POST', async () => {
    const met: [unknown, Expectation][] = [
      ['Cache flushed.', { contains: 'flushed' }],
      ['', { lacks: 'false' }],
      [{ stats: { a: 1, b: 2 } }, { fields: ['stats.a', 'stats.b', 'stats.absent'], atLeast: 3, atMost: 3 }],
      [[{ n: 0 }, { n: 0 }], { fields: ['*.n'], atMost: 0 }],
      [instances, { fields: ['instances'], where: { role: ['decode', 'backend'] }, atLeast: 2, atMost: 2 }],
      [metrics, { metrics: ['a:running'], atMost: 3 }],
    ];
    const bodies: string[] = [];
    const answer = (path: string, body: string): [number, unknown] => (bodies.push(body), [200, met[+path[1]!]![0]]);
    const probes = met.map(([, expect], index) => ({ label: 'x', path: `/${index}`, expect }));
    const result = await probe(`${await serve(answer)},${await serve(answer)}`, 60, [
      { ...probes[0], body: {} },
      ...probes,
    ]);
    expect(result).toMatchObject({ exitCode: 0, stderr: '' });
    expect(bodies).toEqual(['{}', '{}', ...Array(12).fill('')]);
  });

  test.each<[string, unknown, Expectation, string]>([
    ['other text', 'Busy', { contains: 'flushed' }, 'answered: Busy'],
    ['a refusal with status 200', { success: false }, { lacks: 'false' }, 'answered: {"success":false}'],
    ['too few', instances, { fields: ['instances'], where: { role: ['prefill'] }, atLeast: 2 }, 'counts 1'],
    ['too many', metrics, { metrics: ['a:running'], atMost: 0 }, 'counts 3'],
    ['a field that is absent, which is not a zero', { m: 0 }, { fields: ['n'], atMost: 0 }, 'has no n'],
    ['an answer that is not JSON', '<html>', { fields: ['n'], atMost: 0 }, 'not JSON: <html>'],
  ])('%s times out, saying what was awaited and what was seen', async (_, content, expectation, said) => {
    const endpoint = await serve(() => [200, content]);
    const result = await probe(endpoint, 0, [{ label: 'idleness', path: '/', expect: expectation }]);
    expect(result.exitCode).toBe(1);
    expect(result.stderr).toContain(`Timed out waiting for idleness on ${endpoint}`);
    expect(result.stderr).toContain(said);
  });

  test('a request is repeated until its status is 200', async () => {
    let requests = 0;
    const result = await probe(await serve(() => [++requests < 3 ? 503 : 200, '']), 60, [{ label: 'x', path: '/' }]);
    expect([result.exitCode, requests]).toEqual([0, 3]);
  });

  test('an optional probe passes only on a server that has no such page', async () => {
    const endpoint = await serve((path) => [Number(path.slice(1)), metrics]);
    const idle = { label: 'x', expect: { metrics: ['a:running'], atMost: 0 } };
    const exitOn = async (status: number, optional: boolean) =>
      (await probe(endpoint, 0, [{ ...idle, path: `/${status}`, optional }])).exitCode;
    expect(await exitOn(404, true)).toBe(0);
    expect([await exitOn(404, false), await exitOn(503, true), await exitOn(200, true)]).toEqual([1, 1, 1]);
  });

  test('an answer of no tokens is not a generation', async () => {
    const empty = { choices: [{ text: '' }], usage: { completion_tokens: 0 } };
    const endpoint = await serve((path) => [200, path === '/v1/models' ? { data: [{ id: 'm' }] } : empty]);
    const result = await patiently('job.ready', '--timeout', '0', '--generate', `http://${endpoint}`);
    expect(result.stderr).toContain('generated no token');
  });
});
