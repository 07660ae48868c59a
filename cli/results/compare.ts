import { groupBy } from '../../dsl/data.js';
import { displayPath, Problem } from '../../dsl/problem.js';
import { type Collection, isSound } from '../../results/collect.js';
import { type Contrast, contrast, measurementsOf, type Row } from '../../results/comparison/contrast.js';
import { sidesOf } from '../../results/comparison/sides.js';
import { contrastTables, reasonFor } from '../../results/comparison/tables.js';
import { unprovenNotes, unverifiedNotes } from '../../results/proof.js';
import type { Named, Point, Search } from '../../results/result.js';
import { oneLine } from '../../results/tables/table.js';
import type { ProjectOptions } from '../options.js';
import { plural } from '../table.js';
import { printFindings } from './collect.js';
import { formatTables } from './formats.js';
import { collectSome } from './report.js';
import { type Rerun, rerunsOf } from './rerun.js';

export interface CompareOptions extends ProjectOptions {
  readonly format: 'text' | 'markdown' | 'json';
  readonly byName?: boolean;
}

const verdicts = ['failed', 'worse', 'unsure', 'better', 'same', 'only in A', 'only in B', 'incomparable'] as const;

function summaryOf({ rows, settings }: Contrast): string {
  const byVerdict = groupBy(rows, ({ verdict }) => verdict);
  const counts = verdicts.flatMap((verdict) =>
    byVerdict.has(verdict) ? `${byVerdict.get(verdict)!.length} ${verdict}` : [],
  );
  const isUnchanged = settings.length === 0 && rows.some(({ baseline }) => baseline);
  return `${isUnchanged ? 'No setting differs. ' : ''}${plural(rows.length, 'point')}: ${counts.join(', ') || 'none'}.`;
}

function prose(found: Contrast, reruns: readonly Rerun[], format: 'text' | 'markdown'): string {
  const commands = reruns.map(({ command }) => command).join('\n');
  const advice = [
    'To settle what is unsure, run it again, and then repeat this comparison:',
    format === 'markdown' ? `\n\`\`\`sh\n${commands}\n\`\`\`` : commands,
  ];
  const parts = [formatTables(contrastTables(found), format), summaryOf(found), ...(commands ? advice : [])];
  return parts.join('\n');
}

function json({ settings, rows, searches }: Contrast, reruns: readonly Rerun[]): string {
  const source = (point?: Named<Point>): object | undefined =>
    point && { benchmark: point.series, jobs: measurementsOf(point).map(([{ run }]) => run.jobId) };
  const pointOf = (row: Row): object => {
    const { point, baseline, verdict, throughput, interactivity, atEqualInteractivity } = row;
    const [a, b] = verdict === 'only in A' ? [point] : [baseline, point];
    const { labels, workload } = point.step;
    const subject = { benchmark: point.series, model: labels.model, workload, conc: point.conc };
    const figures = { throughput, interactivity, atEqualInteractivity };
    return { ...subject, verdict, why: reasonFor(row), ...figures, a: source(a), b: source(b) };
  };
  const answer = (search?: Named<Search>): object | undefined =>
    search && { benchmark: search.series, outcome: search.outcome, conc: search.found };
  const record = {
    version: 1,
    settings: settings.map(({ setting, old, new: now, series }) => ({ setting, a: old, b: now, benchmarks: series })),
    points: rows.map(pointOf),
    searches: searches.map(({ a, b }) => ({ objectives: b.objectives, a: answer(a), b: answer(b) })),
    reruns,
  };
  return JSON.stringify(record, null, 2);
}

async function readSides(a: readonly string[], b: readonly string[]): Promise<[Collection, Collection]> {
  const [inA, inB] = sidesOf(a, b);
  // A crash among A's jobs must not leave a point with nothing to be held to.
  const before = await collectSome(inA.paths, { except: inA.except, keepPasses: true });
  const after = await collectSome(inB.paths, { except: inB.except });
  for (const [name, { reruns }] of Object.entries({ A: inA, B: inB })) {
    for (const folder of reruns) console.error(oneLine(`note ${name} includes its rerun, ${displayPath(folder)}.`));
  }
  for (const { folder, cause } of before.faults) console.error(oneLine(`note In A, ${folder}: ${cause}`));
  printFindings({
    ...after,
    notes: [...unprovenNotes(after.points), ...unverifiedNotes([...before.points, ...after.points])],
  });
  return [before, after];
}

/** Returns whether nothing in B is worse or failed. */
export async function compareCommand(
  a: readonly string[],
  b: readonly string[],
  options: CompareOptions,
): Promise<boolean> {
  const [before, after] = await readSides(a, b);
  const found = contrast(before, after, options.byName);
  const unsure = found.rows.flatMap(({ verdict, point }) => (verdict === 'unsure' ? point : []));
  const reruns = rerunsOf(unsure, options);
  console.log(options.format === 'json' ? json(found, reruns) : prose(found, reruns, options.format));
  const isPaired = (row: Row): boolean => row.baseline !== undefined || row.atEqualInteractivity !== undefined;
  if (!options.byName && !found.rows.some(isPaired) && !found.searches.some((each) => each.a))
    throw new Problem('nothing-to-compare', 'No point of B asks what a point of A does, at the same concurrency.');
  return isSound(after) && !found.rows.some(({ verdict }) => verdict === 'worse');
}
