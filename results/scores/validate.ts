import { type EvalMeta, judgeEvals, type Verdict } from './eval-folder.js';
import type { ThresholdOf } from './result-file.js';
import { builtInThresholds, thresholdsIn } from './thresholds.js';

/** Judges a folder by a thresholds file; without one, by the threshold that its job recorded, else by InferenceX's. */
export function validateScores(
  folder: string,
  expected: readonly number[],
  { thresholds, modelPrefix = '' }: { readonly thresholds?: string; readonly modelPrefix?: string },
): Verdict[] {
  const given = thresholds === undefined ? undefined : thresholdsIn(thresholds);
  return judgeEvals(
    folder,
    expected,
    ({ infmax_model_prefix: recorded, eval_threshold: own }: EvalMeta): ThresholdOf => {
      const prefix = recorded && recorded !== 'unknown' ? recorded : modelPrefix;
      return given?.(prefix) ?? (own === undefined ? builtInThresholds(prefix) : () => own);
    },
  );
}
