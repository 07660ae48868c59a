import { type Fields, reported } from './label-fields.js';
import { agenticFile, aggregateFile } from './names.js';
import type { Evaluation, Point } from './result.js';
import type { Score } from './scores/result-file.js';

function evalRows({ step, conc, scores, file }: Evaluation): Fields[] {
  const { labels } = step;
  const { multinode, disagg = false, prefill, decode, isl = 0, osl = 0 } = labels;
  const other = multinode ? reported(decode) : prefill;
  const split = `prefill=${prefill.dpAttention},decode=${other.dpAttention}`;
  return [...new Set(scores.map(({ task }) => task))].map((task) => {
    const own = scores.filter((score) => score.task === task);
    const find = (pattern: RegExp): Score | undefined => own.find(({ metric }) => pattern.test(metric));
    const [strict, flexible] = [find(/strict/), find(/^(?!.*strict).*(flex|extract)/)];
    const primary = strict ?? flexible ?? own[0]!;
    return {
      is_multinode: multinode,
      disagg,
      model_prefix: labels['model-prefix'],
      model: labels.model,
      hw: labels.runner.toUpperCase(),
      framework: labels.framework.toLowerCase(),
      precision: labels.precision.toLowerCase(),
      spec_decoding: labels['spec-decoding'],
      isl,
      osl,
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

/** InferenceX's result files for one folder, by name. Only sound points get one, and only if their labels are known to be true. */
export function inferencexFiles(
  points: readonly Point[],
  evals: readonly Evaluation[],
  runner?: string,
): Map<string, unknown> {
  const files = new Map<string, unknown>();
  for (const { run, step, conc, aggregate, energy } of points) {
    if (!aggregate || run.url) continue;
    const nameFor = (suffix: string): string => {
      const labels = { ...step.labels, 'exp-name': step.labels['exp-name'] + suffix, ...(runner && { runner }) };
      return step.kind === 'fixedSeq' ? aggregateFile(labels, step.conc, conc) : agenticFile(labels, conc);
    };
    let name = nameFor('');
    // Two jobs can agree in every label, though not in their settings.
    for (let copy = 2; files.has(name); copy++) name = nameFor(`-${copy}`);
    files.set(name, aggregate);
    if (!energy) continue;
    const { producer, reasons, metrics } = energy;
    const audit = { power_valid: reasons.length === 0, producer, job_id: run.jobId, reasons, metrics };
    files.set(`power_validation_${name.replace(/^agg_/, '')}`, audit);
  }
  const rows = evals.filter(({ run }) => !run.url).flatMap(evalRows);
  if (rows.length > 0) files.set('agg_eval_all.json', rows);
  return files;
}
