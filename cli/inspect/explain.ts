import { closest } from 'fastest-levenshtein';
import { isError } from '../../dsl/diagnostic.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { toYaml } from '../../generators/yaml.js';
import { printDiagnostics, reportErrors } from '../diagnostics.js';
import { loadPlan } from '../generate/load-plan.js';
import { summaryOf } from './summary.js';

export interface ExplainOptions {
  readonly recipes: string;
  readonly json?: boolean;
}

function named(allocations: readonly Allocation[], name: string): Allocation {
  const exact = allocations.find((allocation) => allocation.name === name);
  const [first, ...others] = exact ? [exact] : allocations.filter((allocation) => allocation.name.includes(name));
  if (first && others.length === 0) return first;
  if (first) {
    const some = [first, ...others.slice(0, 9)].map((allocation) => `\n  ${allocation.name}`).join('');
    throw new Problem('ambiguous-name', `${others.length + 1} allocations match ${name}. Name one, such as:${some}`);
  }
  const guess =
    allocations.length > 0
      ? ` Did you mean ${closest(
          name,
          allocations.map((allocation) => allocation.name),
        )}?`
      : '';
  throw new Problem('unknown-name', `No allocation is named ${name}.${guess} \`benchsmith list\` shows them all.`);
}

export async function explain(name: string, { recipes, json }: ExplainOptions): Promise<void> {
  const plan = await loadPlan({ recipes });
  reportErrors(plan.diagnostics);
  const allocation = named(plan.allocations, name);
  const { cluster, ...summary } = summaryOf(allocation);
  const files = plan.files.get(allocation.name)?.map(({ path }) => path);
  const explained = { ...summary, files, ...allocation };
  process.stdout.write(json ? `${JSON.stringify(explained, undefined, 2)}\n` : toYaml(explained));
  printDiagnostics(
    plan.diagnostics.filter((diagnostic) => !isError(diagnostic) && diagnostic.allocations.includes(allocation.name)),
  );
}
