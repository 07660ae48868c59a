import type { Collection } from '../collect.js';
import { describeTopology } from '../label-fields.js';
import { proofOf } from '../proof.js';
import type { Named, Point, Result } from '../result.js';
import { axisFields, withPlainAxes } from './axes.js';
import { hardwareOf, scoreRows, speculationOf } from './columns.js';
import { compileCacheFields } from './compile-cache.js';
import { memoryFields } from './memory.js';
import { describeProbes } from './searches.js';
import { spreadFields } from './spread.js';
import type { ResultRecord } from './table.js';

function identity(result: Named<Result>): ResultRecord {
  const { run, step, series, conc, status, cause } = result;
  const { labels } = step;
  return {
    kind: step.kind,
    benchmark: series,
    model: labels.model,
    workload: step.kind === 'eval' ? step.suite : step.workload,
    hardware: hardwareOf(result),
    engine: run.engine,
    precision: labels.precision,
    speculation: speculationOf(result),
    topology: describeTopology(labels),
    gpus: run.hasGpus ? labels.gpus : 0,
    conc,
    status,
    cause,
    image: labels.image,
    settings_id: step.settings.id,
    job_id: run.jobId,
    run: run.folder,
    ...(run.url && { server_url: run.url, server_settings: 'unverified' }),
    ...axisFields(result),
  };
}

function work(result: Result): ResultRecord {
  const proof = proofOf(result);
  const served = Object.entries(proof?.requests ?? {}).map(([worker, count]) => `${worker}=${count}`);
  return { proof: proof?.verdict, proof_reason: proof?.why, worker_requests: served.join(' ') || undefined };
}

const statistics = ({ metrics }: Point): ResultRecord =>
  Object.fromEntries(Object.entries(metrics ?? {}).filter(([name]) => name.includes('_')));

/** One record for each point, each eval score, each tier of a search, and each fault of a whole run. */
export function recordsOf({ points, evals, searches, faults }: Collection): ResultRecord[] {
  return withPlainAxes([
    ...points.map((point) => ({
      ...identity(point),
      requests_sent: point.requests?.sent,
      requests_completed: point.requests?.completed,
      tput_per_gpu: point.metrics?.throughput,
      output_tput_per_gpu: point.metrics?.outputThroughput,
      // Not the tables' interactivity, so that the field means the same for a replay as for fixed sequences.
      median_intvty: point.metrics?.median_intvty,
      median_ttft: point.metrics?.ttft,
      p90_ttft: point.metrics?.ttftP90,
      median_e2el: point.metrics?.latency,
      power_valid: point.energy && Number(point.energy.reasons.length === 0),
      ...point.energy?.metrics,
      ...work(point),
      ...memoryFields(point.run),
      ...compileCacheFields(point),
      ...statistics(point),
      ...spreadFields(point),
    })),
    ...scoreRows(evals).map(({ score, ...evaluation }) => ({
      ...identity(evaluation),
      task: score?.task,
      local_data: evaluation.step.dataset,
      metric: score?.metric,
      samples: score?.samples,
      score: score?.value,
      score_stderr: score?.stderr,
      threshold: score?.threshold ?? undefined,
      ...work(evaluation),
      ...memoryFields(evaluation.run),
      ...compileCacheFields(evaluation),
    })),
    ...searches.map((search) => ({
      ...identity(search),
      kind: 'search',
      conc: search.found ?? null,
      status: search.outcome === 'nothing passes' ? 'unmet' : search.status,
      objectives: search.objectives,
      outcome: search.outcome,
      outcome_reason: search.why,
      probes: describeProbes(search),
      tput_per_gpu: search.best?.metrics?.throughput,
    })),
    ...faults.map(({ folder, cause }) => ({ kind: 'run', status: 'failed', cause, run: folder })),
  ]);
}
