/** `submit --retry`: a job that a node failed is sent once more, without that node and with only its missing points. */
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Job } from '../job.js';
import { asCollected, remaining } from '../resume.js';
import { call } from '../slurm.js';
import { emptySnapshot, fill, type Snapshot } from '../snapshot.js';
import type { Sighting } from '../state.js';
import type { Via } from '../submission.js';

/** A job that had already failed by itself is not excused by losing a node afterwards. */
function isNodesFault({ state, status, slurmState }: Sighting): boolean {
  const fault = status?.failure?.fault;
  const isLost = slurmState === 'NODE_FAIL' || slurmState === 'BOOT_FAIL';
  return state !== 'passed' && (fault === 'node' || (isLost && fault !== 'benchmark'));
}

/** A job that died with its node could not name it. */
async function nodesAtFault({ status }: Sighting): Promise<string[]> {
  const named = status?.failure?.fault === 'node' && status.failure.node;
  if (named) return named.split(',');
  const nodes = status?.nodes ?? [];
  if (nodes.length < 2) return nodes;
  const args = ['--noheader', '--Node', '--states=down,fail,no_respond', `--nodes=${nodes.join(',')}`, '--format=%N'];
  const { stdout } = await call('sinfo', args).catch(() => ({ stdout: '' }));
  return nodes.filter((node) => stdout.split('\n').includes(node));
}

export class Retries {
  /** Every later job is kept off these. */
  readonly badNodes = new Set<string>();
  readonly #firstTries = new Map<Job, Snapshot>();
  /** By allocation. */
  readonly #latest = new Map<string, Job>();

  constructor(
    private readonly out: string,
    private readonly via: Via,
  ) {}

  note(snapshot: Snapshot, job: Job): void {
    if (!this.#latest.has(job.name)) this.#firstTries.set(job, snapshot);
    this.#latest.set(job.name, job);
  }

  /** Whether a second try speaks for it. */
  isReplaced(job: Job): boolean {
    return this.#firstTries.has(job) && this.#latest.get(job.name) !== job;
  }

  /** What to submit in place of a job that has ended, if anything. */
  async secondTry(ended: Sighting): Promise<Snapshot | undefined> {
    if (!isNodesFault(ended)) return undefined;
    const nodes = await nodesAtFault(ended);
    for (const node of nodes) this.badNodes.add(node);
    const first = this.#firstTries.get(ended.job);
    const [left] = first ? remaining([first.allocation], await asCollected([ended])) : [];
    if (!first || !left) return undefined;
    const second = emptySnapshot(left, this.out, this.via);
    // The checkout may have changed since.
    const inputs = join(first.folder, 'inputs');
    if (existsSync(inputs)) cpSync(inputs, join(second.folder, 'inputs'), { recursive: true });
    fill(second, this.via);
    const without = nodes.length > 0 ? `, without ${nodes.join(', ')}` : '';
    console.error(`A node failed ${ended.job.id} ${left.name}. Sending what is missing again${without}.`);
    return second;
  }
}
