import { canonicalJson } from '../../dsl/data.js';
import { engines } from '../../dsl/engines/index.js';
import { markEvals } from '../../dsl/inferencex/eval-marks.js';
import { rowFingerprint } from '../../dsl/inferencex/fingerprint.js';
import { type Row, seqLenName } from '../../dsl/inferencex/row.js';
import { rowsOf, type SourcedRow } from '../../dsl/inferencex/rows.js';
import { Unsupported } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { boundRecipe } from './bind.js';
import { fragmentOf } from './fragment.js';

export interface Fragment {
  /** From the root of InferenceX's benchmark tree. */
  readonly path: string;
  /** From the entry's `srt-recipe-dir`. */
  readonly reference: string;
  readonly recipe: JsonObject;
}

/** A row as InferenceX's planner derives it from the exported files, with no eval marked. */
export interface ExportedRow extends SourcedRow {
  readonly fragment?: Fragment;
  /** What eval-only jobs run instead. */
  readonly twin?: Fragment;
  /** Why there is no fragment. */
  readonly unsupported?: string;
}

export function recipeFolder({ labels, model, deployment, cluster }: Allocation): { root: string; dir: string } {
  return {
    root: `benchmarks/${labels.multinode ? 'multi' : 'single'}_node/srt-slurm-recipes`,
    dir: `${model.prefix}/${deployment.engine}/${cluster.gpu?.type ?? cluster.name}-${model.precision}`,
  };
}

function fragmentAt(allocation: Allocation, row: Row): Fragment {
  const { root, dir } = recipeFolder(allocation);
  const reference = `${row['scenario-type'] ? 'agentx' : seqLenName(row.isl!, row.osl!)}/${allocation.name}.yaml`;
  return { path: `${root}/${dir}/${reference}`, reference, recipe: fragmentOf(allocation, row) };
}

/** Whether InferenceX's own selection may evaluate the row, whatever the benchmark asks for. */
export function isEligible(row: Row): boolean {
  return markEvals([row], 'highest', true).size > 0;
}

function evalServers({ name, deployment }: Allocation, row: Row): Pick<Allocation, 'name' | 'deployment'> {
  const { forEval } = engines[deployment.engine];
  const roles = deployment.roles.map((role) => ({ ...role, ...forEval(role, row['max-model-len'] ?? 0) }));
  return { name: `${name}-eval`, deployment: { ...deployment, roles } };
}

/**
 * InferenceX evaluates each multi-node recipe, so one without an eval of its own needs sound servers for that too. On
 * a single node, its launcher widens the context itself.
 */
function twinOf({ row, allocation, evals: [first] }: SourcedRow, fragment: Fragment): Fragment | undefined {
  if (!row.prefill || !(first || isEligible(row))) return undefined;
  const { name, deployment } = first?.allocation ?? evalServers(allocation, row);
  const twin = fragmentAt({ ...allocation, name, deployment }, row);
  const unnamed = ({ recipe }: Fragment): string => canonicalJson({ ...recipe, name: undefined });
  return unnamed(twin) === unnamed(fragment) ? undefined : twin;
}

function exported(sourced: SourcedRow): ExportedRow {
  try {
    const fragment = fragmentAt(sourced.allocation, sourced.row);
    const twin = twinOf(sourced, fragment);
    const row = { ...sourced.row, 'srt-recipe': fragment.path, ...(twin && { 'eval-srt-recipe': twin.path }) };
    const fingerprint = rowFingerprint(row, boundRecipe(fragment.recipe, row));
    return { ...sourced, row: { ...row, 'recipe-fingerprint': fingerprint }, fragment, twin };
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    const row = { ...sourced.row, 'recipe-fingerprint': rowFingerprint(sourced.row) };
    return { ...sourced, row, unsupported: error.message };
  }
}

export function exportedRows(allocations: readonly Allocation[]): ExportedRow[] {
  return rowsOf(allocations).map(exported);
}
