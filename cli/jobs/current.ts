import { isError } from '../../dsl/diagnostic.js';
import { soundAllocations } from '../../dsl/plan.js';
import { displayPath, Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { printDiagnostics } from '../diagnostics.js';
import { driftOf } from '../generate/drift.js';
import { describeDrift, filesOf } from '../generate/generate.js';
import { type LoadedPlan, loadPlan } from '../generate/load-plan.js';
import type { ProjectOptions } from '../options.js';
import { checkSaysMore } from '../review/current-plan.js';
import { selectAllocations } from '../select.js';
import { abridged } from '../table.js';

const driftShown = 10;

const leftOut = `The errors above leave benchmarks out, so nothing was run. Mend them first. ${checkSaysMore}`;

/** A pattern that matches nothing may name a benchmark that an error left out. */
export function selectSound(plan: LoadedPlan, patterns: readonly string[]): Allocation[] {
  try {
    return selectAllocations(soundAllocations(plan), patterns);
  } catch (error) {
    if (!(error instanceof Problem && plan.diagnostics.some(isError))) throw error;
    throw new Problem('unsound-recipes', `${error.message}\n${leftOut}`);
  }
}

/** The plan, provided that the generated files are what the recipes give now. */
export async function generatedPlan(options: ProjectOptions): Promise<LoadedPlan> {
  // Equal files need no type check, since generating them took one.
  const plan = await loadPlan({ ...options, types: false });
  const errors = plan.diagnostics.filter(isError);
  printDiagnostics(errors);
  const drift = driftOf(options.out, filesOf(plan, options));
  if (drift.length === 0) return plan;
  // The files of a benchmark with an error look like those of one that was removed.
  if (errors.length > 0 && drift.some(({ kind }) => kind === 'orphan')) throw new Problem('unsound-recipes', leftOut);
  throw new Problem(
    'stale',
    `${displayPath(options.out)} does not match the recipes, so nothing was submitted. ` +
      `Run \`npm run generate\` and review the change.\n  ${abridged(describeDrift(options.out, drift), driftShown).join('\n  ')}`,
  );
}
