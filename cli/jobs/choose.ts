/** From a command line to the allocations that it runs. */
import { soundAllocations } from '../../dsl/plan.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { ProjectOptions } from '../options.js';
import { selectAllocations } from '../select.js';
import { type Amendment, amended, type Selection } from './amend.js';
import { generatedPlan } from './current.js';
import { overridden, type Overrides } from './overrides.js';

export interface Choice {
  /** Never empty. */
  readonly allocations: readonly Allocation[];
  /** One of them after one more builder call, checked again. A call may split it, so several can come back. */
  amend(allocation: Allocation, amendment: Amendment): readonly Allocation[];
}

/** The generated allocations that match the patterns, with the overrides applied. */
export async function choose(patterns: readonly string[], options: Overrides & ProjectOptions): Promise<Choice> {
  const plan = await generatedPlan(options);
  const selection: Selection = { plan, chosen: selectAllocations(soundAllocations(plan), patterns) };
  const finished = ({ chosen }: Selection): Allocation[] => chosen.flatMap((each) => overridden(each, options) ?? []);
  const allocations = finished(selection);
  if (allocations.length === 0) {
    throw new Problem(
      'no-such-allocation',
      `There is no ${options.evalOnly ? 'eval among the chosen allocations' : 'allocation'} to submit.`,
    );
  }
  return {
    allocations,
    amend({ name }, amendment) {
      const chosen = selection.chosen.filter((each) => each.name === name);
      return finished(amended({ ...selection, chosen }, amendment, options));
    },
  };
}
