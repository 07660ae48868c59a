/** The clients run searches and rounds as srtctl would have them, and `collect` reads what they leave. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shareServers } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { recipeOf } from '../../../generators/recipe/recipe.js';
import { toYaml } from '../../../generators/yaml.js';
import { collect, isSound } from '../../../results/collect.js';
import { recordsOf } from '../../../results/tables/records.js';
import { hasPython } from '../job/python.js';
import { runSteps, served, standIn } from './site.js';

const chat = served().fixedSeq(100, 10);
const files = {
  'ix/utils/bench_serving/benchmark_serving.py': standIn('client.py'),
  'ix/utils/bench_serving/backend_request_func.py': '',
};

async function run(benchmark, options) {
  const ran = await runSteps(benchmark, { files, ...options });
  const [allocation] = resolve(benchmark.image('a:1'));
  const recipe = recipeOf({ ...allocation, cluster: { ...allocation.cluster, containers: 'pyxis' } });
  writeFileSync(join(ran.root, 'config.yaml'), toYaml(recipe));
  const collection = await collect([ran.root]);
  const records = recordsOf(collection);
  return { ...ran, collection, records, searches: records.filter(({ kind }) => kind === 'search') };
}

describe.runIf(hasPython)('a search', () => {
  // A token takes 10 ms, and 1 ms more for each user.
  const behaviour = [{ tpotMsPerUser: 1 }];
  const speed = (p50) => ({ tokensPerUser: { p50 } });

  test('answers each tier from shared probes, which are ordinary points with a flush between them', async () => {
    const meet = [speed(50), { ...speed(25), e2eMs: { p95: 5000 } }, speed(200)];
    const { searches, outcomes, requests, records, collection, output } = await run(
      chat.search({ conc: [8, 32], meet }),
      { behaviour },
    );
    expect(searches, output).toMatchObject([
      {
        conc: 10,
        outcome: 'found',
        status: 'passed',
        outcome_reason: expect.stringContaining('under 50.'),
      },
      {
        conc: expect.toSatisfy((conc) => conc >= 28 && conc <= 30),
        objectives: 'tokensPerUser.p50 >= 25, e2eMs.p95 <= 5000',
      },
      {
        conc: null,
        outcome: 'nothing passes',
        status: 'unmet',
        outcome_reason: expect.stringContaining(
          'At 8, tokensPerUser.p50 is 55.5556, under 200. Relax them, or start lower.',
        ),
      },
    ]);
    expect(output).toContain('The probe missed the objectives of tier 3. At 8, tokensPerUser.p50 is 55.5556');
    const probed = outcomes.map(({ conc }) => conc);
    expect(records.filter(({ kind }) => kind === 'fixedSeq').map(({ conc }) => conc)).toEqual(
      probed.toSorted((a, b) => a - b),
    );
    expect(requests.filter((path) => path === '/flush_cache')).toHaveLength(probed.length - 1);
    expect(isSound(collection)).toBe(true);
  });

  test('goes on below a load that loses requests, if its objectives expect that', async () => {
    const search = (meet) => chat.search({ conc: [8, 12], meet: { ...speed(1), ...meet } });
    const options = { behaviour: [{ tpotMsPerUser: 0.01, rejectAbove: 9 }] };
    const expecting = await run(search({ failedPercent: 1 }), options);
    expect(expecting.searches, expecting.output).toMatchObject([
      { conc: 9, outcome: 'found', probes: expect.stringContaining('(10)') },
    ]);
    expect(isSound(expecting.collection)).toBe(true);

    const surprised = await run(search({}), options);
    expect(surprised.exitCode).toBe(1);
    expect(surprised.searches).toMatchObject([
      {
        conc: null,
        outcome: 'failed probe',
        status: 'failed',
        cause: expect.stringMatching(/add failedPercent.* so far is at 8/),
      },
    ]);
  });

  test('takes neither a server that is down, nor one that loses requests at every load, for a limit', async () => {
    const search = chat.search({ conc: [1, 64], meet: { failedPercent: 1 } });
    let closings = 0;
    const dying = { '/v1/completions': ({ prompt }) => (prompt.startsWith('Once') && ++closings > 1 ? 503 : {}) };
    const down = await run(search, { behaviour: [{ rejectAbove: 1 }], answers: dying });
    expect(down.searches).toMatchObject([
      { outcome: 'failed probe', cause: expect.stringContaining('stopped serving') },
    ]);
    const lossy = await run(search, { behaviour: [{ rejectAbove: 0 }] });
    expect(lossy.searches).toMatchObject([
      { outcome: 'failed probe', cause: expect.stringContaining('5 of 10 requests failed') },
    ]);
    expect([down.exitCode, lossy.exitCode]).toEqual([1, 1]);
  });

  test('counts a failed request as slower than any limit', async () => {
    const meet = [{ ttftMs: { p90: 1000 } }, { ttftMs: { p99: 1000 } }];
    const { searches } = await run(chat.search({ conc: [4, 4], meet }), { behaviour: [{ failedRequests: 1 }] });
    expect(searches.map(({ outcome }) => outcome)).toEqual(['nothing fails', 'nothing passes']);
  });

  test("over replays counts the wait for the first token in a user's speed", async () => {
    // 10 tokens at 10 ms each, after 10 ms for each user.
    const entry = `out="$RESULT_DIR/conc_$CONC/aiperf_artifacts"; mkdir -p "$out"; [[ $CONC_LIST == "$CONC" ]] || exit 9
for _ in $(seq "$CONC"); do echo '{"metadata": {"request_start_ns": 1e9, "request_end_ns": 2e9}, "metrics": {"output_sequence_length": {"value": 10},
"inter_token_latency": {"value": 10}, "request_latency": {"value": '$((100 + 10 * CONC))'}}}' | tr -d '\\n'; echo; done >"$out/profile_export.jsonl"`;
    const search = served()
      .agentic()
      .search({ conc: [8, 16], meet: { tokensPerUser: { p90: 50 }, e2eMs: { 'p99.9': 9000 } } });
    const { searches, records, output } = await run(search, { files: { 'ix/benchmarks/srt_agentic.sh': entry } });
    expect(searches, output).toMatchObject([{ conc: 10, outcome: 'found' }]);
    expect(records).toContainEqual(expect.objectContaining({ kind: 'agentic', conc: 10, p90_e2e_norm_intvty: 50 }));
  });
});

test.runIf(hasPython)('workloads and rounds that share servers keep their results apart', async () => {
  const both = shareServers('both', [chat.conc(2), served().fixedSeq(200, 10).conc(2).repeat(3)]);
  const { collection, requests, output } = await run(both);
  expect(isSound(collection), output).toBe(true);
  expect(requests.filter((path) => path === '/flush_cache')).toHaveLength(3);
  const [once, thrice] = collection.points;
  expect([once.step.labels.isl, thrice.step.labels.isl, once.repeats]).toEqual([100, 200, undefined]);
  const [, middle] = thrice.repeats.map(({ metrics }) => metrics.throughput).sort((a, b) => a - b);
  expect(new Set(thrice.repeats.map(({ file }) => file)).size).toBe(3);
  expect([thrice.metrics.throughput, thrice.aggregate.tput_per_gpu]).toEqual([middle, middle]);
});
