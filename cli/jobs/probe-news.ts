/** What a job's searches made of each probe, in words. */
import type { Probe } from '../../dsl/schema/search.js';
import { partOf, searchOf, type Stage } from '../../dsl/schema/stage.js';
import { type Limits, limitsOf } from '../../dsl/search.js';
import { searchIn } from './job.js';
import { pointName } from './state.js';

/** The figures behind a miss. The verdict itself is the client's. */
function shortfall(probe: Probe, limits: Limits): string {
  const reasons = Object.entries(limits).flatMap(([name, limit]) => {
    const [value, isFloor] = [probe.figures[name], name.startsWith('tokensPerUser')];
    if (typeof value !== 'number') return 'too many requests failed';
    const misses = isFloor ? value < limit : value > limit;
    return misses ? `${name} is ${Number(value.toPrecision(6))}, ${isFloor ? 'under' : 'over'} ${limit}` : [];
  });
  return reasons.length > 0 ? `: ${[...new Set(reasons)].join(' and ')}` : '';
}

/** A line for each probe of this stage that the job has run and judged. */
export function probeNews(folder: string, stage: Stage): string[] {
  const tiers = searchOf(stage)?.meet.map(limitsOf) ?? [];
  const probes = searchIn(folder, stage)?.probes.filter(({ earlier }) => !earlier) ?? [];
  return probes.map((probe) => {
    const verdicts = tiers.map((limits, tier) => {
      const which = `the objectives${tiers.length > 1 ? ` of tier ${tier + 1}` : ''}`;
      return probe.meets[tier] ? `met ${which}` : `missed ${which}${shortfall(probe, limits)}`;
    });
    return `${pointName({ stage: stage.kind, part: partOf(stage), conc: probe.conc })} ${verdicts.join('; ')}`;
  });
}
