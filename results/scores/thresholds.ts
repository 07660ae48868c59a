import { z } from 'zod';
import { defaultThreshold, suites } from '../../dsl/builder/suites.js';
import { models } from '../../dsl/catalogue/models.js';
import type { EvalStage } from '../../dsl/schema/stage.js';
import { readYaml } from '../../dsl/srt/yaml/read-yaml.js';
import { expectShape, readText } from '../read.js';
import type { ThresholdOf } from './result-file.js';

const byTask = z.record(z.string(), z.number().min(0).max(1));
// A misspelt key must not quietly lower the bar to that of an unlisted task.
const layered = z.strictObject({ default: byTask.nullish(), models: z.record(z.string(), byTask).nullish() });
const isFlat = (value: unknown): boolean => !('default' in Object(value) || 'models' in Object(value));
const fileSchema = z.preprocess((value) => (isFlat(value) ? { default: value ?? [] } : value), layered);

/** InferenceX's bar for a task that its file does not list. */
const unlisted = 0.85;
/** InferenceX still lists these models' GSM8K thresholds, though it no longer benchmarks them. */
const retired: Readonly<Record<string, number>> = { glm5: 0.94, gptoss: 0.91, 'minimaxm2.5': 0.92 };

/** Reads InferenceX's `thresholds.yaml`, or its earlier form: one flat map from task to score. */
export function thresholdsIn(file: string): (prefix: string) => ThresholdOf {
  const config = expectShape(file, fileSchema, 'a thresholds file', readYaml(readText(file), file).value);
  return (prefix) => (task) => config.models?.[prefix]?.[task] ?? config.default?.[task] ?? unlisted;
}

export function builtInThresholds(prefix: string): ThresholdOf {
  const own: Partial<Record<string, number>> = Object.values(models).find((model) => model.prefix === prefix)
    ?.thresholds ?? { gsm8k: retired[prefix] };
  return (task) => {
    // BFCL reports each category as a further task, named after the framework or the suite.
    const belongs = (framework: string, names: readonly string[]): boolean =>
      names.includes(task) || task.startsWith(`${framework}_`);
    const [framework = 'lm-eval'] = Object.entries(suites).find((entry) => belongs(...entry)) ?? [];
    return own[task] ?? defaultThreshold(framework as EvalStage['framework'], task);
  };
}
