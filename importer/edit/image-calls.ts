/** Chooses where to add `.image()` calls, for an image that no recipe spells out. */
import { groupBy } from '../../dsl/data.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Site } from './image-sites.js';
import type { SourceEdit } from './source-edit.js';

interface Passage {
  readonly site: Site;
  readonly allocation: Allocation;
  readonly decides: boolean;
}

const tracer = 'bump-site-';

/** One trial edit that shows which allocations pass through each site: waivers reach allocations, and change nothing. */
export function tracerEdits(sites: readonly Site[]): SourceEdit[] {
  return sites.map((site, index) => site.append(`.waive('${tracer}${index}', 'trace')`));
}

/** The sites that an allocation passed through. A call there decides its image unless a later `.image()` follows. */
function passagesOf(allocation: Allocation, sites: readonly Site[]): Passage[] {
  const passed = Object.keys(allocation.waivers)
    .filter((code) => code.startsWith(tracer))
    .map((code) => sites[Number(code.slice(tracer.length))]!);
  const lastImage = passed.findLastIndex(({ setsImage }) => setsImage);
  return passed.map((site, index) => ({ site, allocation, decides: index >= lastImage }));
}

type ImageOf = (allocation: Allocation) => string | undefined;

/** The argument that gives each allocation its image, where a literal or a test for speculation can. */
function argumentFor(allocations: readonly Allocation[], wanted: ImageOf): string | undefined {
  const sole = (some: readonly Allocation[]): string | undefined => {
    const [image, ...others] = new Set(some.map(wanted));
    return others.length === 0 && image?.match(/^[^'"\\]+$/) ? `'${image}'` : undefined;
  };
  const drafting = sole(allocations.filter(({ deployment }) => deployment.speculation));
  const plain = sole(allocations.filter(({ deployment }) => !deployment.speculation));
  return sole(allocations) ?? (drafting && plain && `({ speculation }) => (speculation ? ${drafting} : ${plain})`);
}

/** Few calls, and plain ones first, that give the `traced` allocations the images that they should have. */
export function imageCalls(
  sites: readonly Site[],
  traced: readonly Allocation[],
  current: ImageOf,
  wanted: ImageOf,
): SourceEdit[] {
  const passages = traced.flatMap((allocation) => passagesOf(allocation, sites));
  const choices = [...groupBy(passages, ({ site }) => site)]
    .map(([site, passing]) => ({
      site,
      // Even those that override it must want it, or a shared base would name an image that is wrong for some.
      argument:
        argumentFor(
          passing.map(({ allocation }) => allocation),
          wanted,
        ) ?? '',
      reached: passing.filter(({ decides }) => decides).map(({ allocation }) => allocation),
    }))
    .filter(({ argument }) => argument !== '')
    .sort((a, b) => a.argument.length - b.argument.length || b.reached.length - a.reached.length);
  const pending = new Set(traced.filter((allocation) => current(allocation) !== wanted(allocation)));
  return choices
    .filter(({ reached }) => reached.filter((allocation) => pending.delete(allocation)).length > 0)
    .map(({ site, argument }) => site.append(`.image(${argument})`));
}
