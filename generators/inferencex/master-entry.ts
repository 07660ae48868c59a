import { canonicalJson, groupBy } from '../../dsl/data.js';
import type { Row } from '../../dsl/inferencex/row.js';
import { concOf } from '../../dsl/inferencex/rows.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import { type ExportedRow, recipeFolder } from './exported-rows.js';

type Field = keyof Row;
const components: readonly Field[] = ['router', 'kv-p2p-transfer'];

function pick(row: Row, fields: readonly Field[]): JsonObject {
  return Object.fromEntries(fields.flatMap((field) => (row[field] === undefined ? [] : [[field, row[field]]])));
}

/** InferenceX defaults these sizes to 1, and its own entries leave them out. */
function withoutUnitSizes(worker: JsonObject): JsonObject {
  const isDefault = ([field, value]: [string, Json]): boolean => /^pp$|-size$/.test(field) && value === 1;
  return Object.fromEntries(Object.entries(worker).filter((entry) => !isDefault(entry)));
}

function topologyOf(row: Row): JsonObject {
  const { prefill, decode } = row;
  if (!prefill || !decode) return withoutUnitSizes(pick(row, ['tp', 'pp', 'dcp-size', 'pcp-size', 'ep', 'dp-attn']));
  if (row.disagg) return { prefill: withoutUnitSizes(prefill), decode: withoutUnitSizes(decode) };
  return { worker: withoutUnitSizes(prefill), 'num-nodes': row['node-count']! };
}

/** What all rows of a config key must share, since its entry states it once. */
export function headOf({ row, allocation }: ExportedRow): JsonObject {
  return {
    ...pick(row, ['image', 'model', 'model-prefix', 'runner', 'precision', 'framework']),
    multinode: allocation.labels.multinode,
    disagg: row.disagg ?? false,
    'srt-recipe-dir': recipeFolder(allocation).dir,
  };
}

/** One search-space entry for the rows of each fragment. */
function searchSpace(rows: readonly ExportedRow[], own: readonly Field[]): JsonObject[] {
  return [...groupBy(rows, ({ row }) => row['srt-recipe']).values()].map((group) => {
    const [{ row, fragment, twin }] = group;
    return {
      ...pick(row, ['spec-decoding', ...own, 'kv-offloading', 'kv-offload-backend', 'power']),
      'conc-list': group.flatMap((each) => concOf(each.row)),
      ...topologyOf(row),
      'srt-recipe': fragment!.reference,
      ...(twin && { 'eval-srt-recipe': twin.reference }),
    };
  });
}

function scenarioOf({ row, allocation }: ExportedRow): JsonObject {
  const { offload } = allocation.deployment;
  if (row['scenario-type']) return offload ? { 'dram-utilization': offload.utilization } : {};
  return pick(row, row.isl === 8192 && row.osl === 1024 ? ['isl', 'osl', 'require-power'] : ['isl', 'osl']);
}

/** The master-config entry that InferenceX expands back to these rows. */
export function masterEntry(rows: readonly [ExportedRow, ...ExportedRow[]]): JsonObject {
  const [first] = rows;
  const isShared = (field: Field): boolean => groupBy(rows, ({ row }) => canonicalJson(row[field])).size === 1;
  const own = components.filter((field) => !isShared(field));
  const scenarios = [...groupBy(rows, ({ row }) => row['scenario-type'] ?? 'fixed-seq-len')].map(([type, ofType]) => [
    type,
    [...groupBy(ofType, (each) => canonicalJson(scenarioOf(each))).values()].map((group) => ({
      ...scenarioOf(group[0]),
      'search-space': searchSpace(group, own),
    })),
  ]);
  return {
    ...headOf(first),
    ...pick(first.row, components.filter(isShared)),
    scenarios: Object.fromEntries(scenarios),
  };
}
