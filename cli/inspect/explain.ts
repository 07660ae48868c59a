import { closest } from 'fastest-levenshtein';
import { isError } from '../../dsl/diagnostic.js';
import { describeMemory } from '../../dsl/memory/describe.js';
import { Problem } from '../../dsl/problem.js';
import { toYaml } from '../../generators/yaml.js';
import { printDiagnostics, reportErrors } from '../diagnostics.js';
import { loadPlan } from '../generate/load-plan.js';
import { summaryOf } from './summary.js';

export interface ExplainOptions {
  readonly recipes: string;
  readonly json?: boolean;
}

function named(names: readonly string[], wanted: string): string {
  const found = names.includes(wanted) ? [wanted] : names.filter((name) => name.includes(wanted));
  if (found.length === 1) return found[0]!;
  if (found.length > 1) {
    const some = found.slice(0, 10).join('\n  ');
    throw new Problem('ambiguous-name', `${found.length} allocations match ${wanted}. Name one, such as:\n  ${some}`);
  }
  const guess = names.length > 0 ? ` Did you mean ${closest(wanted, names)}?` : '';
  throw new Problem('unknown-name', `No allocation is named ${wanted}.${guess} \`benchsmith list\` shows them all.`);
}

export async function explain(wanted: string, { recipes, json }: ExplainOptions): Promise<void> {
  const plan = await loadPlan({ recipes });
  reportErrors(plan.diagnostics);
  const names = plan.allocations.map(({ name }) => name);
  const name = named(names, wanted);
  const allocation = plan.allocations[names.indexOf(name)]!;
  const { cluster, ...summary } = summaryOf(allocation);
  const files = plan.files.get(name)?.map(({ path }) => path);
  const explained = { ...summary, files, memory: describeMemory(allocation), ...allocation };
  process.stdout.write(json ? `${JSON.stringify(explained, undefined, 2)}\n` : toYaml(explained));
  printDiagnostics(plan.diagnostics.filter((each) => !isError(each) && each.allocations.includes(name)));
}
