import { identityOf } from '../../../dsl/identity.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { isMeasured } from '../../../dsl/schema/stage.js';
import { findRuns } from '../../../results/runs/find-runs.js';

/** Throws unless the allocations measure just what the runs in these folders did. */
export function requireRerun(allocations: readonly Allocation[], folders: readonly string[] = []): void {
  if (folders.length === 0) return;
  const { runs, faults } = findRuns(folders);
  if (faults[0]) throw new Problem('no-runs', faults[0].cause, { file: faults[0].folder });
  const measured = new Set(runs.flatMap(({ steps }) => steps.map(({ settings }) => settings.id)));
  const changed = allocations.find((allocation) =>
    allocation.stages.some((stage) => isMeasured(stage) && !measured.has(identityOf(allocation, stage).id)),
  );
  if (!changed) return;
  throw new Problem(
    'not-a-rerun',
    `${changed.name} now has other settings than ${folders.join(' and ')} ran with, so nothing was run. ` +
      'Restore the recipe as it was, and give the same --set and --agentx-fast as then.',
  );
}
