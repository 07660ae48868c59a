import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { validateScores } from '../../results/scores/validate.js';
import { referenceData } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { bfclResult, lmEvalResult } from './support/files.js';
import { write } from './support/runs.js';

const golden = referenceData('inferencex');

function thresholdOf(
  meta: object,
  { file, result = lmEvalResult(0.5), modelPrefix }: { file?: string; result?: object; modelPrefix?: string } = {},
) {
  const folder = write(sandbox(), { 'meta_env.json': { conc: 8, ...meta }, 'results.json': result, 'bars.yaml': file });
  const thresholds = file === undefined ? undefined : join(folder, 'bars.yaml');
  return validateScores(folder, [8], { thresholds, modelPrefix })[0].scores.at(-1)!.threshold;
}

test.skipIf(!golden)("gives InferenceX's verdict on its 13 cases, with its thresholds file and without", () => {
  const cases = JSON.parse(readFileSync(join(golden!, 'golden/score-validation.json'), 'utf8'));
  expect(cases).toHaveLength(13);
  for (const { name, files, expected_concs, exit_code } of cases) {
    const folder = write(sandbox(), files);
    for (const thresholds of [join(golden!, 'evals/thresholds.yaml'), undefined]) {
      const verdicts = validateScores(folder, expected_concs.split(' ').map(Number), { thresholds });
      expect(Number(verdicts.some(({ failures }) => failures.length > 0)), name).toBe(exit_code);
    }
  }
});

test("a thresholds file beats the job's own threshold, which beats the built-in one", () => {
  const meta = { infmax_model_prefix: 'qwen3.5' };
  expect(thresholdOf(meta)).toBe(0.94);
  expect(thresholdOf({ ...meta, eval_threshold: 0.4 })).toBe(0.4);
  expect(thresholdOf({ ...meta, eval_threshold: null })).toBeNull();
  expect(thresholdOf({ ...meta, eval_threshold: null }, { file: 'models: {qwen3.5: {gsm8k: 0.7}}' })).toBe(0.7);
});

test('built-in thresholds cover retired models, the environment and BFCL categories', () => {
  expect(thresholdOf({ infmax_model_prefix: 'glm5' })).toBe(0.94);
  expect(thresholdOf({ infmax_model_prefix: 'unknown' }, { modelPrefix: 'dsr1' })).toBe(0.91);
  expect(thresholdOf({}, { result: bfclResult() })).toBe(0);
});

test('reads the flat and the JSON forms of a thresholds file', () => {
  expect(thresholdOf({}, { file: '\uFEFFgsm8k: 0.6\r\n' })).toBe(0.6);
  expect(thresholdOf({}, { file: '# Bars\rgsm8k: 0.5\r' })).toBe(0.5);
  expect(thresholdOf({}, { file: '{"default": {"other": 0.1}}' })).toBe(0.85);
});

test.each([
  ['default: {gsm8k: 91}', 'Not a thresholds file: default.gsm8k'],
  ['defaults: {gsm8k: 0.9}\nmodels: {}', 'defaults'],
  ['# nothing', 'Not a thresholds file'],
  ['a: [', 'Not valid YAML'],
])('refuses the thresholds file %j rather than judging by other thresholds', (file, message) => {
  expect(() => thresholdOf({}, { file })).toThrow(message);
});
