import { proofOf } from '../proof.js';
import type { Named, Result } from '../result.js';
import { axesOf } from '../tables/axes.js';
import { hardwareOf, speculationOf } from '../tables/columns.js';
import type { Column } from '../tables/table.js';

/** What the page knows of one result. Its place in the list is the `id` of its dots and table rows. */
export interface Entry {
  readonly title: string;
  readonly kind: 'load' | 'eval' | 'baseline';
  /** Its curve, or its row of a chart. */
  readonly line: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly axes: Readonly<Record<string, string>>;
  readonly facts: readonly (readonly [name: string, value: string])[];
  /** Entries of one family are of one benchmark and workload. The page says where their settings differ. */
  readonly family: string;
  /** A key of the report's `settings`. */
  readonly settings: string;
}

export function entryOf<T extends Named<Result>>(result: T, columns: readonly Column<T>[], line: string): Entry {
  const { run, step, series, cause } = result;
  const proof = proofOf(result);
  const facts = [
    ...columns.filter(({ title }) => title !== 'Benchmark').map(({ title, cell }) => [title, cell(result)]),
    // A search's own column has said it.
    ['Cause', 'why' in result ? undefined : cause],
    ['Not proven', proof?.verdict === 'not proven' ? proof.why : undefined],
    ['Image', step.labels.image],
    ['Job', `${run.jobId} (${run.allocation})`],
  ];
  return {
    title: series,
    kind: step.kind === 'eval' ? 'eval' : 'load',
    line,
    labels: { Hardware: hardwareOf(result), Engine: run.engine, Speculation: speculationOf(result) },
    axes: Object.fromEntries(axesOf(result)),
    facts: facts.filter((fact): fact is [string, string] => !!fact[1]),
    family: `${run.benchmark} ${step.kind === 'eval' ? step.suite : step.workload}`,
    settings: step.settings.id,
  };
}

export const asBaseline = (entry: Entry): Entry => ({ ...entry, title: `Baseline: ${entry.title}`, kind: 'baseline' });
