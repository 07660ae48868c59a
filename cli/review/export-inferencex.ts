import { isError } from '../../dsl/diagnostic.js';
import { reportErrors } from '../diagnostics.js';
import { loadPlan } from '../generate/load-plan.js';
import { selectAllocations } from '../select.js';
import { type SubmissionOptions, writeSubmission } from './checkout.js';
import { requireLoaded } from './current-plan.js';

export type ExportOptions = SubmissionOptions & { readonly recipes: string };

/** An entry is replaced whole, so a pattern chooses whole config keys, and an error leaves its whole key out. */
export async function exportInferencex(patterns: readonly string[], options: ExportOptions): Promise<void> {
  const { allocations, diagnostics } = await loadPlan({ recipes: options.recipes });
  requireLoaded(diagnostics);
  const keyOf = new Map(allocations.map(({ name, labels }) => [name, labels.configKey]));
  const keys = new Set(selectAllocations(allocations, patterns).map(({ name }) => keyOf.get(name)));
  const errors = diagnostics.filter(
    (each) => isError(each) && each.allocations.some((name) => keys.has(keyOf.get(name))),
  );
  reportErrors(errors);
  for (const key of errors.flatMap((error) => error.allocations.map((name) => keyOf.get(name)))) {
    if (keys.delete(key)) console.error(`${key} is left out for its errors.`);
  }
  writeSubmission(
    allocations.filter(({ labels }) => keys.has(labels.configKey)),
    options,
  );
}
