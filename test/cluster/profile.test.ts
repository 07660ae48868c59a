import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Job } from './support/job.js';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2 });
const smi = `echo 'index, power.draw [W]'; for gpu in {0..7}; do echo "$gpu, 500 W"; done`;

/** The numbers of the requests in each trace of a run, by file. */
function tracesIn(run: string): Record<string, number[]> {
  const folder = join(run, 'logs/profile');
  const { traces } = JSON.parse(readFileSync(join(folder, 'profile.json'), 'utf8'));
  const read = (trace: string) => JSON.parse(gunzipSync(readFileSync(join(folder, trace))).toString()).traceEvents;
  return Object.fromEntries(traces.map((trace: string) => [trace, read(trace)]));
}

test('a role with no trace fails the job, its points stand, and --resume takes the profile alone', async () => {
  const site = await lab(
    slurm,
    `on().name('a').disagg({ prefill: tp8, decode: tp8 }).conc([1, 2]).profile({ steps: 3 }).client({ env: { DRAIN_SECONDS: 10 } })`,
  );
  const collected = async (...runs: string[]) => {
    const { exitCode, stdout, stderr } = await site.benchsmith(['collect', ...runs, '--format', 'json']);
    return { exitCode, stderr, records: JSON.parse(stdout).map(({ kind, conc, status }) => [kind, conc, status]) };
  };
  const points = [1, 2].map((conc) => ['fixedSeq', conc, 'passed']);

  const first = await site.benchsmith(['submit', '--wait'], {
    ...instant,
    behaviour: [{ on: 'decode', noTrace: true }],
  });
  expect(first.exitCode).toBe(1);
  expect(await collected(first.stdout)).toEqual({
    exitCode: 1,
    records: [...points, ['run', undefined, 'failed']],
    stderr: expect.stringMatching(/The profile of a at concurrency 2 is not there\. .* decode wrote no trace/),
  });

  const second = await site.benchsmith(['submit', '--wait', '--resume'], instant);
  expect(second.exitCode, second.stderr).toBe(0);
  expect(site.jobsIn(second.stdout)[0].status.points).toMatchObject([{ part: 'profile', conc: 2, status: 'passed' }]);
  const traces = tracesIn(second.stdout);
  expect(Object.keys(traces).map((file) => file.split('/')[0])).toEqual(
    ['decode', 'prefill'].flatMap((role) => Array(8).fill(role)),
  );
  for (const requests of Object.values(traces)) expect([requests.length, requests[0]! > 2]).toEqual([3, true]);
  expect(await collected(first.stdout, second.stdout)).toEqual({
    exitCode: 0,
    records: points,
    stderr: expect.stringContaining(`16 traces are in ${second.stdout}/logs/profile.`),
  });
  expect((await site.benchsmith(['status'])).stdout).toMatch(/passed .* Profile: runs\/\d+-a\/logs\/profile$/);
  expect(await site.benchsmith(['submit', '--resume'])).toMatchObject({ exitCode: 0, stdout: '' });

  rmSync(join(second.stdout, 'logs/profile/decode'), { recursive: true });
  expect((await site.benchsmith(['submit', '--resume', '--dry-run'])).stdout).toContain(' profile at 2 ');
});

test.for(['none', 'pyxis'])(
  "held vLLM's traces reach the run's own folder, with containers: %s",
  async (containers) => {
    const site = await lab(
      slurm,
      `...[undefined, 4, 9].map((steps) => {
      const plain = on({ containers: '${containers}' }).engine('vllm').image('a:1').name('s' + (steps ?? 0)).conc(1);
      return steps ? plain.power({ required: true }).profile({ steps }) : plain;
    })`,
    );
    const { stderr } = await site.benchsmith(['serve', 's4'], { ...instant, commands: { 'nvidia-smi': smi } });
    const [, job] = /--on (\d+)/.exec(stderr)!;
    const [plain, profiled, longer] = await Promise.all(
      ['s0', 's4', 's9'].map((name) => site.benchsmith(['run', name, '--on', job!])),
    );
    expect([plain!.exitCode, profiled!.exitCode], plain!.stderr + profiled!.stderr).toEqual([0, 0]);
    expect(Object.values(tracesIn(profiled!.stdout)).map(({ length }) => length)).toEqual(Array(8).fill(4));
    expect(longer).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('were started to trace 4 steps') });
    await site.benchsmith(['cancel', job!]);
    await new Job(slurm, job!, join(site.folder, 'runs')).wait();
  },
);
