/** InferenceX's rules for which rows of a sweep get an eval. */
import { canonicalJson, groupBy } from '../data.js';
import type { Row } from './row.js';
import { concOf } from './rows.js';

/** They differ only for multi-node rows. `highest` is the current rule, and `median` the earlier one. */
export type EvalRule = 'highest' | 'median';

interface Candidate {
  readonly index: number;
  readonly row: Row;
  /** The concurrencies worth an eval, ascending, and the last of them. */
  readonly eligible: readonly number[];
  readonly top: number;
}

type Mark = readonly [index: number, conc: number];

const leastConc = 16;

const ascending = (values: Iterable<number>): number[] => [...values].sort((a, b) => a - b);
const upperMedian = (sorted: readonly number[]): number => sorted[Math.floor(sorted.length / 2)]!;
const isAgentic = (row: Row): boolean => row['scenario-type'] === 'agentic-coding';
const serving = (row: Row): string[] => [row.model, row.runner, row.framework, row.precision];

function topology(row: Row): object {
  const varies = (key: string): boolean => key === 'conc' || key === 'exp-name' || key.includes('eval');
  return Object.fromEntries(Object.entries(row).filter(([key]) => !varies(key) || key === 'eval-srt-recipe'));
}

/** A tie goes to the first row. */
const highestOf = (group: readonly Candidate[]): Candidate =>
  group.reduce((best, next) => (next.top > best.top ? next : best));

function atHighest(group: readonly Candidate[]): Mark[] {
  const { index, top } = highestOf(group);
  return [[index, top]];
}

function atMedianOfHighest(group: readonly Candidate[]): Mark[] {
  const { index, eligible } = highestOf(group);
  return [[index, upperMedian(eligible)]];
}

function atHighestAndMedian(group: readonly Candidate[]): Mark[] {
  const levels = ascending(new Set(group.map(({ top }) => top)));
  return group
    .filter(({ top }) => top === levels.at(-1) || top === upperMedian(levels))
    .map(({ index, top }) => [index, top]);
}

/** Which rows a row competes with, and how their winners are picked. */
function contestOf(row: Row, rule: EvalRule): { key: unknown; pick: (group: readonly Candidate[]) => Mark[] } {
  if (!row.prefill) {
    if (isAgentic(row)) return { key: serving(row), pick: atHighest };
    return { key: [...serving(row), row['spec-decoding'], row['dp-attn']], pick: atHighestAndMedian };
  }
  if (rule === 'highest' || isAgentic(row)) return { key: topology(row), pick: atHighest };
  return {
    key: [...serving(row), row['spec-decoding'], row.prefill['dp-attn'], row.decode?.['dp-attn']],
    pick: atMedianOfHighest,
  };
}

/** The concurrency at which each chosen row is evaluated, by the row's index. */
export function markEvals(rows: readonly Row[], rule: EvalRule, withAgentic = false): Map<number, number> {
  const candidates = rows.flatMap((row, index): Candidate[] => {
    const counts = isAgentic(row) ? withAgentic : row.isl === 8192 && row.osl === 1024;
    const least = isAgentic(row) && !row.prefill ? 1 : leastConc;
    const eligible = ascending(concOf(row).filter((conc) => conc >= least));
    return counts && eligible.length > 0 ? [{ index, row, eligible, top: eligible.at(-1)! }] : [];
  });
  const contests = groupBy(candidates, ({ row }) => canonicalJson(contestOf(row, rule).key));
  return new Map([...contests.values()].flatMap((group) => contestOf(group[0].row, rule).pick(group)));
}
