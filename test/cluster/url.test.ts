/** `run --url` needs no Slurm. The test cluster only lends it a loopback of its own, and the real clients. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { labProject } from '../cli/jobs/lab.js';
import { until } from './support/job.js';
import { Project } from './support/project.js';
import type { ExecOptions } from './support/slurm.js';
import { writeTinyModel } from './support/tiny-model.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const statusIn = (folder: string) => JSON.parse(readFileSync(join(folder, 'status.json'), 'utf8'));
const passEnv = `passEnv: ['STAND_IN_COMMANDS', 'STAND_IN_PYTHON', 'STAND_IN_SETTINGS']`;
const noSlurm = { squeue: 'exit 1', srun: 'exit 1', scontrol: 'exit 1' };

/** It ends with the cluster. */
async function serve(port: number, command: string[], options: ExecOptions) {
  void slurm.exec(command[0], [...command.slice(1), '--port', String(port)], options);
  const ask = `import urllib.request as u; u.urlopen('http://127.0.0.1:${port}/health')`;
  await until(async () => !(await slurm.exec('python3', ['-c', ask])).failed, 200);
  return `http://127.0.0.1:${port}`;
}

test('a benchmark for a container cluster runs real AIPerf against a server with no flush, drain or counters', async () => {
  const { folder, allocations } = await labProject(
    `on({ ${passEnv}, containers: 'pyxis', paths: { runs: '/lustre/runs', hubCache: '/lustre/hub' } }).image('a:1').name('a')
      .model(defineModel({ id: 'tiny', prefix: 'tiny', precision: 'fp8', path: '/lustre/tiny', tokenizer: './.cache/tiny/tokenizer' }))
      .fixedSeq(64, 8, { backend: 'openai-chat' }).conc(2)`,
  );
  await writeTinyModel(folder);
  const site = new Project(slurm, folder, allocations);
  const url = await serve(8101, ['llama-server', '-m', '.cache/tiny/model.gguf', '--threads', '1'], { cwd: folder });

  const { exitCode, stdout, stderr } = await site.benchsmith(['run', 'a', '--url', `${url}/v1`], { commands: noSlurm });
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toBe(join(folder, 'runs/url.1-a'));
  expect(stderr).toMatch(/uses AIPerf.*is not flushed.*too fast.*prefix cache off/s);
  expect(statusIn(stdout).points).toMatchObject([{ status: 'passed', proof: { verdict: 'not proven' } }]);

  const collected = await site.benchsmith(['collect', 'runs', '--format=json']);
  expect(collected).toMatchObject({ exitCode: 0, stderr: expect.stringContaining(`${url} are unverified`) });
  expect(JSON.parse(collected.stdout)).toMatchObject([{ requests_completed: 20, server_settings: 'unverified' }]);
  expect(existsSync(join(stdout, 'collected'))).toBe(false);
  expect((await site.benchsmith(['submit', '--resume', '--dry-run'])).stdout).toContain('1 job on 1 node');
});

test('a server that can be flushed is, and Ctrl-C stops the client and keeps the points so far', async () => {
  const { folder, allocations } = await labProject(`on({ ${passEnv} }).name('a').conc([1, 2])`, {
    'inferencex/utils/bench_serving/benchmark_serving.py': '',
    'model/config.json': '{}',
  });
  const site = new Project(slurm, folder, allocations);
  const options = { standIns: ['engine', 'client'], commands: noSlurm, cwd: folder } as const;
  const url = await serve(8102, ['python3', '-m', 'sglang.launch_server', '--model-path', 'lab/model'], options);
  const args = ['run', 'a', '--url', url, '--resume'];
  const events = () => readFileSync(slurm.path('/stand-ins/records.jsonl'), 'utf8');

  const slow = site.benchsmith(args, { ...options, behaviour: [{ conc: 2, seconds: 600 }], detached: true });
  await until(() => events().includes('"--max-concurrency", "2"'));
  process.kill(-slow.pid!, 'SIGINT');
  const { stdout, stderr } = await slow;
  expect(stderr).not.toMatch(/not flushed|squeue/);
  expect(statusIn(stdout)).toMatchObject({ state: 'cancelled', points: [{ status: 'passed' }, { status: 'missing' }] });
  expect(events()).toMatch(/"flush".*"client".*"flush".*"client"/s);
  expect(await slurm.run('ps', ['-eo', 'args'])).not.toContain('benchmark_serving');

  const rest = await site.benchsmith(args, options);
  expect(statusIn(rest.stdout)).toMatchObject({ jobId: 'url.2', state: 'passed', points: [{ conc: 2 }] });
  expect(await site.benchsmith(['status'], options)).toMatchObject({ stderr: '' });
});
