import { isError } from '../../dsl/diagnostic.js';
import { describeMemory } from '../../dsl/memory/describe.js';
import { toYaml } from '../../generators/yaml.js';
import { printDiagnostics } from '../diagnostics.js';
import type { LoadedPlan } from '../generate/load-plan.js';
import { summaryOf } from './summary.js';

/** Prints one allocation with every setting resolved, and then its warnings and notes. */
export function printAllocation(plan: LoadedPlan, name: string, json = false): void {
  const allocation = plan.allocations.find((each) => each.name === name)!;
  const { cluster, ...summary } = summaryOf(allocation);
  const files = plan.files.get(name)?.map(({ path }) => path);
  const explained = { ...summary, files, memory: describeMemory(allocation), ...allocation };
  process.stdout.write(json ? `${JSON.stringify(explained, undefined, 2)}\n` : toYaml(explained));
  printDiagnostics(plan.diagnostics.filter((each) => !isError(each) && each.allocations.includes(name)));
}
