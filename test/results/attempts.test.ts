import { expect, test } from 'vitest';
import { collect, isSound } from '../../results/collect.js';
import { sandbox } from '../support/sandbox.js';
import { lmEvalResult } from './support/files.js';
import { only, single, writeRun } from './support/runs.js';

const swept = single.conc([16]);
const scoring = (threshold) => only(swept.eval('gsm8k', { threshold, afterThroughput: true }));

test.each([
  ['an ungated score', scoring('ungated'), scoring(0.9), { 'logs/eval_results/results_1.json': lmEvalResult(0.05) }],
  ['a point without power', only(swept), only(swept.power({ required: true })), {}],
])('%s does not stand in for a later attempt that fails a gate', async (_, lax, strict, files) => {
  const parent = sandbox();
  writeRun(parent, lax, { job: 1, files });
  expect(isSound(await collect([parent]))).toBe(true);
  writeRun(parent, strict, { job: 2, files });
  expect(isSound(await collect([parent]))).toBe(false);
});
