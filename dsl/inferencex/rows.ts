import { canonicalJson, groupBy } from '../data.js';
import type { Allocation } from '../schema/allocation.js';
import { type EvalStage, isLaterRound, isProfile, type Stage } from '../schema/stage.js';
import { isAgentic, type Row, rowOf } from './row.js';

/** A row with no eval marked, and where it came from. */
export interface SourcedRow {
  readonly row: Row;
  readonly allocation: Allocation;
  /** An eval only when its benchmark has no like throughput point. */
  readonly stage: Stage;
  /** The evals that vouch for this row. */
  readonly evals: RowEval[];
}

export interface RowEval {
  readonly allocation: Allocation;
  readonly stage: EvalStage;
  readonly conc: readonly number[];
}

export const concOf = (row: Row): readonly number[] => [row.conc].flat();

/** A multi-node fixed-sequence job sweeps its whole list. Every other job runs one concurrency. */
function batchesOf(allocation: Allocation, stage: Stage): (readonly number[])[] {
  return allocation.labels.multinode && !isAgentic(stage) ? [stage.conc] : stage.conc.map((conc) => [conc]);
}

/** What a row shares with the evals that can vouch for it. */
function vouchedBy({ allocation, row }: SourcedRow): string {
  const { conc, 'exp-name': name, duration, power, 'require-power': required, ...shared } = row;
  return canonicalJson([allocation.cluster.name, allocation.labels.configKey, shared]);
}

/** A single-node row can only be evaluated at its own concurrency. */
function hostOf({ allocation, row }: SourcedRow, like: readonly SourcedRow[]): SourcedRow | undefined {
  const top = Math.max(...concOf(row));
  const atTop = like.filter((each) => concOf(each.row).includes(top));
  const isOwn = (each: SourcedRow): boolean => each.allocation.benchmark === allocation.benchmark;
  const sweep = allocation.labels.multinode ? like.findLast(isOwn) : undefined;
  return atTop.find(isOwn) ?? sweep ?? atTop[0];
}

/** InferenceX's matrix for these allocations, in their order. Workloads that it does not know have no row. */
export function rowsOf(allocations: readonly Allocation[]): SourcedRow[] {
  const all = allocations.flatMap((allocation) =>
    allocation.stages
      .filter((stage) =>
        stage.kind === 'custom' ? stage.scenario !== undefined : !isLaterRound(stage) && !isProfile(stage),
      )
      .flatMap((stage) =>
        batchesOf(allocation, stage).map((conc): SourcedRow => ({
          row: rowOf(allocation, stage, conc),
          allocation,
          stage,
          evals: [],
        })),
      ),
  );
  const throughput = groupBy(
    all.filter(({ stage }) => stage.kind !== 'eval'),
    vouchedBy,
  );
  return all.filter((sourced) => {
    const { allocation, stage, row } = sourced;
    if (stage.kind !== 'eval') return true;
    const host = hostOf(sourced, throughput.get(vouchedBy(sourced)) ?? []);
    (host ?? sourced).evals.push({ allocation, stage, conc: concOf(row) });
    return !host;
  });
}
