import { expect, test } from 'vitest';
import { groupBy } from '../../dsl/data.js';
import { findingsAcross, findingsIn } from '../../dsl/plan.js';
import { inferencex, labelledCorpus } from './corpus.js';

// These recipes are known to run, so an error in one is a fault in a check.
test.skipIf(!inferencex)("InferenceX's recipes draw warnings, and no error", async () => {
  const { allocations } = (await labelledCorpus()).verdict;
  const findings = [...allocations.flatMap((allocation) => findingsIn(allocation, [])), ...findingsAcross(allocations)];
  const counts = [...groupBy(findings, ({ severity, code }) => `${severity} ${code}`)].map(
    ([kind, alike]) => `${kind}: ${new Set(alike.map(({ allocation }) => allocation)).size}`,
  );
  console.log(`Of ${allocations.length} allocations:\n${counts.sort().join('\n')}`);
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  const { benchmarks } = await labelledCorpus();
  const short = new Set(
    findings.filter(({ code }) => /kv-pool|host-memory/.test(code)).map(({ allocation }) => allocation),
  );
  const recipes = (some: typeof benchmarks) => new Set(some.map(({ path }) => path)).size;
  expect(recipes(benchmarks.filter(({ allocation }) => short.has(allocation.name)))).toBeLessThan(
    0.02 * recipes(benchmarks),
  );
  expect(findings.map(({ code }) => code)).toEqual(
    expect.arrayContaining(['tight-context', 'small-graphs', 'unread-variable']),
  );
});
