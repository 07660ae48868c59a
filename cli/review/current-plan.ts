import { type Diagnostic, isError } from '../../dsl/diagnostic.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { printDiagnostics } from '../diagnostics.js';
import { type LoadOptions, loadPlan } from '../generate/load-plan.js';
import { plural } from '../table.js';

/** For commands that skip the type check. */
export const checkSaysMore = '`benchsmith check` also checks types, and suggests the right name for a misspelt one.';

/** A benchmark that did not load must not read as one that was removed. */
export function requireLoaded(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter((each) => isError(each) && each.allocations.length === 0);
  if (errors.length === 0) return;
  printDiagnostics(errors);
  throw new Problem(
    'unsound-recipes',
    `The recipes have ${plural(errors.length, 'error')}. Mend them first. ${checkSaysMore}`,
  );
}

/** Every allocation of the recipes. Judging them is left to `check`, so that a faulty change can still be reviewed. */
export async function currentPlan({ recipes, out, srtLayout }: LoadOptions): Promise<readonly Allocation[]> {
  const { allocations, diagnostics } = await loadPlan({ recipes, out, srtLayout, types: false, checks: false });
  requireLoaded(diagnostics);
  return allocations;
}
