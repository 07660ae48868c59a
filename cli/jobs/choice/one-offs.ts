/** Applies `--set` to a choice, and says what it changes. */
import { isEvalOnly } from '../../../dsl/allocation.js';
import { canonicalJson, groupBy, mapValues } from '../../../dsl/data.js';
import { diffPlans } from '../../../dsl/diff/diff.js';
import { settingsOf } from '../../../dsl/identity.js';
import { withOneOffs } from '../../../dsl/one-off/apply.js';
import { labelOf, type OneOff, siteOf } from '../../../dsl/one-off/setting.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { printDiagnostics } from '../../diagnostics.js';
import type { ProjectOptions } from '../../options.js';
import { sectionLines } from '../../review/format-diff.js';
import { sectionsOf } from '../../review/statements.js';
import { type Amendment, amended, previewed, type Selection } from './amend.js';
import { allOverridden, type Overrides } from '../overrides.js';

const amendmentOf = (settings: readonly OneOff[]): Amendment => ({
  label: labelOf(settings),
  call: (benchmark, allocations) => withOneOffs(benchmark, settings, allocations),
  replaces: (['conc', 'repeat'] as const).filter((field) =>
    settings.some(({ keys }) => keys.join('.').replace(/^(fixedSeq|agentic)\./, '') === field),
  ),
});

/** All that decides each benchmark's jobs, by its name. */
function effectsOf(allocations: readonly Allocation[]): Record<string, string> {
  const effectOf = (allocation: Allocation): unknown[] => [
    allocation.waivers,
    allocation.stages.map((stage) =>
      [...settingsOf({ ...allocation, stages: [stage] })].sort(([a], [b]) => (a < b ? -1 : 1)),
    ),
  ];
  const benchmarks = Object.fromEntries(groupBy(allocations, ({ benchmark }) => benchmark));
  return mapValues(benchmarks, (own) => canonicalJson(own.map(effectOf)));
}

/** A setting that changes nothing is only a warning, since a loop over values often includes the recipe's own. */
export function withSettings(
  selection: Selection,
  settings: readonly OneOff[],
  options: Overrides & ProjectOptions,
): Selection {
  const result = amended(selection, amendmentOf(settings), options);
  const effects = effectsOf(allOverridden(result.chosen, options));
  for (const setting of settings) {
    const others = amendmentOf(settings.filter((each) => each !== setting));
    const without = effectsOf(allOverridden(previewed(selection, others, options), options));
    const allocations = Object.keys(effects).filter((benchmark) => effects[benchmark] === without[benchmark]);
    const message =
      'This changes nothing: the value is already so, or another setting beats it. `benchsmith explain` shows them.';
    if (allocations.length > 0)
      printDiagnostics([{ code: 'no-change', severity: 'warning', message, place: siteOf(setting)(), allocations }]);
  }
  return result;
}

/** The chosen allocation that is most like a new one, which may be a part of it or several of them merged. */
function originOf(now: Allocation, before: readonly Allocation[]): Allocation | undefined {
  const alike = before.filter((each) => each.benchmark === now.benchmark && isEvalOnly(each) === isEvalOnly(now));
  const sharesPoint = ({ stages }: Allocation): boolean =>
    stages[0]!.conc.some((conc) => now.stages[0]!.conc.includes(conc));
  return alike.find(({ name }) => name === now.name) ?? alike.find(sharesPoint) ?? alike[0];
}

/** In the words of `diff`. */
export function describeChanges(before: readonly Allocation[], after: readonly Allocation[]): string[] {
  const origins = after.map((now) => ({ ...(originOf(now, before) ?? now), name: now.name }));
  return sectionsOf(diffPlans(origins, after)).flatMap(sectionLines);
}
