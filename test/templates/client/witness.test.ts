/** The witness against made-up workers, whose counters move as each test says. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Benchmark, dep8, dep16, tp8 } from 'benchsmith';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { proofEnv } from '../../../dsl/launch/proofs.js';
import { proofsOf } from '../../../dsl/assembly/worker-probes.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { sandbox } from '../../support/sandbox.js';
import { hasPython, patientEnv, runtime } from '../job/python.js';
import { lab } from './site.js';

type Series = Record<string, number>;
/** What each worker adds to its counters in one stretch of the load. */
type Stretch = Record<string, Series>;

interface Scene {
  readonly benchmark: Benchmark;
  readonly stretches: readonly Stretch[];
  readonly conc?: number;
  readonly stage?: string;
  readonly before?: Stretch;
  /** The status of a generation, or `hang`. The public endpoint is `frontend`. */
  readonly generation?: Record<string, number | 'hang'>;
  /** The status of the metrics page before the load, and after it. */
  readonly pages?: Record<string, [number, number]>;
  /** What the load does once its stretches are over. */
  readonly ending?: string;
  readonly env?: Record<string, string>;
}

async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Each stretch but the last lasts until the witness has read it. */
async function witness({ benchmark, stretches, conc = 1, stage = 'fixedSeq', before = {}, ...scene }: Scene) {
  const names = Object.keys(Object.assign({}, before, ...stretches));
  const left = [...stretches];
  const counters = Object.fromEntries(names.map((name) => [name, { ...before[name] }]));
  let [isLoaded, rounds] = [false, 0];
  const advance = () => {
    for (const [name, series] of Object.entries(left.shift() ?? {}))
      for (const [key, rise] of Object.entries(series)) counters[name]![key] = (counters[name]![key] ?? 0) + rise;
  };
  const serve =
    (name: string): RequestListener =>
    ({ url }, response) => {
      if (url === '/load') {
        if (!isLoaded) advance();
        isLoaded = true;
        return response.end(String(left.length));
      }
      if (!url!.endsWith('/metrics')) {
        const status = scene.generation?.[name] ?? 200;
        return status === 'hang' || response.writeHead(status).end('{}');
      }
      const page = Object.entries(counters[name]!).map(([series, value]) => `${series} ${value}\n`);
      response.writeHead(scene.pages?.[name]?.[Number(isLoaded)] ?? 200).end(page.join(''));
      if (++rounds % names.length === 0 && isLoaded) advance();
    };
  const servers = await Promise.all(names.map(async (name) => `${name}=${await listen(serve(name))}`));
  const url = `http://${await listen(serve('frontend'))}`;
  const load = `import sys, time, urllib.request as web
while web.build_opener(web.ProxyHandler({})).open("${url}/load").read() != b"0": time.sleep(0.02)
${scene.ending ?? ''}`;
  const file = join(sandbox(), 'proof.json');
  const args = [file, stage, String(conc), url, 'model', servers.join(' '), 'python3', '-c', load];
  const env = { STALL_SECONDS: '600', DRAIN_SECONDS: '600', REQUEST_RATE: 'inf', ...scene.env };
  const oneHangs = Object.values(scene.generation ?? {}).includes('hang');
  const { exitCode, stderr } = await execa('python3', ['-B', join(runtime, 'witness.py'), ...args], {
    env: { ...proofEnv(proofsOf(resolve(benchmark)[0]!)), ...(!oneHangs && patientEnv()), ...env },
    reject: false,
  });
  expect(stderr).toBe('');
  return { exitCode, ...JSON.parse(readFileSync(file, 'utf8')) };
}

const sweep = (benchmark: Benchmark) => benchmark.fixedSeq(100, 10).conc(1);
const pd = { prefill: tp8, decode: tp8 };
const [sglang, sglangPd] = [sweep(lab().agg(tp8.workers(2))), sweep(lab().disagg(pd))];
const vllm = sweep(lab().engine('vllm').agg(tp8.workers(2)));
const vllmPd = sweep(lab().engine('vllm').disagg(pd).transfer('nixl'));

const served = (requests: number): Series => ({
  'sglang:num_requests_total{engine_type="unified"}': requests,
  'sglang:time_to_first_token_seconds_count{a="b"}': requests,
});
const finished = (requests: number, reason = 'length'): Series => ({
  [`vllm:request_success_total{engine="0",finished_reason="${reason}",model_name="m"}`]: requests,
});
const prompts = (external: number, computed: number, cached = 0): Series => ({
  ...finished(10),
  'vllm:prompt_tokens_by_source_total{source="external_kv_transfer"}': external,
  'vllm:prompt_tokens_by_source_total{source="local_compute"}': computed,
  'vllm:prompt_tokens_by_source_total{source="local_cache_hit"}': cached,
});
const blames = (process: string, why: RegExp) => ({ verdict: 'disproven', process, why: expect.stringMatching(why) });
const lacks = (why: RegExp) => ({ verdict: 'not proven', why: expect.stringMatching(why) });
const proven = { verdict: 'proven' };

const oneIdle = [{ agg_w0: served(80), agg_w1: {} }];
const oneStops = [{ agg_w0: served(20), agg_w1: served(20) }, { agg_w0: served(60) }];
const asRole = (role: string, stretches: Stretch[]) =>
  stretches.map((each) =>
    Object.fromEntries(Object.entries(each).map(([name, rise]) => [name.replace('agg', role), rise])),
  );
const sent = (requests: number): Series => ({
  ...served(requests),
  'sglang:kv_transfer_total_mb_count{a="b"}': requests,
});

const dynamoServed = (requests: number) => ({
  'dynamo_component_requests_total{dynamo_endpoint="generate"}': requests,
  'dynamo_component_requests_total{dynamo_endpoint="load_metrics"}': 7,
});
/** A replay ends on time, whoever still holds requests. Under Dynamo no worker can be asked for a token. */
const frozen = (rounds: number): Scene => ({
  benchmark: vllm.frontend('dynamo'),
  stage: 'agentic',
  conc: 512,
  stretches: [
    { agg_w1: { ...finished(9), 'dynamo_component_inflight_requests{dynamo_endpoint="generate"}': 250 } },
    ...Array<Stretch>(rounds).fill({ agg_w0: finished(40) }),
  ],
});

const sharing: Record<string, [Scene, object]> = {
  'counts from where the counters stood': [
    {
      benchmark: sglang,
      conc: 8,
      before: { agg_w0: served(500) },
      stretches: [{ agg_w0: served(50), agg_w1: served(46) }],
    },
    { ...proven, requests: { agg_w0: 50, agg_w1: 46 } },
  ],
  'lets a router leave a worker idle under a light load': [
    { benchmark: sglang, conc: 7, stretches: oneIdle },
    { ...lacks(/agg_w1 served none of the 80/), requests: { agg_w0: 80, agg_w1: 0 } },
  ],
  'fails an idle worker under a heavy load': [
    { benchmark: sglang, conc: 8, stretches: oneIdle },
    blames('agg_w1', /none of the 80/),
  ],
  'takes a paced load for a light one': [
    { benchmark: sglang, conc: 64, stretches: oneIdle, env: { REQUEST_RATE: '1' } },
    lacks(/agg_w1/),
  ],
  "lets a router keep an eval's prompts together": [
    { benchmark: sglang, conc: 64, stage: 'eval', stretches: oneIdle },
    lacks(/agg_w1/),
  ],
  'lets a few sessions stay with one worker': [
    { benchmark: sglang, conc: 16, stage: 'agentic', stretches: oneIdle },
    lacks(/agg_w1/),
  ],
  'blames no worker for a client that crashed': [
    { benchmark: sglang, conc: 64, stretches: oneIdle, ending: 'sys.exit(3)' },
    { ...lacks(/agg_w1/), exitCode: 3 },
  ],
  'fails a worker that dropped out, though it answers again': [
    { benchmark: sglang, conc: 8, stretches: oneStops },
    blames('agg_w1', /served none of the last 60/),
  ],
  'lets a worker be the first to finish': [{ benchmark: sglang, conc: 32, stretches: oneStops }, proven],
  'fails a worker that was dropped for its errors, under any load': [
    {
      benchmark: sglang,
      stretches: [{ agg_w0: served(80), agg_w1: { 'sglang:http_responses_total{status_code="503"}': 5 } }],
    },
    blames('agg_w1', /failed 5 requests/),
  ],
  'fails a worker that counts the requests it failed as finished': [
    {
      benchmark: sglang,
      stretches: [
        { agg_w0: served(80), agg_w1: { ...served(9), 'sglang:http_responses_total{status_code="500"}': 9 } },
      ],
    },
    blames('agg_w1', /failed 9 requests/),
  ],
  'does not count aborted requests as served': [
    {
      benchmark: vllm,
      conc: 8,
      stretches: [{ agg_w0: { ...finished(40), ...finished(2, 'stop') }, agg_w1: finished(40, 'abort') }],
    },
    { ...blames('agg_w1', /none/), requests: { agg_w0: 42, agg_w1: 0 } },
  ],
  'fails a worker that cannot generate when the point ends': [
    { benchmark: sglang, stretches: [{ agg_w0: served(5), agg_w1: served(5) }], generation: { agg_w1: 503 } },
    blames('agg_w1', /stopped serving: status 503/),
  ],
  'proves nothing by a request that is refused for its form': [
    { benchmark: sglang, stretches: [{ agg_w0: served(5), agg_w1: served(5) }], generation: { frontend: 404 } },
    lacks(/closing request was refused: status 404/),
  ],
  'fails a worker that stays too busy to answer': [
    { benchmark: sglang, stretches: [{ agg_w0: served(5), agg_w1: served(5) }], generation: { agg_w1: 429 } },
    blames('agg_w1', /status 429/),
  ],
  'fails a Dynamo worker that takes requests and serves none': [
    {
      benchmark: vllm.frontend('dynamo'),
      conc: 8,
      stretches: [
        { agg_w0: { ...dynamoServed(48), ...finished(48) }, agg_w1: { ...dynamoServed(48), ...finished(0) } },
      ],
    },
    { ...blames('agg_w1', /served none of the 48/), requests: { agg_w0: 48, agg_w1: 0 } },
  ],
  'doubts a worker that holds requests in silence, since it may be in a long prefill': [
    frozen(2),
    lacks(/agg_w1 held requests/),
  ],
  'fails that worker after the stall limit': [
    { ...frozen(12), env: { STALL_SECONDS: '2' } },
    blames('agg_w1', /held requests/),
  ],
  'fails a worker whose counters go away': [
    { benchmark: sglang, stretches: [{ agg_w0: served(5), agg_w1: served(5) }], pages: { agg_w1: [200, 500] } },
    blames('agg_w1', /stopped serving/),
  ],
  'finds the only decode worker behind an endpoint that fails': [
    {
      benchmark: sglangPd,
      stretches: [{ prefill_w0: sent(9), decode_w0: served(9) }],
      generation: { frontend: 503, decode_w0: 503 },
    },
    blames('decode_w0', /health_generate/),
  ],
  'blames the frontend when the workers answer and it does not': [
    { benchmark: sglang, stretches: [{ agg_w0: served(5), agg_w1: served(5) }], generation: { frontend: 502 } },
    blames('frontend', /status 502/),
  ],
  'lets a spare prefill worker rest after the first burst': [
    {
      benchmark: sglangPd,
      conc: 32,
      stretches: [
        { prefill_w0: sent(20), prefill_w1: sent(20) },
        ...asRole('prefill', oneIdle).map((each) => ({ ...each, decode_w0: served(120) })),
      ],
    },
    lacks(/prefill_w1 served none of the last 80/),
  ],
};

const vllmMoves = (decode_w0: Series, benchmark = vllmPd): Scene => ({
  benchmark,
  stretches: [{ prefill_w0: prompts(0, 9000), decode_w0 }],
});
const sentNothing = { before: { prefill_w0: sent(1) }, stretches: [{ prefill_w0: served(9), decode_w0: served(9) }] };

const transfers: Record<string, [Scene, object]> = {
  'passes a decode worker that computes only the end of each prompt': [vllmMoves(prompts(8990, 10)), proven],
  'fails one that computes every prompt': [vllmMoves(prompts(0, 9000)), blames('decode_w0', /computed 9000 of 9000/)],
  'fails one that computes a third of them': [
    vllmMoves(prompts(6000, 3000)),
    blames('decode_w0', /computed 3000 of 9000/),
  ],
  'fails one that computes short prompts': [vllmMoves(prompts(0, 40)), blames('decode_w0', /computed 40 of 40/)],
  'passes one that has most of each prompt cached': [vllmMoves(prompts(300, 0, 8700)), proven],
  'is not misled by that cache': [vllmMoves(prompts(100, 200, 8700)), blames('decode_w0', /computed 200 of 300/)],
  'fails transfers that were lost and made up for': [
    vllmMoves({ ...prompts(9000, 0), 'vllm:nixl_num_failed_transfers_total{engine="0"}': 6 }),
    blames('decode_w0', /lost 6 KV transfers/),
  ],
  'fails a frontend that passes prefill by': [
    {
      benchmark: sweep(lab().engine('trtllm').disagg(pd).frontend('dynamo')),
      stretches: [{ prefill_w0: dynamoServed(0), decode_w0: dynamoServed(9) }],
    },
    { ...blames('frontend', /prefill served none/), requests: { prefill_w0: 0, decode_w0: 9 } },
  ],
  "passes SGLang's count of what it sent": [
    { benchmark: sglangPd, stretches: [{ prefill_w0: sent(9), decode_w0: served(9) }] },
    proven,
  ],
  'fails SGLang when that count stands still': [
    { benchmark: sglangPd, ...sentNothing },
    blames('prefill_w0', /sent no KV/),
  ],
  'fails one prefill worker that sends nothing beside one that does': [
    { benchmark: sglangPd, stretches: [{ prefill_w0: sent(9), prefill_w1: served(9), decode_w0: served(18) }] },
    blames('prefill_w1', /sent no KV/),
  ],
  'allows for ranks on other nodes, which count for themselves': [
    { benchmark: sweep(lab().disagg({ prefill: dep16, decode: tp8 })), ...sentNothing },
    lacks(/counted no KV transfer/),
  ],
  'fails an SGLang decode worker that computes prompts': [
    {
      benchmark: sglangPd,
      stretches: [
        {
          prefill_w0: served(9),
          decode_w0: {
            ...served(9),
            'sglang:prompt_tokens_total': 900,
            'sglang:realtime_tokens_total{mode="prefill_compute"}': 900,
          },
        },
      ],
    },
    blames('decode_w0', /computed 900 of 900/),
  ],
};

const gaps: Record<string, [Scene, object]> = {
  'a release of vLLM that does not say where prompts came from': [
    { benchmark: vllmPd, stretches: [{ prefill_w0: finished(9), decode_w0: finished(9) }] },
    lacks(/counted no KV transfer/),
  ],
  'a release that has none of the counters': [
    { benchmark: sglang, conc: 64, stretches: [{ agg_w0: {}, agg_w1: {} }] },
    lacks(/counted no request/),
  ],
  'a worker with no page of counters': [
    { benchmark: sglang, conc: 64, stretches: oneIdle, pages: { agg_w1: [404, 404] } },
    lacks(/agg_w1 could not be read: status 404/),
  ],
  'vLLM with its counters off': [
    { benchmark: vllm.flags({ 'disable-log-stats': true }), conc: 64, stretches: oneIdle },
    lacks(/disable-log-stats/),
  ],
  'SGLang with its counters off': [
    { benchmark: sglang.flags({ 'enable-metrics': false }), conc: 64, stretches: oneIdle },
    lacks(/enable-metrics/),
  ],
  "vLLM's count of what MoRI meant to fetch": [
    vllmMoves(prompts(9000, 0), vllmPd.transfer('mori')),
    lacks(/only under NIXL and Mooncake/),
  ],
  'a server for each replica, of which srtctl names one': [
    {
      benchmark: vllmPd
        .engine('vllm', { dp_launch_mode: 'per_gpu' })
        .disagg({ prefill: dep8, decode: tp8 })
        .frontend('dynamo'),
      stretches: [{ prefill_w0: finished(0), decode_w0: prompts(9000, 0) }],
    },
    lacks(/names only the first/),
  ],
  "only Dynamo's own counters": [
    {
      benchmark: sglang.flags({ 'enable-metrics': false }).frontend('dynamo'),
      stretches: [{ agg_w0: dynamoServed(5), agg_w1: dynamoServed(5) }],
    },
    { ...lacks(/not whether it served them/), requests: { agg_w0: 5, agg_w1: 5 } },
  ],
  "TensorRT-LLM's transfer": [
    {
      benchmark: sweep(lab().engine('trtllm').disagg(pd)),
      stretches: [{ prefill_w0: { trtllm_request_success_total: 9 }, decode_w0: { trtllm_request_success_total: 9 } }],
    },
    lacks(/TensorRT-LLM/),
  ],
  'a vLLM worker of which srtctl names one node': [
    {
      benchmark: sweep(lab().engine('vllm').agg(dep16.workers(2))),
      conc: 64,
      stretches: [{ agg_w0: finished(9), agg_w1: finished(0) }],
    },
    lacks(/names only the first/),
  ],
};

const started = { agg_w0: served(5), agg_w1: served(5) };
const stalling = {
  benchmark: sglang,
  before: started,
  stretches: [],
  ending: 'time.sleep(600)',
  env: { STALL_SECONDS: '2' },
};
const uncounted = { ...stalling, benchmark: sglang.flags({ 'enable-metrics': false }) };
const oneToken = { agg_w0: { 'sglang:inter_token_latency_seconds_count': 1 } };
const hangs: Record<string, [Scene, object]> = {
  'a worker that does not generate': [
    { ...stalling, generation: { agg_w1: 'hang' } },
    blames('agg_w1', /for 2 seconds.*agg_w1 stopped serving/),
  ],
  'a worker that sits on its requests': [
    { ...stalling, before: { ...started, agg_w1: { 'sglang:num_running_reqs': 2 } } },
    blames('agg_w1', /holds requests/),
  ],
  'a frontend': [{ ...stalling, generation: { frontend: 'hang' } }, blames('frontend', /no answer/)],
  'a client': [stalling, { ...blames('client', /sends nothing/), exitCode: 143 }],
  'a worker that has no counters': [{ ...uncounted, generation: { agg_w0: 'hang' } }, blames('agg_w0', /no answer/)],
  'the first to fall silent of workers that count only requests': [
    {
      ...stalling,
      benchmark: sweep(lab().engine('trtllm').disagg(pd)),
      before: {},
      stretches: [
        { decode_w1: { trtllm_request_success_total: 3 } },
        { decode_w0: { trtllm_request_success_total: 9 } },
      ],
    },
    blames('decode_w1', /first to fall silent/),
  ],
  'nobody, while the servers that it cannot see may be working': [
    {
      ...stalling,
      benchmark: sweep(lab().engine('vllm').agg(dep16.workers(2))),
      before: { agg_w0: { 'vllm:prompt_tokens_total': 1 } },
      ending: 'time.sleep(5)',
    },
    { ...lacks(/names only the first/), exitCode: 0 },
  ],
  'nobody, while workers with no counters answer': [
    { ...uncounted, ending: 'time.sleep(3)' },
    { ...lacks(/enable-metrics/), exitCode: 0 },
  ],
  'nobody, while one long answer is being written': [
    { ...stalling, ending: '', stretches: [...Array<Stretch>(10).fill(oneToken), started] },
    { ...proven, exitCode: 0 },
  ],
};

describe.for([
  ['the proof', sharing],
  ['the proof of a transfer', transfers],
  ['a point passes unproven with', gaps],
  ['a point with no progress ends, and names', hangs],
] as const)('%s', ([, cases]) => {
  test.runIf(hasPython).for(Object.entries(cases))('%s', async ([, [scene, expected]]) => {
    expect(await witness(scene)).toMatchObject(expected);
  });
});
