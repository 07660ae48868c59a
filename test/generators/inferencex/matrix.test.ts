import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Benchmark } from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { fingerprintOf, rowFingerprint } from '../../../dsl/inferencex/fingerprint.js';
import { priorityOf } from '../../../dsl/inferencex/priority.js';
import { exportedRows } from '../../../generators/inferencex/exported-rows.js';
import { evalJobs, templateInputs, throughputJobs } from '../../../generators/inferencex/matrix.js';
import { hasTool, referenceData } from '../../support/requirements.js';
import { agentic, disagg, planOf, single, wide } from './examples.js';

const rowsOf = (benchmark: Benchmark, jobs = throughputJobs) =>
  jobs(exportedRows(planOf(benchmark))).map(({ row }) => row);

it('makes one row for a multi-node sweep, and one for each other point', () => {
  expect(rowsOf(wide)).toMatchObject([
    { conc: [16, 64], 'node-count': 2, disagg: false, prefill: { pp: 2 }, decode: { 'num-worker': 0, pp: 2 } },
  ]);
  expect(rowsOf(single)).toMatchObject(
    [16, 64].map((conc) => ({ conc, tp: 4, 'max-model-len': 9472, 'exp-name': 'dsr1_8k1k' })),
  );
  expect(rowsOf(agentic).map((row) => row['exp-name'])).toEqual(
    [8, 32].map((conc) => `dsv4_p1x8ep8dpa_d1x8_conc${conc}_kvdram-hicache`),
  );
});

it('marks the row that an eval vouches for, and runs each eval as a job of its own', () => {
  expect(rowsOf(single.eval('gsm8k')).map((row) => row['run-eval'])).toEqual([false, true]);
  expect(rowsOf(single.eval('gsm8k', { conc: 32 }), evalJobs)).toMatchObject([{ conc: 32, 'eval-only': true }]);
  expect(rowsOf(disagg.eval('gsm8k', { conc: [16, 32] }).eval('bfcl_smoke'), evalJobs)).toMatchObject([
    { 'eval-only': true, 'eval-framework': 'lm-eval', 'eval-suite': '', conc: [16, 32], 'eval-all-concs': true },
    { 'eval-only': true, 'eval-framework': 'bfcl', 'eval-suite': 'bfcl_smoke', conc: [16, 64], 'eval-conc': 64 },
  ]);
});

it('scores priority from the terms that InferenceX publishes', () => {
  // 1 + multi-node 0.25 + SGLang 1.5 + dsr1 0.05 - 2 further nodes x 0.001.
  expect(priorityOf(rowsOf(disagg)[0])).toBe('2.798');
});

describe('a fingerprint', () => {
  it.each([
    ['of a row', (benchmark: Benchmark) => rowsOf(benchmark)[0]['recipe-fingerprint']],
    ['of a run', (benchmark: Benchmark) => fingerprintOf(planOf(benchmark)[0])],
  ])('%s follows the servers, and not the concurrency', (_, of) => {
    expect(of(disagg.conc(8))).toBe(of(disagg));
    expect(of(disagg.flags({ 'page-size': 2 }))).not.toBe(of(disagg));
  });

  const golden = referenceData('inferencex/golden/fingerprints.json');
  it.runIf(golden)("is InferenceX's for its own rows", () => {
    const cases = JSON.parse(readFileSync(golden!, 'utf8'));
    expect(cases).toHaveLength(8);
    for (const each of cases) expect(rowFingerprint(each.row)).toBe(each['recipe-fingerprint']);
  });

  it.runIf(hasTool('python3'))('hashes the bytes that Python would', () => {
    const [{ conc, 'exp-name': name, 'recipe-fingerprint': own, ...row }] = rowsOf(disagg);
    const recipe = { 10: 'é\u007f😀\n"', 9: [1e-5, 2.5e-7, 0.0001, 0.85, null], B: { a: true } };
    const program = `import hashlib, json, sys
print(hashlib.sha256(json.dumps(json.load(sys.stdin), sort_keys=True, separators=(",", ":")).encode()).hexdigest())`;
    const expected = execFileSync('python3', ['-c', program], {
      input: JSON.stringify({ row, recipe: [recipe] }),
      encoding: 'utf8',
    });
    expect(rowFingerprint({ ...row, conc, 'exp-name': name }, recipe)).toBe(expected.trim());
  });
});

describe("the inputs of InferenceX's workflow", () => {
  const rows = exportedRows(
    planOf(disagg.power({ required: true }).eval('gsm8k', { limit: 9 }), agentic.agentic({ fast: true })),
  );
  const inputs = [...throughputJobs(rows), ...evalJobs(rows)].map((job) => templateInputs(job, 'token'));

  it('carry what the template does not read from the row', () => {
    expect(inputs).toMatchObject([
      { 'conc-list': '[16,64]', 'node-count': 3, 'run-eval': false, 'eval-only': false, 'require-power': true },
      {
        'conc-list': '[8]',
        conc: '8',
        'scenario-type': 'agentic-coding',
        duration: '1200',
        'agentx-fast': true,
        'total-cpu-dram-gb': '1234',
      },
      { conc: '32' },
      { 'run-eval': true, 'eval-only': true, 'eval-conc': '64', 'eval-limit': '9', 'require-power': false },
    ]);
  });

  const template = referenceData('inferencex/benchmark-multinode-tmpl.yml');
  it.runIf(template)('are all declared there with those types, and none that it requires is missing', () => {
    const declared = parse(readFileSync(template!, 'utf8')).on.workflow_call.inputs;
    const required = Object.keys(declared).filter((name) => declared[name].required);
    for (const each of inputs) {
      for (const [name, value] of Object.entries(each)) expect(typeof value, name).toBe(declared[name]?.type);
      expect(Object.keys(each)).toEqual(expect.arrayContaining(required));
    }
  });
});
