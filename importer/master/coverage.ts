// How much of the master configs an import holds.
import { groupBy } from '../../dsl/data.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { note } from '../diagnostics.js';
import type { Imported } from '../translate/translate.js';
import type { MasterKey } from './entries.js';

/** Each reads after "keys", and has a remedy. */
const causes = {
  singleNode: ['on one node name no recipe', 'They run Bash scripts. A later InferenceX has recipes for those.'],
  multinode: ['on several nodes name no recipe', 'They run Bash scripts. Write them by hand.'],
  elsewhere: ['name recipes that are not among these', 'Give import those recipes too.'],
  failed: ['could not be read, or their recipes could not', 'See the errors.'],
  unfit: ['have points that no variant of their recipe is for', 'Add the variants, or remove the points.'],
} as const;

export interface KeyCoverage {
  readonly key: string;
  readonly isImported: boolean;
  /** Why it, or a part of it, was not. */
  readonly cause?: (typeof causes)[keyof typeof causes];
}

/** `outcomes` has the points whose recipe was among those given, with what a gap in one would mean. */
export function coverageOf(
  keys: readonly MasterKey[],
  benchmarks: readonly Imported[],
  outcomes: ReadonlyMap<unknown, 'failed' | 'unfit'>,
): KeyCoverage[] {
  const byPoint = groupBy(
    benchmarks.flatMap(({ source }) => source.entry ?? []),
    ({ point }) => point,
  );
  return keys.map(({ key, entries, unnamed, isMultinode }) => {
    const gap = entries?.find(({ point, conc }) =>
      conc.some((level) => !byPoint.get(point)?.some((one) => one.conc.includes(level))),
    );
    const scripted = unnamed > 0 ? (isMultinode ? 'multinode' : 'singleNode') : undefined;
    const cause = !entries ? 'failed' : gap ? (outcomes.get(gap.point) ?? 'elsewhere') : scripted;
    return { key, isImported: !!entries?.some(({ point }) => byPoint.has(point)), cause: cause && causes[cause] };
  });
}

export function coverageNotes(coverage: readonly KeyCoverage[]): Diagnostic[] {
  return [...groupBy(coverage, ({ cause }) => cause)].flatMap(([cause, all]) => {
    const names = all.map(({ key, isImported }) => (isImported ? `${key} (in part)` : key)).join(', ');
    return cause ? note({ code: 'keys-not-imported', message: `These keys ${cause[0]}. ${cause[1]} ${names}` }) : [];
  });
}
