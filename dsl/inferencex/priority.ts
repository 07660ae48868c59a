import type { Row } from './row.js';

/** In thousandths, from InferenceX's `configs/ci-priority.yaml` at commit 15db2c01. */
const modelTerms = new Map([
  ['kimik3.1', 3000],
  ['dsv41flash', 2000],
  ['glm5.2', 500],
  ['glm5.3', 500],
  ['minimaxm31flash', 100],
  ['musespark', 50],
  ['qwen3.5', 50],
  ['qwen3.8next', 50],
  ['dsr1', 50],
]);
// eslint-disable-next-line no-restricted-syntax -- InferenceX's own list of labels, some of which no engine here has.
const favouredFramework = /^((dynamo-)?(sglang|vllm)|llmd-vllm)(-|$)/;

/** InferenceX's score for a job that is started by hand. Higher runs sooner. */
export function priorityOf(row: Row): string {
  const thousandths =
    1000 +
    (row.prefill ? 250 : 0) +
    (row['scenario-type'] ? 100 : 0) +
    (row.precision === 'fp4' ? 100 : 0) +
    (row['spec-decoding'] === 'none' ? 0 : 100) +
    (favouredFramework.test(row.framework) ? 1500 : 0) +
    (modelTerms.get(row['model-prefix']) ?? 0) -
    ((row['node-count'] ?? 1) - 1);
  return (thousandths / 1000).toFixed(3);
}
