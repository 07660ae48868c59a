import type { Named, Search } from '../result.js';
import { withAxes } from './axes.js';
import { unitOf } from './columns.js';
import { type Column, figure, type Table, tabulate } from './table.js';

/** `1 4 16 (64) 40`: in order, with those that missed in brackets. */
export const describeProbes = ({ probes }: Search): string =>
  probes.map(({ conc, meets }) => (meets ? conc : `(${conc})`)).join(' ');

export function searchColumns(searches: readonly Named<Search>[]): Column<Named<Search>>[] {
  const columns: Column<Named<Search>>[] = [
    { title: 'Benchmark', kind: 'subject', cell: ({ series }) => series },
    { title: 'Workload', kind: 'label', cell: ({ step }) => step.workload },
    { title: 'Objectives', cell: ({ objectives }) => objectives },
    { title: 'Outcome', cell: ({ outcome }) => outcome },
    { title: 'Conc', kind: 'figure', cell: ({ found }) => String(found ?? '-') },
    { title: `Total tok/s/${unitOf(searches)}`, kind: 'figure', cell: ({ best }) => figure(best?.metrics?.throughput) },
    { title: 'Probes (missed)', cell: describeProbes },
  ];
  return withAxes(columns, searches);
}

export function searchTable(searches: readonly Named<Search>[]): Table {
  return tabulate('Searches', searchColumns(searches), searches, (search) => search);
}
