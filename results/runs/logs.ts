/** Where the clients leave their results under a run's `logs/`. It is the same under sbatch and srtctl. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Labels } from '../../dsl/inferencex/labels.js';
import { type PointStatus, runStatusSchema } from '../../dsl/schema/run-status.js';

/** A job's later workloads and rounds each have a `part` of their own. */
export const logsOf = (runFolder: string, part = ''): string => join(runFolder, 'logs', part);

export function pointsFolder(runFolder: string, { isl, osl }: Labels, part?: string): string {
  return join(logsOf(runFolder, part), `sa-bench_isl_${isl}_osl_${osl}`);
}

/** The result files in a `pointsFolder`, by concurrency. */
export function listPointFiles(folder: string): Map<number, string[]> {
  const files = new Map<number, string[]>();
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    const conc = Number(/^results_concurrency_(\d+)_[^.]*\.json$/.exec(name)?.[1]);
    if (conc) files.set(conc, [...(files.get(conc) ?? []), join(folder, name)]);
  }
  return files;
}

export function replayFolder(runFolder: string, conc: number, part?: string): string {
  return join(logsOf(runFolder, part), 'agentic', `conc_${conc}`, 'aiperf_artifacts');
}

/** A job with several evals gives each a folder of its own. */
export function evalFolder(runFolder: string, suite: string, evalsInJob: number): string {
  return join(logsOf(runFolder), 'eval_results', evalsInJob > 1 ? suite : '');
}

export const powerFolder = (runFolder: string): string => join(logsOf(runFolder), 'power');

export const linesOf = (file: string): string[] => (existsSync(file) ? readFileSync(file, 'utf8').split(/\r?\n/) : []);

/** Whether the fixed-sequence client said that it sent prompts to this model. Its log is named by its launcher. */
export function clientNamed(runFolder: string, model: string): boolean {
  const logs = readdirSync(logsOf(runFolder)).filter((name) => /^(benchmark|fixed-sequence).*\.out$/.test(name));
  return logs.some((name) =>
    linesOf(join(logsOf(runFolder), name)).some((line) => line.endsWith(` tokens to ${model}`)),
  );
}

/** The points that have finished, as the client scripts list them. A job under srtctl keeps no other record. */
export function readOutcomes(runFolder: string): PointStatus[] {
  return linesOf(join(logsOf(runFolder), 'outcomes.jsonl')).flatMap((line) => {
    try {
      return runStatusSchema.shape.points.element.parse(JSON.parse(line));
    } catch {
      // The last line is empty, or cut short if the job was killed. A search's overloaded probe is no point.
      return [];
    }
  });
}
