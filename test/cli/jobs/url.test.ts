/** `run --url`, with a command in the place of a client. test/cluster/ has the real ones. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hasPython } from '../../templates/job/python.js';
import { benchsmith } from '../../support/sandbox.js';
import { labProject } from './lab.js';

/** It has no other page. */
async function listing(...models: string[]) {
  const posts: string[] = [];
  const server = createServer(({ method, url }, response) => {
    if (method === 'POST') posts.push(url!);
    response.writeHead(url === '/v1/models' ? 200 : 404).end(JSON.stringify({ data: models.map((id) => ({ id })) }));
  });
  await new Promise<void>((ready) => server.listen(0, '127.0.0.1', ready));
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, posts };
}

const running = (name: string, command: string) => `on().name('${name}').custom({ command: '${command}' })`;
const until = (isMet: () => boolean) => expect.poll(isMet, { timeout: 120_000 }).toBe(true);

test.runIf(hasPython)("of a server's several models, the benchmark's own is measured", async () => {
  const { url } = await listing('an-adapter', 'lab/model');
  const { folder } = await labProject(running('a', `python3 -B files/runtime/client/served_model.py ${url} >asked`));
  const { stdout, stderr } = await benchsmith(folder, ['run', 'a', '--url', url]);
  expect(readFileSync(join(stdout, 'asked'), 'utf8')).toBe('lab/model\n');
  expect(stderr).not.toContain('an-adapter');
});

test.runIf(hasPython)('a run waits, and flushes nothing, while another has the server', async () => {
  const { url, posts } = await listing('lab/model');
  const { folder } = await labProject(
    `${running('a', 'touch ../begun; until test -e ../over; do sleep 0.1; done')}, ${running('b', 'test -e ../over')}`,
  );
  const first = benchsmith(folder, ['run', 'a', '--url', url]);
  await until(() => existsSync(join(folder, 'runs/begun')));
  // The run goes on without its command.
  first.kill('SIGKILL');
  posts.length = 0;

  const second = benchsmith(folder, ['run', 'b', '--url', url]);
  await Promise.race([second, new Promise((said) => second.stderr.once('data', said))]);
  const early = [...posts];
  writeFileSync(join(folder, 'runs/over'), '');
  expect(early).toEqual([]);
  expect(await second).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Waiting for another run') });
});
