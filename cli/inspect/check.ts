import { dirname, resolve } from 'node:path';
import { isError } from '../../dsl/diagnostic.js';
import { displayPath } from '../../dsl/problem.js';
import { describeCauses } from '../causes.js';
import { explainHint, gravest, isOpenWarning } from '../diagnostics.js';
import { loadPlan } from '../generate/load-plan.js';
import { annotationOf } from '../review/annotation.js';
import { plural } from '../table.js';
import { untrackedPaths } from './untracked.js';

export interface CheckOptions {
  readonly recipes: string;
  readonly out?: string;
  readonly json?: boolean;
  readonly github?: boolean;
  readonly verbose?: boolean;
}

export async function check({ recipes, out, json, github, verbose }: CheckOptions): Promise<void> {
  const plan = await loadPlan({ recipes, out });
  const untracked = plan.workflows?.settings.sweep
    ? await untrackedPaths(plan.allocations, dirname(resolve(recipes)))
    : [];
  const diagnostics = [...plan.diagnostics, ...untracked].map(({ place, ...rest }) => ({
    ...rest,
    place: place && { ...place, file: displayPath(place.file) },
  }));
  if (json) console.log(JSON.stringify(diagnostics, undefined, 2));
  else if (github) for (const diagnostic of diagnostics) console.log(annotationOf(diagnostic));
  else for (const line of describeCauses(diagnostics, verbose)) console.log(line);

  const errors = diagnostics.filter(isError).length;
  const warnings = diagnostics.filter(isOpenWarning).length;
  const example = json || github ? undefined : gravest(diagnostics);
  console.error(
    `${plural(plan.allocations.length, 'allocation')}: ${plural(errors, 'error')}, ${plural(warnings, 'warning')}.` +
      (example ? ` ${explainHint(example)}` : ''),
  );
  if (errors > 0) process.exitCode = 1;
}
