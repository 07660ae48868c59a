import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secondsOf } from '../../dsl/allocation.js';
import { sum } from '../../dsl/data.js';
import { readSubmitted, snapshotsIn } from '../../results/runs/submissions.js';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const paced = { ...instant, behaviour: [{ loadSeconds: 2, seconds: 1 }] };

test("cost agrees with Slurm, and the next job's limit is fitted to the first", async () => {
  const site = await lab(slurm, `on().name('a').conc([1, 2])`);
  const first = await site.benchsmith(['submit', '--wait'], paced);
  expect(first.exitCode, first.stderr).toBe(0);
  const [job] = site.jobsIn(first.stdout);
  const shown = async (id: string, field: string) =>
    new RegExp(`${field}=(\\S+)`).exec(await slurm.run('scontrol', ['show', 'job', id]))![1]!;

  const { total, sound } = JSON.parse((await site.benchsmith(['cost', '--format=json'])).stdout);
  const elapsed = secondsOf(await shown(job!.id, 'RunTime'));
  // Slurm counts whole seconds, from before the script starts until it has gone.
  expect(total.seconds).toBeLessThan(elapsed + 1);
  const { events, status } = job!;
  expect(total.seconds).toBeCloseTo(status.endedAt - status.startedAt, 1);
  expect(total.seconds).toBeGreaterThan(events.at(-1)!.time - events[0]!.time);
  expect(total.gpuHours).toBeCloseTo((8 * total.seconds) / 3600, 6);
  expect(sound.seconds).toBeGreaterThanOrEqual(2);
  expect(sound.seconds).toBeLessThan(sum(job!.status.points.map(({ seconds }) => seconds!)));

  const second = await site.benchsmith(['submit', 'a@2', '--fit-time', '--budget=1', '--wait'], instant);
  expect(second.exitCode, second.stderr).toBe(0);
  expect(await shown(site.jobsIn(second.stdout)[0]!.id, 'TimeLimit')).toMatch(/^00:1\d:00$/);
  const records = snapshotsIn(join(site.folder, 'runs')).map(readSubmitted);
  expect(records.map(({ overrides }) => overrides)).toContainEqual({ fitTime: 50 });
  expect((await site.benchsmith(['submit', '--resume', '--dry-run'])).stderr).toContain('Nothing to submit');
});
