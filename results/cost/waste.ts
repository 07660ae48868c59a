/** The hours that an option of benchsmith could have saved, and that option. */
import type { Account, Entry } from './ledger.js';

export const remedies = {
  'Jobs that failed before any point passed':
    'Use submit --canary, so that one job fails for all that share its risk. prepare finds a bad image or flag without GPUs.',
  'Faults of nodes': 'Use submit --retry, which sends the missing points once more without that node.',
  'Faults of Slurm': 'Use submit --resume once Slurm answers again. It sends only the missing points.',
  'Points that failed':
    'Find the cause on the same servers with submit --hold-on-failure, then run only what is missing with submit --resume. .slurm({ stallSeconds }) ends a hang sooner.',
  'Jobs that reached their time limit':
    'Allow enough time with .slurm({ timeLimit }), which submit --dry-run estimates, and go on with submit --resume.',
  'Jobs that were cancelled': 'Check a sweep first with submit --dry-run, and go on with submit --resume.',
  'Points that were measured again':
    'Unless you meant to repeat them, use submit --resume, which leaves out the points that have passed.',
  'Fetching images, weights and packages': 'Run prepare first, or use submit --prepare. It fetches without GPUs.',
  'Server start-up':
    'Load once for several workloads with shareServers(), or with serve and run while tuning. paths.compileCache keeps compiled kernels between jobs.',
  'Measurements spoilt by compiling': 'Keep paths.compileCache between sweeps, so that later jobs start warm.',
  'Idle held servers': 'Release them sooner with a shorter serve --idle or submit --hold-on-failure, or with cancel.',
};

export type Waste = keyof typeof remedies;

/** Warm-up and teardown are the price of a sound point, so they are no waste in a job that gave one. */
export function wasteOf(
  { run, outcome, failure, yielded, entries }: Account,
  { use, seconds }: Entry,
): Waste | undefined {
  if (use === 'idle servers') return 'Idle held servers';
  const hasServed =
    entries.some(({ phase, use }) => phase === 'hold' || use === 'custom workloads') && run.steps.length === 0;
  const isRejected = outcome === 'passed' && entries.some(({ use }) => use === 'failed points');
  const hasFailed = isRejected || ['failed', 'timeout', 'cancelled'].includes(outcome);
  const isLost = yielded === 'nothing' && !hasServed && hasFailed;
  if (isLost || use === 'failed points') {
    if (failure?.fault === 'node') return 'Faults of nodes';
    if (failure?.fault === 'slurm') return 'Faults of Slurm';
    if (outcome === 'timeout') return 'Jobs that reached their time limit';
    if (outcome === 'cancelled') return 'Jobs that were cancelled';
    // A canary would have passed, or is not for such a run.
    const isOwnFailure = isRejected || run.heldBy || run.url || entries.some(({ phase }) => /^eval\b/.test(phase));
    return isLost && !isOwnFailure ? 'Jobs that failed before any point passed' : 'Points that failed';
  }
  if (yielded === 'replaced' || use === 'replaced points') return 'Points that were measured again';
  if (use === 'compiling') return 'Measurements spoilt by compiling';
  // A run on others' servers loads nothing.
  if (run.heldBy || run.url) return undefined;
  // In under a second it only found what was there.
  if (use === 'fetching') return seconds < 1 ? undefined : 'Fetching images, weights and packages';
  return use === 'start-up' ? 'Server start-up' : undefined;
}
