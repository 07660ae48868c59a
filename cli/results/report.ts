import { join } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import { type Choice, collect, type Collection, isSound } from '../../results/collect.js';
import { absentFrom, compare, type Comparison, notRerun, regressed } from '../../results/compare.js';
import { pageOf } from '../../results/report/page.js';
import { picturesOf } from '../../results/report/pictures.js';
import { reportOf } from '../../results/report/report.js';
import { changeTables } from '../../results/tables/tables.js';
import { replaceFile } from '../replace-files.js';
import { plural } from '../table.js';
import { printFindings } from './collect.js';
import { formatTables } from './formats.js';

export interface ReportOptions {
  readonly out: string;
  readonly svg?: string;
  readonly baseline?: readonly string[];
  readonly maxRegression?: number;
  readonly format: 'text' | 'markdown';
}

export async function collectSome(paths: readonly string[], choice?: Choice): Promise<Collection> {
  const collection = await collect(paths, choice);
  const [fault] = collection.faults;
  if (collection.runs.length === 0 && fault) throw new Problem('no-runs', fault.cause, { file: fault.folder });
  return collection;
}

/** A benchmark that only the baseline has is a fault where there is a limit, and a note otherwise. */
function withAbsent(current: Collection, earlier: Collection, isGated: boolean): Collection {
  const absent = absentFrom(current, earlier).map(({ run }) => ({
    folder: run.folder,
    cause: `The baseline has ${run.benchmark}, which no current run has. Run it, or leave it out of the baseline.`,
  }));
  return isGated
    ? { ...current, faults: [...current.faults, ...absent] }
    : { ...current, notes: [...current.notes, ...absent.map(({ cause }) => cause)] };
}

/** Prints the comparison, and returns whether it passes. With a limit, comparing nothing does not. */
function judge(comparison: Comparison, current: Collection, { format, maxRegression }: ReportOptions): boolean {
  const { changes, unmatched } = comparison;
  if (changes.length > 0) process.stdout.write(formatTables(changeTables(comparison, maxRegression), format));
  if (unmatched > 0 || changes.length === 0) {
    console.error(
      `The baseline has nothing to compare with ${changes.length > 0 ? plural(unmatched, 'point') : 'any point'}. ` +
        'It must agree in model, hardware, engine, speculation, topology, workload and client.',
    );
  }
  for (const { series, conc } of notRerun(comparison, current))
    console.error(`note Only the baseline has ${series} at concurrency ${conc}.`);
  if (maxRegression === undefined) return true;
  const worse = changes.filter((change) => regressed(change, maxRegression)).length;
  if (worse > 0) console.error(`${plural(worse, 'point')} failed, or fell by more than ${maxRegression}%.`);
  return worse === 0 && changes.length > 0 && isSound(current);
}

export async function reportCommand(paths: readonly string[], options: ReportOptions): Promise<void> {
  const { out, svg, baseline, maxRegression } = options;
  const found = await collectSome(paths);
  // A crash among the baseline's jobs must not leave a point with nothing to be held to.
  const earlier = baseline && (await collectSome(baseline, { keepPasses: true }));
  const collection = earlier ? withAbsent(found, earlier, maxRegression !== undefined) : found;
  const comparison = earlier && compare(collection, earlier);
  printFindings(collection);
  for (const { folder, cause } of earlier?.faults ?? []) console.error(`note In the baseline, ${folder}: ${cause}`);
  if (comparison && !judge(comparison, collection, options)) process.exitCode = 1;

  const report = reportOf(collection, comparison, maxRegression);
  replaceFile(out, pageOf(report));
  console.error(`Wrote ${out}.`);
  if (svg === undefined) return;
  const pictures = await picturesOf(report);
  for (const [name, picture] of pictures) replaceFile(join(svg, name), picture);
  console.error(`Wrote ${plural(pictures.size, 'picture')} to ${svg}.`);
}
