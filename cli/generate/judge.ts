/** Checks and renders allocations. Both depend on nothing but an allocation's data, so unchanged ones are remembered. */
import { type ProjectCheck, projectFindings } from '../../dsl/define-check.js';
import type { ImageCatalogue } from '../../dsl/flags/catalogue.js';
import { findingsAcross, findingsIn, type Plan, withFindings } from '../../dsl/plan.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { sha256 } from '../../dsl/sha256.js';
import type { GeneratedFile } from '../../generators/file.js';
import { clusterConflicts, renderAllocation, type Rendering } from '../../generators/index.js';
import { progress } from '../progress.js';
import { type Cache, remembered } from './cache.js';
import { codeStamp } from './stamp.js';

export interface JudgedPlan extends Plan {
  /** Each allocation's script and recipe, by its name. */
  readonly files: ReadonlyMap<string, readonly GeneratedFile[]>;
}

/** Yields each allocation's files as soon as they are rendered. */
export type Judging = Generator<readonly GeneratedFile[], JudgedPlan, void>;

/** `out` is the name of the generated folder. The project's own checks run every time, as no key could cover their code. */
export function* judge(
  plan: Plan,
  checks: readonly ProjectCheck[],
  catalogues: readonly ImageCatalogue[],
  out: string,
  cache: Cache,
): Judging {
  const { allocations } = plan;
  const context = ['allocation', codeStamp(), sha256(JSON.stringify(catalogues)), out];
  const work = (allocation: Allocation): Rendering => {
    const checked = findingsIn(allocation, catalogues);
    const { files, findings } = renderAllocation(allocation, out);
    return { files, findings: [...checked, ...findings] };
  };
  const meter = progress('Checking', allocations.length);
  const results: Rendering[] = [];
  for (const allocation of allocations) {
    meter.advance(1);
    const result = remembered(cache, [...context, JSON.stringify(allocation)], () => work(allocation));
    results.push(result);
    yield result.files;
  }
  meter.end();
  const findings = [
    ...results.flatMap((result) => result.findings),
    ...findingsAcross(allocations),
    ...clusterConflicts(allocations),
    ...projectFindings(checks, allocations),
  ];
  return {
    ...withFindings(plan, findings),
    files: new Map(allocations.map(({ name }, index) => [name, results[index]!.files])),
  };
}
