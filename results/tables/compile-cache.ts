import type { Collection } from '../collect.js';
import { outcomeOf, type Result } from '../result.js';
import { type Column, type ResultRecord, type Table, tabulate } from './table.js';

const remeasuredOf = ({ run, step, conc }: Result) => outcomeOf(run, step, conc)?.remeasured;
const startOf = (warm: boolean): string => (warm ? 'warm' : 'cold');

/** For the jobs whose results are shown. */
export function compileCacheTable({ points, evals }: Collection): Table {
  const runs = new Set([...points, ...evals].map(({ run }) => run));
  const rows = [...runs].flatMap((run) =>
    Object.entries(run.compileCache ?? {}).map(([role, cache]) => ({ ...cache, run, role })),
  );
  const columns: Column<(typeof rows)[number]>[] = [
    { title: 'Allocation', cell: ({ run }) => run.allocation },
    { title: 'Job', cell: ({ run }) => run.jobId },
    { title: 'Role', cell: ({ role }) => role },
    { title: 'Start', cell: ({ warm }) => startOf(warm) },
    { title: 'Files restored', kind: 'figure', cell: ({ restored }) => restored?.toString() },
    { title: 'Files compiled', kind: 'figure', cell: ({ compiled }) => compiled?.toString() },
    {
      title: 'Measured again at',
      cell: ({ run }) =>
        run.outcomes.flatMap(({ conc, remeasured }) => (remeasured ? conc : [])).join(', ') || undefined,
    },
  ];
  return tabulate('Compile caches', columns, rows);
}

export function compileCacheFields(result: Result): ResultRecord {
  const roles = Object.entries(result.run.compileCache ?? {});
  if (roles.length === 0) return {};
  return {
    ...Object.fromEntries(roles.map(([role, { warm }]) => [`${role}_compile_cache`, startOf(warm)])),
    remeasured: Number(remeasuredOf(result) !== undefined),
  };
}
