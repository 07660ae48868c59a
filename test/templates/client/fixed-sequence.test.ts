import { join } from 'node:path';
import { defineModel, tp, tp8 } from 'benchsmith';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { hasPython, patientEnv, runtime } from '../job/python.js';
import { lab, model, runSteps, served, sha256, standIn, unproven } from './site.js';

const files = { 'ix/utils/bench_serving/benchmark_serving.py': standIn('client.py') };
const sweep = served().fixedSeq(1000, 100);
const result = (conc: number) => `sa-bench_isl_1000_osl_100/results_concurrency_${conc}_gpus_8_ctx_8_gen_0.json`;

const snapshot = (commit: string, ...names: string[]) =>
  Object.fromEntries(names.map((name) => [`hf/hub/models--lab--model/snapshots/${commit}/${name}`, 'stand-in']));

describe.runIf(hasPython)('srt_fixed_sequence.sh', () => {
  test.each([
    ["the job's own commit", 'new', { MODEL_COMMIT: 'old' }, '/hf/hub/models--lab--model/snapshots/old'],
    ['the commit that the cache points at', 'new', {}, '/hf/hub/models--lab--model/snapshots/new'],
    ['the Hub, where the cache has only a part', 'part', {}, 'lab/model'],
  ])('loads the tokenizer from %s', async (_, main, env, tokenizer) => {
    const whole = ['config.json', 'tokenizer.json', 'pytorch_model.bin'];
    const cache = {
      'hf/hub/models--lab--model/refs/main': main,
      ...snapshot('old', ...whole),
      ...snapshot('new', ...whole),
      ...snapshot('part', 'tokenizer_config.json'),
    };
    const run = await runSteps(sweep.conc(1), { files: { ...files, ...cache }, env: { HF_HOME: '$ROOT/hf', ...env } });
    expect(run.started[0].argv.join(' ').replace(run.root, '')).toContain(`--tokenizer ${tokenizer} `);
  });

  test("runs InferenceX's client once for each point, and drains and flushes in between", async () => {
    const run = await runSteps(served().fixedSeq(1000, 100, { minPrompts: 16 }).conc([1, 4]), {
      files,
      env: { SRT_MEASUREMENT_WINDOW_DIR: '$ROOT/logs/power/windows' },
    });
    expect(run.exitCode, run.output).toBe(0);
    const commands = run.started.map(({ argv }) => argv.join(' ').replace(/:\d+/, ':PORT').replace(run.root, ''));
    expect(commands[1]).toBe(
      '--backend openai --base-url http://127.0.0.1:PORT --endpoint /v1/completions --model served name ' +
        '--tokenizer lab/model --dataset-name random --random-input-len 1000 --random-output-len 100 ' +
        '--random-range-ratio 0.8 --seed 0 --max-concurrency 4 --num-prompts 40 --num-warmups 8 --request-rate inf ' +
        '--percentile-metrics ttft,tpot,itl,e2el --metric-percentiles 90,99,99.9 --ignore-eos --disable-tqdm ' +
        '--save-result --result-dir /logs/sa-bench_isl_1000_osl_100 ' +
        '--result-filename results_concurrency_4_gpus_8_ctx_8_gen_0.json --trust-remote-code --use-chat-template',
    );
    expect(commands[0]).toContain('--max-concurrency 1 --num-prompts 16 --num-warmups 2');
    // The stand-in client sends a request for each user, and the witness one more.
    const point = (conc: number) => ['/metrics', ...Array<string>(conc + 1).fill('/v1/completions')];
    expect(run.requests).toEqual(['/v1/models', ...point(1), '/drained', '/flush_cache', ...point(4)]);
    expect(run.outcomes).toEqual(
      [1, 4].map((conc) => ({
        stage: 'fixedSeq',
        conc,
        status: 'passed',
        proof: unproven,
        file: result(conc),
        sha256,
        seconds: expect.any(Number),
      })),
    );

    const { duration, benchmark_start_time_unix, benchmark_end_time_unix, load_generator } = run.json(result(4));
    expect(load_generator).toBe('inferencex');
    expect(run.list('power/**')).toHaveLength(2);
    expect(run.json('power/windows/results_concurrency_4_gpus_8_ctx_8_gen_0.json')).toEqual({
      schema_version: 1,
      benchmark_type: 'custom',
      clock_source: 'head_node_unix_clock',
      status: 'completed',
      reason: null,
      concurrency: 4,
      result_path: result(4),
      benchmark_start_time_unix,
      benchmark_end_time_unix,
      duration,
    });
    expect(run.list('{ix,tmp}/**', run.root)).toEqual([...Object.keys(files), 'tmp/.keep']);
  });

  test("finds the newer layout, applies a model's encoder, and names files by physical GPUs", async () => {
    const encoded = defineModel({ ...model, chatEncoder: 'deepseek-v4' });
    const run = await runSteps(
      lab()
        .model(encoded)
        .disagg({ prefill: tp(4).pp(2).workers(2), decode: tp8 })
        .fixedSeq(1000, 100)
        .conc(2),
      {
        files: { 'ix/inferencex-e2e/infx/bench_serving/benchmark_serving.py': standIn('client.py') },
      },
    );
    expect(run.started[0]!.argv.slice(-2)).toEqual(['--use-chat-template', '--dsv4']);
    expect(run.outcomes).toMatchObject([
      { status: 'passed', file: expect.stringContaining('_gpus_24_ctx_16_gen_8.json') },
    ]);
  });

  test('leaves the template to the server on the chat endpoint', async () => {
    const chat = served().fixedSeq(1000, 100, { backend: 'openai-chat', trustRemoteCode: false }).conc(1);
    const { argv } = (await runSteps(chat, { files })).started[0]!;
    expect(argv).toEqual(expect.arrayContaining(['openai-chat', '/v1/chat/completions']));
    expect(argv.filter((word) => /template|trust/.test(word))).toEqual([]);
  });

  test.each([
    [{ failedRequests: 2 }, '2 of 20 requests failed, and the limit is 5%.'],
    [{ outputTokens: 0 }, '20 requests succeeded with zero output tokens'],
    [{ outputTokens: 2 }, '20 ended early'],
    [{ outputTokens: 8192 }, 'Answers averaged 8192 tokens'],
    [{ promptTokenFactor: 5 }, 'Prompts averaged 5000 tokens instead of 800 to 1000.'],
    [{ noResult: true }, 'results_concurrency_2_gpus_8_ctx_8_gen_0.json was not written.'],
    [{ exitCode: 3 }, 'The inferencex load generator exited with status 3.'],
  ])('ends the sweep at a point with %o, and keeps the one before', async (fault, cause) => {
    const run = await runSteps(sweep.conc([1, 2, 4]), {
      files,
      behaviour: [{ conc: 2, ...fault }],
      env: { SRT_MEASUREMENT_WINDOW_DIR: '$ROOT/logs/power/windows' },
    });
    expect(run.exitCode).toBe(1);
    expect(run.outcomes).toMatchObject([
      { conc: 1, status: 'passed' },
      { conc: 2, status: 'failed', cause: expect.stringContaining(cause) },
    ]);
    expect(run.list('power/**')).toHaveLength(1);
  });

  test("ignores a TMPDIR that is only the host's", async () => {
    const run = await runSteps(sweep.conc(2), { files, env: { TMPDIR: '$ROOT/not/mounted' } });
    expect(run.exitCode, run.output).toBe(0);
  });

  test('passes exactly 5% failures, though older clients exit 1 there', async () => {
    const run = await runSteps(sweep.conc(2), { files, behaviour: [{ failedRequests: 1, exitCode: 1 }] });
    expect(run.exitCode, run.output).toBe(0);
  });

  test.each([
    [
      'a flush is refused',
      { answers: { '/flush_cache': () => 'busy' }, env: { DRAIN_SECONDS: '0.2' } },
      'cache flushed',
    ],
    ['no worker is named', { env: { SRT_AGG_ENDPOINTS: '' } }, 'No SRT_*_ENDPOINTS'],
  ])('measures no further point when %s', async (_, fault, cause) => {
    const run = await runSteps(sweep.conc([1, 2]), { files, ...fault, env: { ...patientEnv(), ...fault.env } });
    expect(run.started).toHaveLength(1);
    expect(run.outcomes[1]).toMatchObject({ conc: 2, status: 'failed', cause: expect.stringContaining(cause) });
  });

  const standInTokenizer = `
class Letters:
    vocab_size = 26
    def encode(self, text, add_special_tokens): return [ord(letter) - 97 for letter in text]
    def decode(self, ids): return "".join(chr(97 + each) for each in ids)
def get_tokenizer(name, trust_remote_code): return Letters()
`;
  test.each([
    [1.001, 1, 'A prompt of 1000 tokens is 1001 to the server.'],
    [5, 0, 'The server counts 5000 tokens in a prompt where the client counts 1000.'],
    [0.5, 0, 'The server counts 500 tokens'],
  ])("compares token counts first, with a server that counts %d times the client's", async (factor, points, said) => {
    const run = await runSteps(sweep.conc(1), {
      files: { ...files, 'ix/utils/bench_serving/backend_request_func.py': standInTokenizer },
      answers: {
        '/v1/completions': ({ prompt }) => ({ usage: { prompt_tokens: Math.round(prompt!.length * factor) } }),
      },
    });
    expect(run.output).toContain(said);
    expect([run.started.length, run.exitCode]).toEqual([points, 1 - points]);
  });

  test('says what to check when the tokenizer does not load', async () => {
    const absent = 'def get_tokenizer(name, trust_remote_code): raise OSError("No such model.")';
    const run = await runSteps(sweep.conc(1), {
      files: { ...files, 'ix/utils/bench_serving/backend_request_func.py': absent },
    });
    expect(run.output).toMatch(
      /lab\/model did not load: No such model\. Check .*spelling.*defineModel\({ tokenizer }\)/,
    );
  });

  test.each([
    [{}, 'holds no benchmark_serving.py'],
    [{ files, answers: { '/v1/models': () => ({ data: [] }) } }, '/v1/models lists no model.'],
    [{ files, env: { CONC_LIST: '4 x[$(false)]' } }, 'must be whole numbers above 0'],
    [{ files, env: { MIN_PROMPTS: 'ten' } }, "MIN_PROMPTS is 'ten', but must be a whole number."],
    [{ files, env: { CLIENT_BACKEND: 'openai-chat' } }, 'USE_CHAT_TEMPLATE must be false'],
    [{ files, env: { USE_CHAT_TEMPLATE: 'yes' } }, "USE_CHAT_TEMPLATE is 'yes', but must be one of: true false"],
    [
      { env: { LOAD_GENERATOR: 'aiperf', AIPERF_VERSION: '1', CHAT_ENCODER: 'deepseek-v4' } },
      'The aiperf client cannot apply the deepseek-v4 chat encoder.',
    ],
  ])('refuses to start: %#', async (options, message) => {
    const run = await runSteps(sweep.conc(1), options);
    expect([run.exitCode, run.started]).toEqual([1, []]);
    expect(run.output).toContain(message);
  });

  test('lists every missing variable at once', async () => {
    const env = { PATH: process.env.PATH, ISL: '1', OSL: '', LOAD_GENERATOR: 'aiperf' };
    const run = await execa('bash', [join(runtime, 'srt_fixed_sequence.sh')], { env, extendEnv: false, reject: false });
    const listed = run.stderr.split(/\s+/);
    expect(run.exitCode).toBe(1);
    expect(listed).toEqual(
      expect.arrayContaining(['SRT_FRONTEND_HOST', 'OSL', 'RANDOM_RANGE_RATIO', 'AIPERF_VERSION']),
    );
    expect(listed).not.toContain('ISL');
  });
});
