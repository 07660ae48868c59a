import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Project, projectIn } from '../cluster/support/project.js';
import { Slurm } from '../cluster/support/slurm.js';
import type { Behaviour } from '../cluster/support/stand-ins.js';
import { twoNodes } from '../support/lab.js';
import { type Measurement, median } from './measurement.js';

/** A job has ended once Slurm has freed its nodes, which is seen up to 0.2 s late. */
async function timed(project: Project, behaviour: Behaviour[]) {
  const submitted = Date.now() / 1000;
  const job = await project.submit(undefined, { standIns: ['engine', 'router', 'client'], behaviour });
  await job.wait();
  const ended = Date.now() / 1000;
  const timesOf = (event: string, program: string) =>
    job.events.filter((each) => each.event === event && each.program.includes(program)).map(({ time }) => time);
  return { job, submitted, ended, timesOf };
}

export default async function (): Promise<Measurement[]> {
  const folder = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  const slurm = await new Slurm().start({ nodes: 2 });
  try {
    const project = await projectIn(slurm, folder, [twoNodes({ containers: 'pyxis' }).image('lab/engine:1').conc(1)]);
    const [whole, toClient, toExit]: number[][] = [[], [], []];
    // The first run imports the image.
    await timed(project, []);
    for (let run = 0; run < 5; run++) {
      const good = await timed(project, []);
      if (good.job.state !== 'COMPLETED') throw new Error(good.job.output);
      whole.push(good.ended - good.submitted);
      toClient.push(
        good.timesOf('start', 'benchmark_serving')[0] - Math.max(...good.timesOf('listening', 'launch_server')),
      );

      const bad = await timed(project, [
        { on: 'prefill', loadSeconds: 600 },
        { on: 'decode', exitCode: 1 },
      ]);
      toExit.push(bad.ended - bad.timesOf('exit', 'launch_server')[0]);
    }
    return [
      { name: 'two-node job, from sbatch to its end', value: median(whole), unit: 's', atMost: 5 },
      { name: 'last worker listening to the load generator starting', value: median(toClient), unit: 's', atMost: 1.5 },
      { name: "a worker's death to the job's end", value: median(toExit), unit: 's', atMost: 3 },
    ];
  } finally {
    await slurm.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
