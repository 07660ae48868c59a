/**
 * `submit --canary`: which job each of the others waits for. The canary's own job does the rest. Until its script has
 * started, the others have a plain `afterok` on it, so a node that is lost before then cancels them all.
 */
import { dirname } from 'node:path';
import { Problem } from '../../../dsl/problem.js';
import { type RiskGroup, riskGroups, riskOf } from '../../../dsl/risk.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { unmet } from '../../../results/runs/awaited.js';
import { abridged, plural } from '../../table.js';
import { type After, awaitedFrom, requireRoomToWait } from './after.js';
import { allocationIn, type Job } from '../job.js';
import type { Sighting } from '../state.js';
import type { Via } from '../submission.js';

const namesShown = 10;

function provenRisks(earlier: readonly Sighting[]): Set<string> {
  const passed = earlier.filter(({ points }) => points.some(({ status }) => status === 'passed'));
  const ran = passed.flatMap(({ job }) => allocationIn(job.folder) ?? allocationIn(job.submitted?.snapshot) ?? []);
  // The servers of `run --url` were not started from the allocation.
  return new Set(ran.filter(({ server }) => !server).map(riskOf));
}

export class Canaries {
  readonly #groups: readonly RiskGroup[];
  /** By risk. */
  readonly #sent = new Map<string, Job>();
  readonly #risks: ReadonlySet<string>;

  /** A risk on which one of the `earlier` jobs passed a point needs no canary. */
  constructor(allocations: readonly Allocation[], earlier: readonly Sighting[], via: Via) {
    if (via !== 'sbatch') {
      throw new Problem(
        'unsupported',
        `A job under ${via} cannot tell Slurm of its first point, so it cannot be a canary. Leave out --canary or --via.`,
      );
    }
    const proven = provenRisks(earlier);
    this.#groups = riskGroups(allocations.filter((each) => !proven.has(riskOf(each))));
    this.#risks = new Set(this.#groups.map(({ canary }) => riskOf(canary)));
    for (const { followers } of this.#groups) followers.forEach(requireRoomToWait);
  }

  describe(): string {
    const lines = this.#groups.map(({ canary, followers }) => {
      const names = followers.map(({ name }) => name);
      return `${canary.name} is the canary for ${plural(names.length, 'job')}: ${abridged(names, namesShown).join(', ')}`;
    });
    return lines.join('\n') || 'No job needs a canary: no two share a risk that has yet to pass a point.';
  }

  /** Canaries go first and followers last. If a node fails a canary, its first follower takes its place. */
  inOrder(allocations: readonly Allocation[]): Allocation[] {
    const canaries = this.#groups.map(({ canary }) => canary);
    const followers = this.#groups.flatMap((group) => group.followers);
    return [...new Set([...canaries, ...allocations.filter((each) => !followers.includes(each)), ...followers])];
  }

  after(allocation: Allocation): After[] {
    const job = this.#sent.get(riskOf(allocation));
    return job ? [{ job, as: 'canary' }] : [];
  }

  /** A job that waits for no canary becomes one, unless its risk is proven. So a canary that a node failed is replaced. */
  note(allocation: Allocation, job: Job): void {
    const risk = riskOf(allocation);
    const canary = this.#sent.get(risk);
    if (!this.#risks.has(risk) || job.submitted?.record.after?.some(({ as }) => as === 'canary')) return;
    const runs = dirname(job.folder);
    if (!canary || unmet(runs, [awaitedFrom(runs, { job: canary, as: 'canary' })]).length > 0)
      this.#sent.set(risk, job);
  }
}
