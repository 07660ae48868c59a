import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseLabels } from '../../results/labels.js';
import { agenticFile, aggregateFile, artifactNames, resultName, shorten } from '../../results/names.js';

const common = {
  EXP_NAME: 'dsr1_8k1k',
  MODEL_PREFIX: 'dsr1',
  IMAGE: 'sglang:1',
  PRECISION: 'fp8',
  SPEC_DECODING: 'mtp',
  RUNNER_TYPE: 'cluster:mi355x-amds',
  ISL: '8192',
  OSL: '1024',
};
const single = parseLabels({
  ...common,
  FRAMEWORK: 'sglang',
  DISAGG: 'false',
  TP: '8',
  EP_SIZE: '1',
  DP_ATTENTION: 'false',
});
const multi = parseLabels({
  ...common,
  FRAMEWORK: 'sglang-disagg',
  DISAGG: 'true',
  IS_MULTINODE: 'true',
  ...{ PREFILL_TP: '8', PREFILL_EP: '1', PREFILL_DP_ATTN: 'false', PREFILL_NUM_WORKERS: '1', PREFILL_GPUS: '8' },
  ...{ DECODE_TP: '8', DECODE_EP: '8', DECODE_DP_ATTN: 'true', DECODE_NUM_WORKERS: '2', DECODE_GPUS: '16' },
});
// The hashes here were computed with Python's hashlib.
const multiName =
  'dsr1_8k1k_fp8_sglang-disagg_prefill-tp8-pp1-dcp1-pcp1-ep1-dpfalse-nw1_decode-tp8-pp1-dcp1-pcp1-ep8--81e0677b06a61d43ec2b';

describe('shorten', () => {
  test('drops a character that the cut splits', () => {
    expect(shorten('é'.repeat(20), 30)).toBe('éééé-f5cacffb632bb4947304');
  });

  test('fits any name, and changes none that already fits', () => {
    const property = fc.property(fc.string({ unit: 'grapheme', maxLength: 80, size: 'max' }), (name) => {
      expect(Buffer.byteLength(shorten(name, 60))).toBeLessThanOrEqual(60);
      expect(shorten(name, 60) === name).toBe(Buffer.byteLength(name) <= 60);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('file names', () => {
  test('a single-node point is named for its own concurrency', () => {
    const name = 'dsr1_8k1k_fp8_sglang_tp8-pp1-dcp1-pcp1-ep1-dpafalse_disagg-false_spec-mtp_conc16_mi355x-amds';
    expect(aggregateFile(single, [8, 16], 16)).toBe(`agg_${name}.json`);
    expect(agenticFile(single, 16)).toBe(`${name}.json`);
  });

  test('a multi-node point keeps its concurrency and GPU counts after the shortened job name', () => {
    expect(aggregateFile(multi, [8, 16], 16)).toBe(
      `agg_${multiName}_sa-bench_isl_8192_osl_1024_conc16_gpus_24_ctx_8_gen_16.json`,
    );
    expect(agenticFile(multi, 8)).toBe(`${resultName(multi, [8])}_conc8.json`);
  });

  test('the fingerprint and the runner tell jobs apart even when cut off', () => {
    const variants = [{}, { 'recipe-fingerprint': 'a'.repeat(64) }, { runner: 'mi355x-amds_00' }];
    expect(new Set(variants.map((each) => resultName({ ...multi, ...each }, [8]))).size).toBe(3);
  });

  test('a label cannot lead out of the folder', () => {
    expect(aggregateFile({ ...single, framework: '../a\\b\n' }, [1], 1)).toContain('_fp8_..-a-b-_tp8');
  });
});

test('artifacts of an eval-only job', () => {
  const evals = { 'eval-only': true, 'eval-framework': 'lm-eval', 'eval-suite': 'gsm8k', 'kv-offloading': 'none' };
  expect(artifactNames({ ...multi, ...evals }, [8, 16])).toMatchObject({
    results: `bmk_${multiName}`,
    logs: `multinode_server_logs_${multiName}_lm-eval_gsm8k`,
    evals:
      'eval_dsr1_8k1k_fp8_sglang-disagg_p1x8p1c1k1e1dfalse_d2x8p1c1k1e8dtrue_gtrue_r_c359aad59ed8e_kvnone-_specmtp_lm-eval_gsm8k_mi355x-amds',
  });
  expect(artifactNames({ ...single, ...evals }, [8])).toMatchObject({
    logs: `eval_server_logs_${resultName(single, [8])}`,
    evals: `eval_dsr1_8k1k_${resultName(single, [8])}`,
  });
});
