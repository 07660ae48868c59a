import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { judge } from '../../results/comparison/rule.js';
import { referenceData } from '../support/requirements.js';

const file = referenceData('ladders/repeats.json');

/** Each night that has a baseline before it and a night after it is B once. That next night is its rerun. */
function replay(baselineNights: number | 'all', throughput = 1, interactivity = 1) {
  const series: { runs: { throughputPerGpu: number; interactivity: number }[] }[] = JSON.parse(
    readFileSync(file!, 'utf8'),
  );
  const cases = series.flatMap(({ runs }) => {
    const jobs = (from: number, to: number, scales = [1, 1]) =>
      runs
        .slice(from, to)
        .map((run) => [{ throughput: run.throughputPerGpu * scales[0], interactivity: run.interactivity * scales[1] }]);
    return [...runs.keys()].slice(baselineNights === 'all' ? 1 : baselineNights, -1).map((night) => {
      const a = jobs(baselineNights === 'all' ? 0 : night - baselineNights, night);
      const after = (nights: number) => judge(a, jobs(night, night + nights, [throughput, interactivity])).verdict;
      const isRerun = after(1) === 'unsure';
      return { isRerun, verdict: after(isRerun ? 2 : 1) };
    });
  });
  expect(cases.filter(({ verdict }) => verdict === 'unsure')).toEqual([]);
  const percent = (some: unknown[]) => (100 * some.length) / cases.length;
  return {
    cases: cases.length,
    rerun: percent(cases.filter(({ isRerun }) => isRerun)),
    worse: percent(cases.filter(({ verdict }) => verdict === 'worse')),
    better: percent(cases.filter(({ verdict }) => verdict === 'better')),
  };
}

test.runIf(file).each([1, 2, 3, 'all'] as const)('tells falls from noise with a baseline of %s nights', (nights) => {
  const { cases, rerun, worse, better } = replay(nights);
  const caught = [replay(nights, 0.95), replay(nights, 1, 0.95), replay(nights, 0.95, 0.95)].map((each) => each.worse);
  const shown = (percent: number) => `${percent.toFixed(1)}%`;
  console.log(
    `${nights}: of ${cases} unchanged, ${shown(rerun)} rerun, ${shown(worse)} worse, ${shown(better)} better. ` +
      `Of 5% falls in throughput, interactivity and both, ${caught.map(shown).join(', ')} caught.`,
  );
  expect(cases).toBeGreaterThan(150);
  expect(worse).toBeLessThanOrEqual(1);
  expect(rerun).toBeLessThanOrEqual(20);
  expect(Math.min(...caught)).toBeGreaterThanOrEqual(90);
});
