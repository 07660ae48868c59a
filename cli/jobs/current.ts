import { isError } from '../../dsl/diagnostic.js';
import { displayPath, Problem } from '../../dsl/problem.js';
import { printDiagnostics } from '../diagnostics.js';
import { describeDrift, filesOf } from '../generate/generate.js';
import { type LoadedPlan, loadPlan } from '../generate/load-plan.js';
import type { ProjectOptions } from '../options.js';
import { abridged } from '../table.js';

const driftShown = 10;

/** The plan, provided that the generated files are what the recipes give now. */
export async function generatedPlan(options: ProjectOptions): Promise<LoadedPlan> {
  // Equal files need no type check, since generating them took one.
  const plan = await loadPlan({ ...options, types: false });
  printDiagnostics(plan.diagnostics.filter(isError));
  const drift = describeDrift(options.out, filesOf(plan, options));
  if (drift.length === 0) return plan;
  throw new Problem(
    'stale',
    `${displayPath(options.out)} does not match the recipes, so nothing was submitted. ` +
      `Run \`npm run generate\` and review the change.\n  ${abridged(drift, driftShown).join('\n  ')}`,
  );
}
