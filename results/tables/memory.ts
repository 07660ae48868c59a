import type { LoggedMemory } from '../../dsl/schema/run-status.js';
import type { Collection } from '../collect.js';
import type { Run } from '../runs/run.js';
import { type Column, type ResultRecord, type Table, tabulate } from './table.js';

interface Row extends LoggedMemory {
  readonly run: Run;
  readonly role: string;
}

const columns: readonly Column<Row>[] = [
  { title: 'Allocation', cell: ({ run }) => run.allocation },
  { title: 'Job', cell: ({ run }) => run.jobId },
  { title: 'Role', cell: ({ role }) => role },
  { title: 'Weights (GiB)', kind: 'figure', cell: ({ weightsGib }) => weightsGib?.toFixed(2) },
  { title: 'KV pool (GiB)', kind: 'figure', cell: ({ poolGib }) => poolGib?.toFixed(2) },
  { title: 'Pool tokens', kind: 'figure', cell: ({ poolTokens }) => poolTokens?.toLocaleString('en-US') },
];

/** For the jobs whose results are shown. */
export function memoryTable({ points, evals }: Collection): Table {
  const runs = new Set([...points, ...evals].map(({ run }) => run));
  const rows = [...runs].flatMap((run) =>
    Object.entries(run.memory ?? {}).map(([role, logged]) => ({ ...logged, run, role })),
  );
  return tabulate('Memory of one rank, as the engine logged it', columns, rows);
}

export function memoryFields({ memory = {} }: Run): ResultRecord {
  return Object.fromEntries(
    Object.entries(memory).flatMap(([role, { weightsGib, poolGib, poolTokens }]) => [
      [`${role}_weights_gib`, weightsGib],
      [`${role}_kv_pool_gib`, poolGib],
      [`${role}_kv_pool_tokens`, poolTokens],
    ]),
  );
}
