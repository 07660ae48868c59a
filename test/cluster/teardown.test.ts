import { describe, expect, test } from 'vitest';
import { tp } from '../../dsl/index.js';
import { oneNode, twoNodes } from '../support/lab.js';
import { faultLab } from './support/faults.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 7 });
const { submit, ended, run } = faultLab(slurm);
const pyxis = { containers: 'pyxis' } as const;
const removing = (seconds: number) => ({ STAND_IN_REMOVE_SECONDS: String(seconds) });

describe.concurrent('Pyxis removes every unpacked image', () => {
  test('though that outlasts the teardown, and the engine ignores SIGTERM', async () => {
    const benchmark = oneNode(pyxis).image('lab/engine:1').custom({ command: 'true' });
    const { job, state } = await run(benchmark, { env: removing(8), behaviour: [{ ignoreTerm: true }] });
    expect([state, slurm.containerRoots(job.id)]).toEqual(['passed', []]);
  });

  test('of an MPI step on two nodes', async () => {
    const benchmark = oneNode({ ...pyxis, gpu: { perNode: 2 } })
      .engine('trtllm')
      .image('lab/engine:1')
      .frontend('none')
      .agg(tp(4))
      .custom({ command: 'true' });
    const { job, state } = await run(benchmark, { env: removing(4) });
    expect([state, slurm.containerRoots(job.id)]).toEqual(['passed', []]);
  });

  test('of a worker that was still unpacking when another died', async () => {
    const unsquashfs = '[[ $SLURM_JOB_NAME != prefill* ]] || sleep 6; exec /usr/bin/unsquashfs "$@"';
    const options = { commands: { unsquashfs }, behaviour: [{ on: 'decode', exitCode: 7 }] };
    const { job, failure } = await run(twoNodes(pyxis).image('lab/engine:1'), options);
    expect([failure?.exitCode, slurm.containerRoots(job.id)]).toEqual([7, []]);
  });

  test('of a job that is cancelled', async () => {
    const options = { env: removing(4), behaviour: [{ loadSeconds: 600 }] };
    const job = await submit(oneNode(pyxis).image('lab/engine:1'), options);
    await job.reached({ kind: 'engine' });
    await slurm.run('scancel', [job.id]);
    expect([(await ended(job)).state, slurm.containerRoots(job.id)]).toEqual(['cancelled', []]);
  });
});
