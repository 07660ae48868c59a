import type { Env } from '../dsl/schema/values.js';
import type { Fields } from './label-fields.js';
import { agenticFile, aggregateFile } from './names.js';
import type { Evaluation, Point } from './result.js';
import type { Score } from './scores/result-file.js';

function evalRows({ step, conc, scores, file }: Evaluation): Fields[] {
  const { env, multinode, disagg, prefill, decode } = step.labels;
  const other = multinode ? decode : prefill;
  const split = `prefill=${prefill.dpAttention},decode=${other.dpAttention}`;
  return [...new Set(scores.map(({ task }) => task))].map((task) => {
    const own = scores.filter((score) => score.task === task);
    const find = (pattern: RegExp): Score | undefined => own.find(({ metric }) => pattern.test(metric));
    const [strict, flexible] = [find(/strict/), find(/^(?!.*strict).*(flex|extract)/)];
    const primary = strict ?? flexible ?? own[0]!;
    return {
      is_multinode: multinode,
      disagg,
      model_prefix: env.MODEL_PREFIX,
      model: env.MODEL,
      hw: env.RUNNER_TYPE?.toUpperCase(),
      framework: env.FRAMEWORK?.toLowerCase(),
      precision: env.PRECISION?.toLowerCase(),
      spec_decoding: env.SPEC_DECODING,
      isl: Number(env.ISL ?? 0),
      osl: Number(env.OSL ?? 0),
      tp: prefill.tp,
      ep: prefill.ep,
      prefill_tp: prefill.tp,
      prefill_ep: prefill.ep,
      prefill_num_workers: prefill.workers,
      decode_tp: other.tp,
      decode_ep: other.ep,
      decode_num_workers: other.workers,
      conc,
      dp_attention: prefill.dpAttention === other.dpAttention ? String(prefill.dpAttention) : split,
      prefill_dp_attention: String(prefill.dpAttention),
      decode_dp_attention: String(other.dpAttention),
      task,
      eval_suite: step.suite,
      em_strict: strict?.value ?? null,
      em_strict_se: strict?.stderr ?? null,
      em_flexible: flexible?.value ?? null,
      em_flexible_se: flexible?.stderr ?? null,
      n_eff: primary.samples ?? null,
      source: file,
      score: primary.value,
      score_name: strict ? 'em_strict' : flexible ? 'em_flexible' : 'accuracy',
      score_se: primary.stderr ?? null,
    };
  });
}

/** InferenceX's result files for one folder, by name. Only sound points get one. */
export function inferencexFiles(
  points: readonly Point[],
  evals: readonly Evaluation[],
  runnerName?: string,
): Map<string, unknown> {
  const files = new Map<string, unknown>();
  for (const { run, step, conc, aggregate, energy } of points) {
    if (!aggregate) continue;
    const labels: Env = { ...step.labels.env, ...(runnerName && { RUNNER_NAME: runnerName }) };
    const nameFor = (env: Env): string =>
      step.kind === 'fixedSeq' ? aggregateFile(env, step.conc, conc) : agenticFile(env, conc);
    let name = nameFor(labels);
    // Two jobs can agree in every label, though not in their settings.
    for (let copy = 2; files.has(name); copy++) name = nameFor({ ...labels, EXP_NAME: `${labels.EXP_NAME}-${copy}` });
    files.set(name, aggregate);
    if (!energy) continue;
    const { producer, reasons, metrics } = energy;
    const audit = { power_valid: reasons.length === 0, producer, job_id: run.jobId, reasons, metrics };
    files.set(`power_validation_${name.replace(/^agg_/, '')}`, audit);
  }
  const rows = evals.flatMap(evalRows);
  if (rows.length > 0) files.set('agg_eval_all.json', rows);
  return files;
}
