import { priorityOf } from '../../dsl/inferencex/priority.js';
import type { Row } from '../../dsl/inferencex/row.js';
import { concOf, type RowEval } from '../../dsl/inferencex/rows.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { type EvalStage, searchOf } from '../../dsl/schema/stage.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { sha256 } from '../../dsl/sha256.js';
import type { ExportedRow } from './exported-rows.js';

/** A row, and the allocation whose work it does. */
export interface MatrixJob {
  readonly row: Row;
  readonly allocation: Allocation;
  readonly evaluation?: RowEval;
}

export const whyUnfit = 'a row cannot name an lm-eval task other than GSM8K';

/** InferenceX would run GSM8K in the place of a task that does not. */
export function fitsRow({ framework, suite }: EvalStage): boolean {
  return framework !== 'lm-eval' || suite === 'gsm8k';
}

const evalsOf = ({ evals }: ExportedRow): RowEval[] => evals.filter(({ stage }) => fitsRow(stage));

function marked(row: Row, { stage, conc }: RowEval): Row {
  return {
    ...row,
    'run-eval': true,
    'eval-framework': stage.framework,
    'eval-suite': stage.framework === 'lm-eval' ? '' : stage.suite,
    ...(row.prefill && { 'eval-conc': Math.max(...conc) }),
  };
}

/** As in InferenceX's full sweep, a row that has an eval is marked, but the eval is a job of its own. */
export function throughputJobs(rows: readonly ExportedRow[]): MatrixJob[] {
  return rows
    .filter(({ stage }) => stage.kind !== 'eval' && !searchOf(stage))
    .map((each) => {
      const { row, allocation } = each;
      const [first] = evalsOf(each);
      return { row: first ? marked(row, first) : { ...row, 'run-eval': false }, allocation };
    });
}

export function evalJobs(rows: readonly ExportedRow[]): MatrixJob[] {
  return rows.flatMap((each) =>
    evalsOf(each).map((evaluation): MatrixJob => {
      const { 'require-power': required, ...single } = { ...marked(each.row, evaluation), 'eval-only': true as const };
      const { 'eval-conc': highest, ...batch } = { ...single, conc: evaluation.conc, 'eval-all-concs': true as const };
      return { row: evaluation.conc.length > 1 ? batch : single, allocation: evaluation.allocation, evaluation };
    }),
  );
}

/** Tells one queued job from every other. `run` is whatever identifies this run of the workflow. */
export function queueToken(run: string, index: number, row: Row): string {
  return sha256(`${run}:${index}:${JSON.stringify(row)}`).slice(0, 32);
}

/** The `with:` values of InferenceX's `benchmark-multinode-tmpl.yml`, every one present and of its declared type. */
export function templateInputs({ row, allocation, evaluation }: MatrixJob, token: string): JsonObject {
  const conc = concOf(row);
  const agentic = row['scenario-type'] !== undefined;
  return {
    config: JSON.stringify(row),
    runner: row.runner,
    'node-count': row['node-count']!,
    priority: priorityOf(row),
    'queue-token': token,
    'conc-list': JSON.stringify(conc),
    'run-eval': evaluation !== undefined,
    'eval-only': evaluation !== undefined,
    'eval-framework': evaluation?.stage.framework ?? 'lm-eval',
    'eval-suite': (evaluation && row['eval-suite']) ?? '',
    'eval-conc': evaluation?.conc.join(' ') ?? '',
    'eval-limit': String(evaluation?.stage.limit ?? ''),
    'require-power': !evaluation && (allocation.power?.required ?? false),
    'scenario-type': row['scenario-type'] ?? 'fixed-seq-len',
    conc: agentic ? String(conc[0]) : '',
    duration: String(row.duration ?? 3600),
    'agentx-fast': allocation.stages.some((stage) => stage.kind === 'agentic' && stage.fast),
    'total-cpu-dram-gb': String(row['total-cpu-dram-gb'] ?? 0),
  };
}
