/**
 * Draws a topology, a container runtime, a phase and a fault. Each draw has its own cluster, with stand-in engines and
 * clients. Its job is held in that phase until the fault has struck, and then the laws of `checkLaws` must hold.
 *
 * By default there is one draw of each fault. To run more, or one of them again:
 *
 *     FAULT_DRAWS=210 FAULT_SEED=3 npx vitest run --project cluster drawn-faults
 *     FAULT_DRAWS=210 FAULT_SEED=3 npx vitest run --project cluster drawn-faults -t 'draw 52:'
 */
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ExpectStatic, test } from 'vitest';
import { parseRunStatus } from '../../dsl/schema/run-status.js';
import { collect, isSound } from '../../results/collect.js';
import { type Draw, draws, phases } from './draws/draws.js';
import { messageTimeout, play, type Victim } from './draws/play.js';
import { Slurm } from './support/slurm.js';
import { hasCluster } from './support/use-slurm.js';

// This seed's first draws strike in five phases of four topologies.
const { FAULT_DRAWS, FAULT_SEED = '2294' } = process.env;
const drawn = draws(Number(FAULT_SEED), FAULT_DRAWS ? Number(FAULT_DRAWS) : undefined);

function canBeTraced({ topology, phase, fault }: Draw, { kind, step }: Victim): boolean {
  // These are no process of the benchmark's.
  if (kind === 'other' || step === 'nodes') return false;
  // TensorRT-LLM counts no tokens, so a client that hangs looks like a worker that sits on its requests.
  if (fault === 'hang' && kind === 'client') return topology !== 'an MPI worker';
  // A router that never worked looks like prefill and decode workers that cannot reach each other.
  if (fault === 'refuse' && phase === 'frontend' && step === 'frontend') return topology === 'two workers on a node';
  return true;
}

async function checkLaws(draw: Draw, slurm: Slurm, folder: string, expect: ExpectStatic): Promise<void> {
  const { job, hasStruck, victim } = await play(draw, slurm, folder);
  const story = `\n${JSON.stringify({ hasStruck, victim })}\n${job.output}`;
  const law = (name: string, value: unknown) => expect.soft(value, `${name}${story}`);
  const { state, failure, points } = parseRunStatus(job.read('status.json'), 'status.json');
  const collection = await collect([job.folder]);
  const passed = points.map(({ status }) => status === 'passed');
  const { fault, phase } = draw;
  const finished = hasStruck ? Math.min(3, Math.max(0, phases.indexOf(phase) - phases.indexOf('first point'))) : 0;

  law('nothing is left running', await slurm.leftovers()).toEqual([]);
  law('no container is left unpacked', slurm.containerRoots()).toEqual([]);

  law('finished points are kept', passed.slice(0, finished)).not.toContain(false);
  const collected = [...collection.points, ...collection.evals].map(({ status }) => status === 'passed');
  law('collect finds the same points', collected).toEqual(passed);

  if (job.state === 'COMPLETED') law('Slurm is green only if the job is', state).toBe('passed');
  if (state === 'passed') {
    law('green only if every point is sound', [...passed, isSound(collection)]).toEqual([true, true, true, true]);
  } else {
    law('a cause is named', failure?.cause ?? '').toMatch(/^(?!The script stopped|Traceback)./);
  }
  // Only a very busy machine ends a job before that.
  if (!hasStruck) return console.warn(`The fault did not strike.${story}`);

  if (victim?.kind === 'server') law('no point passes without its server', passed.slice(finished)).not.toContain(true);
  if (fault === 'controller outage') law('a passing fault kills no job', state).toBe('passed');
  if (state === 'passed') return;
  if (fault === 'cancel') law('a cancelled job says so', state).toBe('cancelled');
  if (fault === 'time limit') law('a job out of time says so', state).toBe('timeout');
  if (fault === 'full disk') law('the disk is named', failure?.cause).toMatch(/No space left|is full/);
  if (victim && canBeTraced(draw, victim)) law('its victim is blamed', failure?.process).toBe(victim.step);
  if (phase !== 'nodes') law('no healthy node is blamed', failure?.fault).not.toBe('node');
}

const titled = drawn.map((draw, index) => {
  const { fault, phase, topology, containers } = draw;
  return [`draw ${index + 1}: ${fault} in ${phase}, of ${topology}, containers: ${containers}`, draw] as const;
});

test.runIf(hasCluster()).concurrent.for(titled)('%s', async ([, draw], { expect, onTestFinished }) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'benchsmith-')));
  const slurm = new Slurm();
  onTestFinished(() => slurm.stop().then(() => rmSync(folder, { recursive: true })));
  await slurm.start({ nodes: 2, ...(draw.fault === 'controller outage' && { messageTimeout }) });
  await checkLaws(draw, slurm, folder, expect);
});
