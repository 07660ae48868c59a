import { describe, expect, test } from 'vitest';
import { oneNode, twoNodes } from '../support/lab.js';
import { faultLab } from './support/faults.js';
import { until } from './support/job.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();
const { submit, ended, run } = faultLab(slurm);
const unanswered = `echo "srun: error: Unable to confirm allocation for job $SLURM_JOB_ID: Socket timed out on send/recv operation" >&2; exit 1`;

describe.concurrent('a job', () => {
  test('tries each kind of step again, and its first question to the controller', async () => {
    const once = (key: string) => `mkdir /stand-ins/once-$SLURM_JOB_ID-${key} 2>/dev/null`;
    const commands = {
      srun: `[[ $* =~ --job-name=([a-z_0-9-]+) ]]; ${once('${BASH_REMATCH[1]}')} && { ${unanswered}; }
        exec ${standInFolder}/bin/srun "$@"`,
      scontrol: `${once('scontrol')} && exit 1; exec /usr/bin/scontrol "$@"`,
    };
    const { job, state } = await run(oneNode(), { commands });
    expect(state, job.output).toBe('passed');
    expect(job.read('job.log').match(/(?<=did not start )[\w-]+/g)).toEqual(['nodes', 'agg_w0', 'fixed-sequence']);
  });

  test('blames Slurm when it never answers', async () => {
    const { failure } = await run(oneNode().slurm({ readySeconds: 2 }), { commands: { srun: unanswered } });
    expect(failure).toEqual({ phase: 'nodes', fault: 'slurm', cause: expect.stringContaining('Socket timed out') });
  });

  test('blames no node when Slurm refuses a step', async () => {
    const { failure } = await run(oneNode().slurm({ srunOptions: { gres: 'gpu:9' }, readySeconds: 20 }));
    expect(failure).toEqual({
      phase: 'workers',
      fault: 'benchmark',
      cause: expect.stringContaining('Slurm refused to start agg_w0'),
    });
  });

  test('does not start again a server that only speaks as srun does', async () => {
    const { job, failure } = await run(oneNode(), { commands: { 'sglang.launch_server': unanswered } });
    expect(failure).toMatchObject({ process: 'agg_w0', exitCode: 1 });
    expect(job.read('job.log')).not.toContain('trying again');
  });
});

test('a job outlives a restart of the controller', async () => {
  const srun = `[[ $* != *--job-name=frontend* ]] || until [[ -e /slurm/down ]]; do sleep 0.1; done
    sed s/MessageTimeout=60/MessageTimeout=3/ $SLURM_CONF >/slurm/$$.conf
    SLURM_CONF=/slurm/$$.conf exec ${standInFolder}/bin/srun "$@"`;
  const job = await submit(twoNodes().conc(1), { commands: { srun } });
  await until(() => job.events.filter(({ event }) => event === 'listening').length === 2);
  await slurm.stopController();
  slurm.write('/slurm/down', '');
  await until(() => job.status.state !== 'running' || job.read('job.log').includes('did not start frontend'));
  await slurm.run('slurmctld');
  expect((await ended(job)).state, job.read('job.log')).toBe('passed');
});
