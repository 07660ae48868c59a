import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { causeOf, readJson } from '../read.js';
import { passes, readScores, type Score, type ThresholdOf } from './result-file.js';

/** The verdict on one concurrency of an eval. It passed when there are no `failures`. */
export interface Verdict {
  readonly conc: number;
  readonly file?: string;
  readonly scores: readonly Score[];
  readonly failures: readonly string[];
}

const concList = z.array(z.int().positive()).optional();
const metaSchema = z.object({
  infmax_model_prefix: z.string().optional().catch(undefined),
  /** What our own eval script held the job to. `null` means ungated. */
  eval_threshold: z.number().nullable().optional(),
  eval_suite: z.string().optional().catch(undefined),
  conc: z.unknown().optional(),
  eval_concs: concList,
  completed_eval_concs: concList,
  failed_eval_concs: concList,
});
export type EvalMeta = z.infer<typeof metaSchema>;

export const readEvalMeta = (folder: string): EvalMeta =>
  readJson(join(folder, 'meta_env.json'), metaSchema, "an eval's metadata");

const concOf = (file: string): number => Number(/_conc(\d+)(?:_\d+)?\.json$/.exec(file)?.[1]);
const listed = (values: readonly number[]): string => values.toSorted((a, b) => a - b).join(' ');

export const percent = (score: number): string => `${(score * 100).toFixed(2)}%`;

/** What is wrong with the folder as a whole, which casts doubt on every score in it. */
function folderFailure(meta: EvalMeta, files: readonly string[], expected: readonly number[]): string | undefined {
  const { eval_concs: batch, completed_eval_concs: completed, failed_eval_concs: failed } = meta;
  const mismatch = (found: string): string => `meta_env.json is for concurrency ${found}, not ${listed(expected)}.`;
  if (!batch) {
    if (expected.length > 1 || meta.conc !== expected[0]) return mismatch(JSON.stringify(meta.conc ?? null));
    return files.length > 1 ? `One result file was expected, but there are ${files.join(', ')}.` : undefined;
  }
  if (listed(batch) !== listed(expected)) return mismatch(listed(batch));
  if (!completed || !failed) return 'meta_env.json does not list the completed and the failed concurrencies.';
  if (new Set(completed).size < completed.length || [...completed, ...failed].some((conc) => !batch.includes(conc))) {
    return 'meta_env.json lists a concurrency twice, or one that was not asked for.';
  }
  const stray = files.find((file) => !expected.includes(concOf(file)));
  return stray && `${stray} is not the result of any expected concurrency.`;
}

/** InferenceX's validation of a folder of eval files, with a verdict for each expected concurrency. */
export function judgeEvals(
  folder: string,
  expected: readonly number[],
  thresholdsFor: (meta: EvalMeta) => ThresholdOf,
): Verdict[] {
  const files = readdirSync(folder)
    .filter((file) => /^results.*\.json$/.test(file))
    .sort();
  let meta: EvalMeta = {};
  let common: string | undefined;
  try {
    meta = readEvalMeta(folder);
    common = folderFailure(meta, files, expected);
  } catch (error) {
    common = causeOf(error);
  }

  return expected.map((conc) => {
    const batched = meta.eval_concs !== undefined || expected.length > 1;
    const own = files.filter((file) => !batched || concOf(file) === conc).map((file) => join(folder, file));
    const failures = common ? [common] : [];
    if (own.length === 0) failures.push('No result file was written.');
    else if (meta.failed_eval_concs?.includes(conc) || meta.completed_eval_concs?.includes(conc) === false) {
      failures.push('meta_env.json says that the eval did not complete.');
    }
    const scores = own.flatMap((file) => {
      try {
        return readScores(file, thresholdsFor(meta));
      } catch (error) {
        failures.push(causeOf(error));
        return [];
      }
    });
    for (const { task, metric, value, threshold } of scores.filter((score) => !passes(score))) {
      failures.push(`${task} ${metric} is ${percent(value)}, under the threshold of ${percent(threshold ?? 0)}.`);
    }
    return { conc, file: own.at(-1), scores, failures };
  });
}
