import { join } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import { type Choice, collect, type Collection, failuresIn, isSound } from '../../results/collect.js';
import { inferencexFiles } from '../../results/inferencex-files.js';
import { describeResult, type Result } from '../../results/result.js';
import { recordsOf } from '../../results/tables/records.js';
import { oneLine } from '../../results/tables/table.js';
import { tablesOf } from '../../results/tables/tables.js';
import { replaceFile } from '../replace-files.js';
import { plural } from '../table.js';
import { formatRecords, formatTables } from './formats.js';

export interface CollectOptions extends Choice {
  readonly format: 'text' | 'markdown' | 'csv' | 'json';
  readonly out?: string;
  readonly runnerName?: string;
}

/** Says on stderr what failed, so that it is seen wherever the data goes. */
export function printFindings(collection: Collection): void {
  for (const note of collection.notes) console.error(oneLine(`note ${note}`));
  for (const result of failuresIn(collection)) {
    const { series, conc, status, run, cause } = result;
    const what = 'objectives' in result ? `, ${describeResult(result)},` : ` at concurrency ${conc}`;
    console.error(oneLine(`${status} ${series}${what} in job ${run.jobId}: ${cause}`));
  }
  for (const { folder, cause } of collection.faults) console.error(oneLine(`failed ${folder}: ${cause}`));
}

function writeFiles({ points, evals }: Collection, { out, runnerName }: CollectOptions): number {
  const folderOf = ({ run }: Result): string => out ?? join(run.folder, 'collected');
  const [pointsIn, evalsIn] = [groupBy(points, folderOf), groupBy(evals, folderOf)];
  let written = 0;
  for (const folder of new Set([...pointsIn.keys(), ...evalsIn.keys()])) {
    const files = inferencexFiles(pointsIn.get(folder) ?? [], evalsIn.get(folder) ?? [], runnerName);
    for (const [name, content] of files) replaceFile(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
    written += files.size;
  }
  return written;
}

export async function collectCommand(paths: readonly string[], options: CollectOptions): Promise<void> {
  const collection = await collect(paths, options);
  const { format, out = "each run's collected/" } = options;
  if (format === 'csv' || format === 'json') process.stdout.write(formatRecords(recordsOf(collection), format));
  else process.stdout.write(formatTables(tablesOf(collection), format));
  printFindings(collection);
  const written = writeFiles(collection, options);
  if (written > 0)
    console.error(`Read ${plural(collection.runs.length, 'run')} and wrote ${plural(written, 'file')} to ${out}.`);
  if (!isSound(collection)) process.exitCode = 1;
}
