import { isError } from '../../dsl/diagnostic.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { printDiagnostics } from '../diagnostics.js';
import { type LoadOptions, loadPlan } from '../generate/load-plan.js';
import { plural } from '../table.js';

/** Every allocation of the recipes, or a failure: a benchmark that did not load must not read as one removed. */
export async function currentPlan(options: LoadOptions): Promise<readonly Allocation[]> {
  const { allocations, diagnostics } = await loadPlan(options);
  const errors = diagnostics.filter(isError);
  if (errors.length === 0) return allocations;
  printDiagnostics(errors);
  throw new Problem('unsound-recipes', `The recipes have ${plural(errors.length, 'error')}. Mend them first.`);
}
