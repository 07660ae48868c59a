import { z } from 'zod';
import { readJson, unreadable } from '../read.js';

/** One metric of one task, such as GSM8K's `exact_match,strict-match`. */
export interface Score {
  readonly task: string;
  readonly metric: string;
  readonly value: number;
  readonly stderr?: number;
  readonly samples?: number;
  /** `null` means ungated. */
  readonly threshold: number | null;
}

export type ThresholdOf = (task: string) => number | null;

const taskConfig = z.object({ metric_list: z.array(z.object({ metric: z.unknown() })).catch([]) });

const resultSchema = z.object({
  results: z.record(z.string(), z.record(z.string(), z.unknown())),
  configs: z.record(z.string(), taskConfig).catch({}),
  'n-samples': z.record(z.string(), z.object({ effective: z.number() }).catch({ effective: 0 })).optional(),
  group_subtasks: z.record(z.string(), z.array(z.unknown())).catch({}),
  integration_error: z.unknown().optional(),
});

const asNumber = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

export function passes({ value, threshold }: Score): boolean {
  return threshold === null || value >= threshold;
}

function describeError(error: unknown): string {
  const { type, message } = z.object({ type: z.string(), message: z.string() }).safeParse(error).data ?? {};
  return type ? `${type}: ${message}` : JSON.stringify(error);
}

/**
 * The scores in a result of lm-eval, or of an adapter that writes its shape. A run that scored nothing throws a
 * `Problem`: the 0 that adapters write for it says nothing of the model.
 */
export function readScores(file: string, thresholdOf: ThresholdOf): Score[] {
  const result = readJson(file, resultSchema, 'an eval result');
  if (result.integration_error !== undefined) {
    throw unreadable(file, `The eval could not run (${describeError(result.integration_error)}).`);
  }
  const scores = Object.entries(result.results).flatMap(([task, values]) => {
    // A group, such as mmlu, is judged by its subtasks.
    if (result.group_subtasks[task]?.length) return [];
    const declared = result.configs[task]?.metric_list.flatMap(({ metric }) =>
      typeof metric === 'string' ? [metric] : [],
    );
    const names = declared?.length ? declared : ['exact_match'];
    const metrics = Object.keys(values).filter(
      (key) => names.some((name) => key.startsWith(`${name},`)) && !key.includes('stderr'),
    );
    const samples = result['n-samples'] && (result['n-samples'][task]?.effective ?? 0);
    if (samples !== undefined && samples <= 0) throw unreadable(file, `No sample of ${task} was scored.`);
    return metrics.map((metric): Score => {
      const value = asNumber(values[metric]);
      if (value === undefined) throw unreadable(file, `${task} ${metric} is not a finite number.`);
      const stderr = asNumber(values[metric.replace(',', '_stderr,')]);
      return { task, metric, value, stderr, samples, threshold: thresholdOf(task) };
    });
  });
  if (scores.length === 0) throw unreadable(file, "It holds no score for its tasks' metrics.");
  return scores;
}
