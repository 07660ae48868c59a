import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import { collect } from '../../results/collect.js';
import { type Cost, costOf } from '../../results/cost/cost.js';
import { costTables } from '../../results/cost/tables.js';
import { noRun } from '../../results/runs/find-runs.js';
import { oneLine } from '../../results/tables/table.js';
import { runsFoldersOf } from '../jobs/find-jobs.js';
import { formatRecords, formatTables } from './formats.js';

export interface CostOptions {
  readonly format: 'text' | 'markdown' | 'csv' | 'json';
  readonly out: string;
}

function formatted(cost: Cost, format: CostOptions['format']): string {
  if (format === 'json') return `${JSON.stringify({ version: 1, ...cost }, null, 2)}\n`;
  if (format === 'csv')
    return formatRecords(
      cost.items.map((item) => ({ ...item })),
      format,
    );
  const tables = costTables(cost);
  if (format === 'markdown') return formatTables(tables, format);
  // A terminal does not wrap between words, so each sentence gets a line.
  return formatTables(
    tables.map((table) => ({ ...table, caption: table.caption.replace(/(?<=\.) (?=[A-Z])/g, '\n') })),
    format,
  );
}

/** Failed jobs are what it counts, so it fails only if a folder could not be counted. */
export async function costCommand(given: readonly string[], { format, out }: CostOptions): Promise<void> {
  const paths = given.length > 0 ? given : [...runsFoldersOf(out)].filter((folder) => existsSync(folder));
  const collection = await collect(paths);
  const counted = new Set([...collection.runs, ...collection.others].map(({ folder }) => folder));
  // A folder with only jobs that measure nothing is empty to `collect`.
  const holdsJobs = (path: string): boolean =>
    given.length === 0 || collection.others.some(({ folder }) => resolve(folder).startsWith(resolve(path)));
  const unread = collection.faults.filter(
    ({ folder, cause }) => !counted.has(folder) && !(cause === noRun && holdsJobs(folder)),
  );
  if (counted.size === 0) {
    const { folder, cause = 'This project has no runs yet. Submit a job, or name run folders.' } = unread[0] ?? {};
    throw new Problem('no-runs', cause, folder === undefined ? undefined : { file: folder });
  }
  const cost = costOf(collection);
  process.stdout.write(formatted(cost, format));
  if (format === 'csv') for (const note of cost.notes) console.error(oneLine(`note ${note}`));
  for (const { folder, cause } of unread) console.error(oneLine(`Not counted: ${folder}: ${cause}`));
  if (unread.length > 0) process.exitCode = 1;
}
