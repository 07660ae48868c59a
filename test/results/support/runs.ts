/** Run folders laid out as an sbatch script or srtctl leaves them, around made-up results. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cluster, dep8, tp8 } from '../../../dsl/index.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { formatPlan } from '../../../dsl/stored-plan.js';
import { recipeOf } from '../../../generators/recipe/recipe.js';
import { toYaml } from '../../../generators/yaml.js';
import { lmEvalResult, rawResult, replay, start } from './files.js';

/** Objects are written as JSON, and undefined leaves the file out. */
export type Files = Record<string, string | object | undefined>;

export const served = (hardware: 'mi355x' | 'b200' = 'mi355x') =>
  cluster(hardware).model('dsr1-fp8').engine('sglang').image('sglang:v1');
export const disagg = served().disagg({ prefill: tp8, decode: dep8 }).fixedSeq(8192, 1024).name('disagg');
export const single = served().agg(tp8).fixedSeq(8192, 1024).name('single');

export const only = (benchmark: Parameters<typeof resolve>[0], index = 0) => resolve(benchmark)[index]!;

export function pointFile({ deployment, stages: [stage] }: Allocation, conc: number) {
  const [prefill, decode = 0] = deployment.roles.map((role) => role.workers * role.gpus);
  const folder = stage.kind === 'fixedSeq' && `sa-bench_isl_${stage.isl}_osl_${stage.osl}`;
  return `logs/${folder}/results_concurrency_${conc}_gpus_${prefill + decode}_ctx_${prefill}_gen_${decode}.json`;
}

export const replayFile = (conc: number, name = 'profile_export.jsonl') =>
  `logs/agentic/conc_${conc}/aiperf_artifacts/${name}`;

/** A passing result for everything that the allocation asks for. */
export function resultFiles(allocation: Allocation, speed = 1): Files {
  const files: Files = {};
  for (const stage of allocation.stages) {
    const { kind, conc: all } = stage;
    for (const conc of all) {
      if (kind === 'fixedSeq') {
        files[pointFile(allocation, conc)] = rawResult(conc, { speed, lengths: stage, model_id: allocation.model.id });
      }
      if (kind === 'agentic') files[replayFile(conc)] = replay(10);
      if (kind === 'eval')
        files[`logs/eval_results/results_1${all.length > 1 ? `_conc${conc}` : ''}.json`] = lmEvalResult(0.95, 0.96);
    }
    const batch = all.length > 1 && { eval_concs: all, completed_eval_concs: all, failed_eval_concs: [] };
    if (kind === 'eval') files['logs/eval_results/meta_env.json'] = { conc: all[0], ...batch };
  }
  return files;
}

export function write(folder: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    if (content === undefined) continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return folder;
}

export interface RunOptions {
  /** Later jobs have higher numbers. */
  job?: number;
  speed?: number;
  status?: object;
  files?: Files;
}

export function writeRun(parent: string, allocation: Allocation, { job = 1, speed, status, files }: RunOptions = {}) {
  const { name } = allocation;
  const passed = { version: 1, jobId: String(job), name, state: 'passed', startedAt: start + job };
  return write(join(parent, `${job}-${name}`), {
    'plan.json': formatPlan([allocation]),
    'status.json': { ...passed, nodes: ['node1'], phases: [], points: [], files: {}, ...status },
    ...resultFiles(allocation, speed),
    ...files,
  });
}

export function srtctlRun(parent: string, allocation: Allocation, files: Files = {}, job = 7) {
  return write(join(parent, String(job)), {
    'config.yaml': toYaml(recipeOf(allocation)),
    [`${job}.json`]: { generated_at: `2027-01-15 08:00:0${job}` },
    ...resultFiles(allocation),
    ...files,
  });
}

export const failedJob = (cause: string) => ({ state: 'failed', failure: { cause, fault: 'benchmark', phase: 'run' } });
