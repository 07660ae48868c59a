/** Plays a draw on a cluster of its own: holds the job in the phase, strikes, and lets the job go on. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Job, until } from '../support/job.js';
import { projectIn } from '../support/project.js';
import type { Slurm } from '../support/slurm.js';
import { standInFolder, standInScripts } from '../support/stand-ins.js';
import { type Draw, type Fault, type Phase, topologies } from './draws.js';

const standIns = ['engine', 'router', 'client', 'harness'] as const;
const usual: Record<string, string> = {
  ...Object.fromEntries(standInScripts({ standIns })),
  enroot: `exec "${standInFolder}/bin/enroot" "$@"`,
};

/** The programs that wait before they start, and the arguments with which they do. */
const gates: Record<Phase, { programs: string[]; args?: string }> = {
  nodes: { programs: ['job.node'] },
  images: { programs: ['enroot'] },
  workers: { programs: ['sglang.launch_server', 'vllm', 'trtllm-serve'] },
  frontend: { programs: ['sglang_router.launch_router', 'vllm-router'] },
  'first point': { programs: ['benchmark_serving.py'], args: '--max-concurrency 1' },
  'second point': { programs: ['benchmark_serving.py'], args: '--max-concurrency 2' },
  eval: { programs: ['lm_eval'] },
  verdict: { programs: ['job.verdict'] },
  // The job records this beside its work, so it is not held. Servers that ignore SIGTERM give the fault time to strike.
  teardown: { programs: ['job.record'], args: 'phase teardown' },
};

function gated(phase: Phase): Record<string, string> {
  const { programs, args = '' } = gates[phase];
  const isServer = phase === 'workers' || phase === 'frontend';
  const hold = `if [[ " $* " == *" ${args && `${args} `}"* ]]; then
    echo $$ >>/stand-ins/held
    until [[ -e /stand-ins/go ]]; do read -rt 0.1 <> <(:); done
    ${isServer ? '' : '[[ ! -e /stand-ins/refusing/$$ ]] || { echo "Refused, as the test asked." >&2; exit 1; }'}
  fi`;
  const start = (program: string) => usual[program] ?? `exec "$STAND_IN_PYTHON" -BS -m ${program} "$@"`;
  return Object.fromEntries(programs.map((program) => [program, `${hold}\n${start(program)}`]));
}

export interface Victim {
  readonly pid: string;
  /** A `rank` is a part of a worker that serves no API. Unlike a real engine, the stand-in can do without it. */
  readonly kind: 'server' | 'rank' | 'client' | 'srun' | 'other';
  readonly step: string;
}

/** The job's stand-ins, whatever is being held, and its srun commands, in an order that does not depend on their ids. */
function victimsOn(slurm: Slurm): Victim[] {
  const held = readFileSync(slurm.path('/stand-ins/held'), 'utf8').split('\n');
  const victimOf = (pid: string): Victim[] => {
    const [argv, env] = ['cmdline', 'environ'].map((file) => readFileSync(slurm.live(`/proc/${pid}/${file}`), 'utf8'));
    if (argv.startsWith('/usr/bin/srun')) return [{ pid, kind: 'srun', step: /--job-name=([\w-]+)/.exec(argv)![1] }];
    if (!held.includes(pid) && !/\/(engine|mpi_launcher)\.py\0/.test(argv)) return [];
    const step = /(?:^|\0)SLURM_JOB_NAME=([^\0]*)/.exec(env)![1];
    if (/^(fixed-sequence|eval)/.test(step)) return [{ pid, kind: 'client', step }];
    if (!/^(frontend|\w+_w\d.*)$/.test(step)) return [{ pid, kind: 'other', step }];
    return [{ pid, kind: /--node-rank\0[1-9]|mpi_launcher/.test(argv) ? 'rank' : 'server', step }];
  };
  const found = readdirSync(slurm.live('/proc')).flatMap((pid) => {
    try {
      return victimOf(pid);
    } catch {
      return []; // It is not a process, or no longer one.
    }
  });
  return found.sort((a, b) => `${a.step} ${a.kind}`.localeCompare(`${b.step} ${b.kind}`));
}

interface Scene {
  readonly slurm: Slurm;
  readonly job: Job;
  /** Picks the victim. */
  readonly among: (...kinds: Victim['kind'][]) => string[];
  readonly release: () => void;
}

const strikes: Record<Fault, (scene: Scene) => Promise<unknown> | void> = {
  kill: ({ slurm, among }) => slurm.exec('kill', ['-KILL', ...among('server', 'rank', 'client', 'srun', 'other')]),
  hang: ({ slurm, among }) => slurm.exec('kill', ['-STOP', ...among('server', 'client')]),
  refuse: ({ slurm, among }) =>
    among('server', 'client', 'other').forEach((pid) => slurm.write(`/stand-ins/refusing/${pid}`, '')),
  cancel: ({ slurm, job }) => slurm.exec('scancel', [job.id]),
  // The signal that Slurm sends shortly before the limit.
  'time limit': ({ slurm, job }) => slurm.exec('scancel', ['--batch', '--signal=USR1', job.id]),
  'full disk': ({ slurm }) => slurm.exec('dd', ['if=/dev/zero', 'of=/scratch/filler', 'bs=4k']),
  async 'controller outage'({ slurm, release }) {
    await slurm.stopController();
    release();
    await sleep(outageSeconds * 1000);
    // With -R, it keeps the partitions that were made for the profile.
    await slurm.run('slurmctld', ['-R']);
  },
};

/** Slurm's default, and an outage that outlasts it. */
export const messageTimeout = 10;
const outageSeconds = 13;

function benchmarkOf({ topology, containers, phase, fault }: Draw) {
  const paths = { runs: '/scratch/runs', images: '/scratch/images' };
  const benchmark = topologies[topology]({ containers, paths })
    .image('lab/engine:1')
    .conc([1, 2])
    .eval('gsm8k', { afterThroughput: true, threshold: 0.9 });
  if (fault !== 'hang' && fault !== 'refuse') return benchmark;
  // A job would wait a long time for these. The limit on loading is short only where it is needed, for a busy machine's sake.
  const loading = phase === 'workers' || phase === 'frontend' ? { loadStallSeconds: 12 } : {};
  return benchmark.slurm({ stallSeconds: 4, ...loading }).client({ env: { DRAIN_SECONDS: 4 } });
}

/** Returns the job once it has ended, with a copy of its run folder. It may have ended before the fault could strike. */
export async function play(draw: Draw, slurm: Slurm, folder: string) {
  const project = await projectIn(slurm, folder, [benchmarkOf(draw)]);
  const behaviour = [{ ignoreTerm: draw.phase === 'teardown' }];
  const { id } = await project.submit(undefined, { standIns, behaviour, commands: gated(draw.phase) });
  const job = new Job(slurm, id, join(folder, 'runs'));

  const isHeld = () => existsSync(slurm.path('/stand-ins/held'));
  // Slurm keeps a folder for a script while it runs. Looking there is far cheaper than asking the controller.
  const isSpooled = (node: string) => existsSync(slurm.path(`/slurm/${node}.spool/job${id.padStart(5, '0')}`));
  const hasEnded = () => existsSync(join(folder, `slurm-${id}.out`)) && !['node1', 'node2'].some(isSpooled);
  await until(() => isHeld() || hasEnded(), 200);
  const hasStruck = isHeld();
  let victim: Victim | undefined;
  const among = (...kinds: Victim['kind'][]) => {
    const possible = victimsOn(slurm).filter(({ kind }) => kinds.includes(kind));
    victim = possible[draw.victim % possible.length];
    return victim ? [victim.pid] : [];
  };
  const release = () => slurm.write('/stand-ins/go', '');
  if (hasStruck) await strikes[draw.fault]({ slurm, job, among, release });
  // A signal takes a moment to arrive, and the job must not outrun it.
  if (draw.phase === 'teardown' || (draw.fault !== 'cancel' && draw.fault !== 'time limit')) release();

  await until(hasEnded, 500);
  await job.wait();
  await slurm.run('cp', ['--archive', '/scratch/runs', folder]);
  return { job, hasStruck, victim };
}
