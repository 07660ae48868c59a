import { dep8, tp } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { pinned } from '../../../dsl/clients/client.js';
import { hasPython } from '../job/python.js';
import { lab, runSteps, served, sha256, standIn, unproven } from './site.js';

const harness = {
  'packages/lm_eval/__init__.py': '',
  'packages/lm_eval/__main__.py': standIn('harness.py'),
  'packages/lm_eval-0.dist-info/METADATA': `Name: lm_eval\nVersion: ${pinned.lmEval}\n`,
};
const env = { PYTHONPATH: '$ROOT/packages' };
const stock = { files: harness, env };
const sweep = served({}).fixedSeq(8192, 1024).conc([4, 8]);

describe.runIf(hasPython)('srt_eval.sh with lm-eval', () => {
  test("runs the checkout's task and patch, and labels the files as InferenceX does", async () => {
    const disagg = lab().disagg({ prefill: tp(4).pp(2).workers(2), decode: dep8 });
    const run = await runSteps(disagg.fixedSeq(8192, 1024).conc([4, 8]).eval('gsm8k', { limit: 50 }), {
      env,
      files: {
        ...harness,
        'ix/utils/evals/gsm8k.yaml': 'tag: x\r\ntask: gsm8k \r\n',
        'ix/utils/evals/patches/lm_eval_sitecustomize.py': 'print("The patch is loaded.")',
      },
    });
    expect(run.exitCode, run.output).toBe(0);
    expect(run.output).toContain('The patch is loaded.');
    expect(
      run.started[0]!.argv.join(' ')
        .replace(/:\d+/, ':PORT')
        .replace(/ \S+conc8/, ' DIR'),
    ).toBe(
      `run --gen_kwargs max_tokens=5376,temperature=0,top_p=1 --tasks ${run.root}/ix/utils/evals/gsm8k.yaml ` +
        '--log_samples --output_path DIR --model local-chat-completions --apply_chat_template --limit 50 ' +
        '--model_args model=served name,base_url=http://127.0.0.1:PORT/v1/chat/completions,num_concurrent=8,' +
        'max_length=9472,eos_string=</s>,tokenized_requests=False,max_retries=5,timeout=1800',
    );
    const [meta, results, samples] = run.list('eval_results/*');
    expect(samples).toMatch(/samples_gsm8k.*jsonl$/);
    expect(run.outcomes).toEqual([
      {
        stage: 'eval',
        suite: 'gsm8k',
        conc: 8,
        status: 'passed',
        proof: unproven,
        file: results,
        sha256,
        seconds: expect.any(Number),
      },
    ]);
    expect(run.json(meta!)).toMatchObject({
      ...{ is_multinode: true, disagg: true, model: 'served name', infmax_model_prefix: 'lab', isl: '8192', conc: 8 },
      ...{ tp: 4, pp: 2, prefill_pp: 2, prefill_num_workers: 2, prefill_dp_attention: false, num_prefill_gpu: 16 },
      ...{ decode_tp: 8, decode_ep: 8, decode_pp: 1, decode_dp_attention: true, num_decode_gpu: 8, num_gpus: 24 },
      ...{ eval_suite: 'gsm8k', eval_task_source: 'inferencex', eval_threshold: 0.9, eval_limit: 50 },
    });
  });

  test.each([
    [{ score: 0.899 }, 'gsm8k exact_match,strict-match is 0.8990, below the threshold of 0.9.'],
    [{ noResult: true }, 'It left 0 results*.json files'],
    [{ exitCode: 2 }, 'lm-eval exited with status 2.'],
  ])('fails on %o', async (fault, cause) => {
    const run = await runSteps(sweep.eval('gsm8k'), { ...stock, behaviour: [fault] });
    expect(run.exitCode).toBe(1);
    expect(run.outcomes).toMatchObject([{ status: 'failed', cause: expect.stringContaining(cause) }]);
  });

  test('shows an ungated eval as such, and records that the stock task ran', async () => {
    const run = await runSteps(sweep.eval('gsm8k', { threshold: 'ungated' }), { ...stock, behaviour: [{ score: 0 }] });
    expect(run.exitCode, run.output).toBe(0);
    expect(run.output).toContain('gsm8k exact_match,strict-match = 0 (ungated)');
    expect(run.json('eval_results/meta_env.json')).toMatchObject({
      ...{ eval_threshold: null, eval_task_source: 'lm-eval', eval_limit: null },
      ...{ is_multinode: false, tp: 8, num_gpus: 8, prefill_num_workers: 0, decode_num_workers: 0 },
    });
  });

  test("counts empty answers, and never hands on the submitter's API key", async () => {
    const withKey = { files: harness, env: { ...env, OPENAI_API_KEY: 'made-up-key' } };
    const run = await runSteps(sweep.eval('gsm8k'), { ...withKey, behaviour: [{ reply: '' }] });
    expect(run.output).toContain('Warning: 1 of 2 answers');
    expect(run.started[0]!.env.OPENAI_API_KEY).toBe('EMPTY');
  });

  test('scores log-likelihoods on the completions endpoint, with no template', async () => {
    const run = await runSteps(sweep.eval({ framework: 'lm-eval', suite: 'mmlu' }, { backend: 'openai' }), stock);
    const command = run.started[0]!.argv.join(' ');
    expect(command).toMatch(/--tasks mmlu .*--model local-completions .*\/v1\/completions,.*,tokenizer=lab\/model,/);
    expect(command).not.toContain('chat');
  });

  test('runs every concurrency of a batch, even after one fails', async () => {
    const failAtFour = 'import sys\nif "num_concurrent=4," in " ".join(sys.argv): sys.exit(1)\n';
    const run = await runSteps(sweep.eval('gsm8k', { conc: [2, 4, 8] }), {
      env,
      files: { ...harness, 'packages/lm_eval/__main__.py': failAtFour + standIn('harness.py') },
    });
    expect(run.exitCode).toBe(1);
    expect(run.outcomes.map(({ status }) => status)).toEqual(['passed', 'failed', 'passed']);
    expect(run.list('eval_results/results*').map((file) => file.slice(-11))).toEqual(['_conc2.json', '_conc8.json']);
    expect(run.requests.filter((path) => path === '/flush_cache')).toHaveLength(2);
    const batch = { conc: 2, eval_concs: [2, 4, 8], completed_eval_concs: [2, 8], failed_eval_concs: [4] };
    expect(run.json('eval_results/meta_env.json')).toMatchObject(batch);
  });

  test('follows throughput in one job, with a folder for each suite', async () => {
    const after = { afterThroughput: true };
    const both = served().fixedSeq(1000, 100).conc(2).eval('gsm8k', after).eval('gpqa_diamond_cot_n_shot', after);
    const run = await runSteps(both, {
      env,
      files: { ...harness, 'ix/utils/bench_serving/benchmark_serving.py': standIn('client.py') },
    });
    expect(run.exitCode, run.output).toBe(0);
    expect(run.requests.filter((path) => path === '/flush_cache')).toHaveLength(2);
    expect(run.list('**/meta_env.json').map((file) => [file, run.json(file).eval_threshold])).toEqual([
      ['eval_results/gpqa_diamond_cot_n_shot/meta_env.json', 0.3],
      ['eval_results/gsm8k/meta_env.json', 0.9],
    ]);
  });

  test.each([
    [{}, 'is not a folder'],
    [{ 'data/notes.txt': '' }, 'has no files such as train.jsonl'],
  ])('says what is wrong with a local data set: %o', async (data, cause) => {
    const local = served({ datasets: { gsm8k: './data' } })
      .fixedSeq(8192, 1024)
      .conc(4)
      .eval('gsm8k');
    const files = { ...harness, ...data, 'packages/lm_eval/tasks/math/grade.yaml': 'task: gsm8k\n' };
    const run = await runSteps(local, { env, files });
    expect(run.outcomes).toMatchObject([{ status: 'failed', cause: expect.stringContaining(cause) }]);
  });

  test('never runs another version, and says what to do when it cannot install its own', async () => {
    const offline = {
      ...env,
      LM_EVAL_VERSION: '0.0.1',
      PIP_NO_INDEX: '1',
      PIP_CONFIG_FILE: '/dev/null',
      UV_OFFLINE: '1',
    };
    const run = await runSteps(sweep.eval('gsm8k'), { files: harness, env: offline });
    expect(run.started).toEqual([]);
    expect(run.outcomes[0].cause).toMatch(/^lm-eval 0.0.1 is not in the client's image .* an image that has it.$/);
  });
});

describe.runIf(hasPython)('srt_eval.sh with a vendor suite', () => {
  const suite = served().agentic().conc(4).eval('bfcl_smoke');
  const scored = {
    results: { bfcl_smoke: { 'acc,none': 0 } },
    configs: { bfcl_smoke: { metric_list: [{ metric: 'acc' }] } },
    'n-samples': { bfcl_smoke: { effective: 4 } },
  };
  /** Stands in for the checkout's runner of adapters. */
  const checkout = (result: object) => ({
    'ix/inferencex-e2e/infx/bench/eval/vendor.py': '',
    'ix/inferencex-e2e/infx/bench/__main__.py': `import os, pathlib, sys
out = pathlib.Path(sys.argv[-1]); out.mkdir()
print(*sys.argv[1:-1], *(os.environ[name] for name in ("EVAL_FRAMEWORK", "EVAL_SUITE", "MODEL_NAME")))
(out / "results_bfcl.json").write_text(${JSON.stringify(JSON.stringify(result))})
for name in ("bfcl_report.json", "bfcl_upstream_artifacts.tar.gz", "meta_env.json"): (out / name).touch()`,
  });

  test("stages the adapter's files, and takes an honest 0 for a score", async () => {
    const run = await runSteps(suite, { files: checkout(scored) });
    expect(run.exitCode, run.output).toBe(0);
    expect(run.output).toMatch(/eval --endpoint http:\S+ --concurrency 4 --stage-to bfcl bfcl_smoke served name/);
    expect(run.list('*', `${run.root}/logs/eval_results`)).toEqual([
      'bfcl_report.json',
      'bfcl_upstream_artifacts.tar.gz',
      'meta_env.json',
      'results_bfcl.json',
    ]);
  });

  test.each([
    [
      checkout({ ...scored, integration_error: { type: 'Setup', message: 'no route' } }),
      'could not run: Setup: no route',
    ],
    [checkout({ ...scored, 'n-samples': { bfcl_smoke: { effective: 0 } } }), 'bfcl_smoke has no effective samples.'],
    [{ 'ix/utils/evals/gsm8k.yaml': '' }, 'has no bfcl adapter'],
  ])('fails when nothing was really scored: %#', async (files, cause) => {
    const run = await runSteps(suite, { files });
    expect(run.exitCode).toBe(1);
    expect(run.outcomes).toMatchObject([{ status: 'failed', cause: expect.stringContaining(cause) }]);
  });
});
