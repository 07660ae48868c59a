import { groupBy } from '../dsl/data.js';
import type { Named, Result } from './result.js';

/** What one allocation measured with one set of settings, in however many jobs. */
type Part = readonly [Result, ...Result[]];

/**
 * A benchmark has one set of settings for each allocation and each concurrency, and one image throughout. So flags that
 * depend on the concurrency make no variants.
 */
function clash(part: Part, other: Part): boolean {
  const [a, b] = [part[0], other[0]];
  if (a.step.settings.id === b.step.settings.id) return false;
  return (
    a.run.allocation === b.run.allocation ||
    a.step.labels.image !== b.step.labels.image ||
    part.some(({ conc }) => other.some((result) => result.conc === conc))
  );
}

/** The number of settings in which two parts differ. */
export function differences([a]: Part, [b]: Part): number {
  // A plan and a recipe spell the same settings differently.
  if (a.step.settings.id === b.step.settings.id) return 0;
  const [ours, theirs] = [a.step.settings.values, b.step.settings.values];
  return Object.keys({ ...ours, ...theirs }).filter((name) => ours[name] !== theirs[name]).length;
}

/** Splits one benchmark's results, oldest first, into the versions of it that were run. */
function variantsOf(results: readonly Result[]): Result[][] {
  const parts = [...groupBy(results, ({ run, step }) => `${run.allocation}\0${step.settings.id}`).values()];
  const contested = new Set(parts.filter((part) => parts.some((other) => clash(part, other))));
  if (contested.size === 0) return [[...results]];
  const variants: Part[][] = [];
  // The parts that clash found the variants, so that the others can choose among them all.
  for (const part of new Set([...contested, ...parts])) {
    const distance = (variant: Part[]): number => Math.min(...variant.map((other) => differences(part, other)));
    const [nearest] = variants
      .filter((variant) => !variant.some((other) => clash(part, other)))
      .sort((a, b) => distance(a) - distance(b));
    if (nearest) nearest.push(part);
    else variants.push([part]);
  }
  return variants.map((variant) => variant.flat());
}

const stageOf = ({ run, step }: Result): string =>
  [run.benchmark, step.labels.runner, step.kind === 'eval' ? step.suite : step.workload].join('\0');

/** Gives each result its series, and sorts by that and the concurrency. */
export function named<T extends Result>(results: readonly T[]): Named<T>[] {
  const suffixes = new Map<Result, string>();
  for (const stage of groupBy(results, stageOf).values()) {
    const variants = variantsOf(stage);
    if (variants.length === 1) continue;
    variants.forEach((variant, index) => variant.forEach((result) => suffixes.set(result, ` (variant ${index + 1})`)));
  }
  const order = new Intl.Collator('en', { numeric: true });
  return results
    .map((result) => ({ ...result, series: result.run.benchmark + (suffixes.get(result) ?? '') }))
    .sort((a, b) => order.compare(a.series, b.series) || a.conc - b.conc);
}
