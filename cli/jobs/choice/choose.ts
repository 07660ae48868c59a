/** From a command line to the allocations that it runs. */
import type { Spec } from '../../../dsl/builder/spec.js';
import { readOneOff } from '../../../dsl/one-off/setting.js';
import { soundAllocations } from '../../../dsl/plan.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { ProjectOptions } from '../../options.js';
import { type Amendment, amended, type Selection } from './amend.js';
import { generatedPlan, selectSound } from '../current.js';
import { Cuts, withoutCut } from './cut.js';
import { describeChanges, withSettings } from './one-offs.js';
import { allOverridden, type Overrides } from '../overrides.js';

export interface Choice {
  /** Never empty. */
  readonly allocations: readonly Allocation[];
  /** Every allocation of the project, chosen or not. */
  readonly project: readonly Allocation[];
  /** What one of them was written as. */
  specOf(allocation: Allocation): Spec;
  /** One of them after one more builder call, checked again. A call may split it, so several can come back. */
  amend(allocation: Allocation, amendment: Amendment): readonly Allocation[];
}

export interface ChoiceOptions extends Overrides, ProjectOptions {
  /** What `--set` changes is then the command's output, not a message. */
  readonly dryRun?: boolean;
}

/** The generated allocations that match the patterns, with the overrides applied. */
export async function choose(patterns: readonly string[], options: ChoiceOptions): Promise<Choice> {
  const settings = (options.set ?? []).map(readOneOff);
  const plan = await generatedPlan(options);
  const matched = selectSound(plan, patterns.map(withoutCut));
  const cuts = new Cuts(matched, patterns);
  const written: Selection = { plan, chosen: matched.filter((each) => allOverridden([each], options).length > 0) };
  const selection = settings.length > 0 ? withSettings(written, settings, options) : written;
  const allocations = allOverridden(selection.chosen, options);
  if (allocations.length === 0) {
    throw new Problem(
      'no-such-allocation',
      `There is no ${options.evalOnly ? 'eval among the chosen allocations' : 'allocation'} to submit.`,
    );
  }
  cuts.requirePoints(allocations);
  const changes = settings.length > 0 ? describeChanges(allOverridden(written.chosen, options), allocations) : [];
  if (changes.length > 0) console[options.dryRun ? 'log' : 'error'](`${changes.join('\n')}\n`);
  return {
    allocations: cuts.appliedTo(allocations),
    project: soundAllocations(plan),
    specOf: ({ name }) => selection.plan.specs.get(name)!,
    amend({ name }, amendment) {
      const chosen = selection.chosen.filter((each) => each.name === name);
      return cuts.appliedTo(allOverridden(amended({ ...selection, chosen }, amendment, options).chosen, options));
    },
  };
}
