import { groupBy } from '../../dsl/data.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { isLaterRound } from '../../dsl/schema/stage.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import type { GeneratedFile } from '../file.js';
import { toYaml } from '../yaml.js';
import { type ExportedRow, exportedRows } from './exported-rows.js';
import { lossesOf, obstacleOf } from './losses.js';
import { headOf, masterEntry } from './master-entry.js';

/** Marks the fragments that a later export may replace or remove. */
export const fragmentMark = '# Exported by benchsmith';

/** One config key, with paths from the root of InferenceX's benchmark tree. */
export interface SubmittedKey {
  readonly key: string;
  readonly masterFile: string;
  readonly entry: JsonObject;
  readonly fragments: readonly GeneratedFile[];
}

export interface Submission {
  readonly keys: readonly SubmittedKey[];
  /** What InferenceX will do differently, and what was left out. */
  readonly warnings: readonly Diagnostic[];
}

function conflictOf(row: ExportedRow, first: ExportedRow): string | undefined {
  const [own, shared] = [headOf(row), headOf(first)];
  const fields = Object.keys(shared).filter((field) => own[field] !== shared[field]);
  if (fields.length === 0) return undefined;
  return `It shares a config key with ${first.allocation.name}, but not its ${fields.join(' or ')}. Give it another with .labels({ configKey }).`;
}

function submittedKey(key: string, rows: readonly [ExportedRow, ...ExportedRow[]]): SubmittedKey {
  const fragments = new Map(
    rows.flatMap(({ fragment, twin }) => [fragment, twin]).flatMap((each) => (each ? [[each.path, each.recipe]] : [])),
  );
  return {
    key,
    masterFile: `configs/${rows[0].allocation.cluster.gpu?.vendor ?? 'nvidia'}-master.yaml`,
    entry: masterEntry(rows),
    fragments: [...fragments].map(([path, recipe]) => ({
      path,
      text: `${fragmentMark} for ${key}.\n${toYaml(recipe)}`,
    })),
  };
}

/** What a pull request to InferenceX needs in order to run these allocations. */
export function submissionOf(allocations: readonly Allocation[]): Submission {
  const byKey = new Map<string, [ExportedRow, ...ExportedRow[]]>();
  const found: { code: string; message: string; name: string }[] = [];
  const rows = exportedRows(allocations);
  for (const row of rows) {
    const { name, labels } = row.allocation;
    const siblings = byKey.get(labels.configKey);
    const obstacle = obstacleOf(row) ?? (siblings && conflictOf(row, siblings[0]));
    if (obstacle) {
      found.push({ code: 'not-exported', message: obstacle, name });
      continue;
    }
    found.push(...lossesOf(row).map((message) => ({ code: 'not-carried', message, name })));
    if (siblings) siblings.push(row);
    else byKey.set(labels.configKey, [row]);
  }
  const withRows = new Set(rows.flatMap((row) => [row, ...row.evals]).map(({ allocation }) => allocation));
  for (const { name } of allocations.filter((each) => !withRows.has(each) && !each.stages.some(isLaterRound))) {
    found.push({ code: 'not-exported', message: 'InferenceX has no scenario for this custom workload.', name });
  }
  return {
    keys: [...byKey].map(([key, ofKey]) => submittedKey(key, ofKey)),
    warnings: [...groupBy(found, ({ message }) => message)].map(([message, alike]) => ({
      code: alike[0].code,
      severity: 'warning',
      message,
      allocations: [...new Set(alike.map(({ name }) => name))],
    })),
  };
}
