import { isEvalOnly } from '../../../dsl/allocation.js';
import { serverDifferences } from '../../../dsl/identity.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { quote } from '../../../generators/quote.js';
import type { ProjectOptions } from '../../options.js';
import { abridged } from '../../table.js';
import { type Choice, choose } from '../choice/choose.js';
import { projectFlagsOf } from '../find-jobs.js';
import { contextOf, fitted } from './fit.js';
import { awaitHold, describeTimeLeft, setFlagsOf } from './holder.js';
import { launch } from '../launchers.js';
import { type Overrides, recordOf } from '../overrides.js';
import { clock } from '../progress.js';
import { discard, emptySnapshot, fill } from '../snapshot.js';
import { announce } from '../submit.js';

export interface ServeOptions extends Pick<Overrides, 'set'>, ProjectOptions {
  /** Seconds. */
  readonly for: number;
  readonly idle: number;
}

/** For the checks before the servers start, and the teardown. */
const marginSeconds = 300;

/** The allocation whose servers can run all the others. */
function hostAmong(choice: Choice): Allocation {
  const loads = choice.allocations.filter((each) => !isEvalOnly(each));
  // Evals make do with the servers of their benchmarks.
  const candidates = loads.length > 0 ? loads : choice.allocations;
  const [widest, ...others] = candidates.toSorted((a, b) => contextOf(b) - contextOf(a) || 0);
  try {
    for (const other of others) fitted(choice, other, widest!, widest!.name);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const names = abridged(
      candidates.map(({ name }) => name),
      5,
    );
    throw new Problem(
      'several-servers',
      `A job holds one deployment, and these ask for several. Name one of ${names.join(', ')}.`,
    );
  }
  return widest!;
}

/** Some engines trace only if told so at launch, so the servers are told if a benchmark could ask them for a profile. */
export function readyToProfile(host: Allocation, { allocations, project }: Choice): Allocation {
  const isAlikeButForContext = (other: Allocation): boolean =>
    serverDifferences(host, other).every((change) => change.old === contextOf(host) && change.new === contextOf(other));
  const profiles = ({ deployment }: Allocation): boolean => deployment.profiledSteps !== undefined;
  const asker = [host, ...allocations].find(profiles) ?? project.filter(profiles).find(isAlikeButForContext);
  return { ...host, deployment: { ...host.deployment, profiledSteps: asker?.deployment.profiledSteps } };
}

/** Its servers alone, with a time limit that fits their load and their hold. */
function held(allocation: Allocation, seconds: number, idleSeconds: number): Allocation {
  const { cluster, slurm } = allocation;
  const timeLimit = clock(slurm.readySeconds + seconds + marginSeconds);
  // A raw directive beats the limit.
  const raw = 'time' in { ...cluster.slurm.directives, ...slurm.directives } && { time: timeLimit };
  const limited = { ...slurm, timeLimit, directives: { ...slurm.directives, ...raw } };
  return { ...allocation, stages: [], power: undefined, slurm: limited, hold: { seconds, idleSeconds } };
}

export async function serve(patterns: readonly string[], options: ServeOptions): Promise<void> {
  const { out } = options;
  const choice = await choose(patterns, options);
  const allocation = held(readyToProfile(hostAmong(choice), choice), options.for, options.idle);
  announce([allocation], out);
  const snapshot = emptySnapshot(allocation, out, 'sbatch');
  try {
    fill(snapshot, 'sbatch');
    const job = await launch(snapshot, { via: 'sbatch', overrides: recordOf(options) });
    const flags = projectFlagsOf(out);
    console.error(`Submitted ${job.id} ${job.name}. To end it: benchsmith cancel${flags} ${job.id}`);
    const hold = await awaitHold(job, out);
    console.error(`Job ${job.id} holds its servers: ${describeTimeLeft(hold)}.`);
    console.error(`To use them: benchsmith run${flags} ${quote(job.name)} --on ${job.id}${setFlagsOf(job)}`);
    console.log(hold.endpoint);
  } finally {
    discard(snapshot);
  }
}
