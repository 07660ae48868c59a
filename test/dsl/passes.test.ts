import { selectEvals, shareServers } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { clientSteps } from '../../dsl/clients/index.js';
import { diffPlans } from '../../dsl/diff/diff.js';
import { identityOf } from '../../dsl/identity.js';
import { fingerprintOf } from '../../dsl/inferencex/fingerprint.js';
import { rowsOf } from '../../dsl/inferencex/rows.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { renderAllocation } from '../../generators/index.js';
import { submissionOf } from '../../generators/inferencex/submission.js';
import { diagnose, sglang, verdicts, vllm } from './checks/support.js';

const chat = sglang.fixedSeq(1024, 1024);
const meet = { ttftMs: { p99: 2000 } };
const only = (benchmark) => {
  expect(resolve(benchmark)).toHaveLength(1);
  return resolve(benchmark)[0];
};
const flagsOf = (benchmark) => only(benchmark).deployment.roles[0].flags;
const idsOf = (allocation) => allocation.stages.map((stage) => identityOf(allocation, stage).id);
const names = (benchmark) => resolve(benchmark.name('x')).map(({ name }) => name);
const caching = vllm.flags({ 'enable-prefix-caching': true }).waive('prefix-caching', 'on purpose');

describe('.search()', () => {
  const search = chat.search({ conc: [2, 512], meet });

  test('sizes the servers for its upper bound, and its probes are the measurement that a ladder makes', () => {
    expect(flagsOf(search.flags({ 'max-running-requests': ({ conc }) => conc }))['max-running-requests']).toBe(512);
    expect(idsOf(only(search))).toEqual(idsOf(only(chat)));
    expect(only(search).name).toBe(`${only(chat).name}-search`);
    expect(only(search.conc(64))).toEqual(only(chat));
  });

  test('is literals in the script and the recipe, and flushes between probes', () => {
    const { files } = renderAllocation(only(search));
    expect(files).toHaveLength(2);
    for (const { text } of files) expect(text).toMatch(/SEARCH_FROM\W+2\b.*"ttftMs.p99\\?":2000/s);
    expect(clientSteps(only(search))[0].env.WORKER_PROBES).toContain('flush');
  });

  test('asks the client for what its objectives need', () => {
    const sparse = chat.fixedSeq(1024, 1024, { percentileMetrics: ['itl'] });
    const tiers = [{ e2eMs: { p95: 1 } }, { tokensPerUser: { p50: 1, p99: 1 } }];
    const allocation = only(sparse.search({ conc: [1, 8], meet: tiers }));
    expect(clientSteps(allocation)[0].env).toMatchObject({
      PERCENTILE_METRICS: 'itl,e2el,tpot',
      METRIC_PERCENTILES: '90,99,99.9,95',
    });
    expect(idsOf(allocation)).toEqual(idsOf(only(sparse)));
  });

  test('keeps its fingerprint when it is resumed', () => {
    const [stage] = only(search).stages;
    const stages = [{ ...stage, search: { ...stage.search, known: [{ conc: 2, figures: { throughput: 1 } }] } }];
    expect(fingerprintOf({ ...only(search), stages })).toBe(fingerprintOf(only(search)));
  });

  test("takes no ladder's eval, since its upper bound is no point", () => {
    const chosen = selectEvals([sglang.conc([16, 32, 64]), sglang.search({ conc: [1, 512], meet })]);
    expect(chosen.map(({ spec }) => spec.evals.flatMap(({ conc }) => conc))).toEqual([[32, 64], []]);
  });

  test.each([
    [
      { meet: { ttft: { p99: 1 } } },
      'no objective called ttft. Choose from ttftMs, tokensPerUser, e2eMs, failedPercent',
    ],
    [{ meet: [meet, { latency: 1 }] }, 'search.meet.1: there is no objective called latency'],
    [{ meet: {} }, 'names no objective'],
    [{ meet: undefined }, 'search.meet: must be objectives'],
    [{ meet: [] }, 'at least one tier'],
    [{ meet: { ttftMs: 2000 } }, 'search.meet.ttftMs: must give a limit at a percentile'],
    [{ meet: { ttftMs: { median: 1 } } }, 'must be a percentile from p1 to p100'],
    [{ meet: { ttftMs: { p101: 1 } } }, 'must be a percentile from p1 to p100'],
    [{ meet: { ttftMs: { p99: 0 } } }, 'must be above 0, or nothing could meet it'],
    [{ meet: { failedPercent: 6 } }, 'Give a failedPercent of 5 or less'],
    [{ conc: [8, 4] }, 'lower bound first'],
    [{ conc: [1, 2, 4] }, 'a lower and an upper bound'],
    [{ conc: [0, 4] }, 'search.conc.0: must be a whole number above 0'],
  ])('refuses %j', (given, message) => {
    expect(() => resolve(chat.search({ conc: [1, 8], meet, ...given }))).toThrow(message);
  });

  test('refuses what it could not measure', () => {
    expect(() => resolve(search.repeat(2))).toThrow('cannot be repeated');
    expect(() => resolve(search.custom({ command: 'true' }))).toThrow('Use .fixedSeq() or .agentic()');
    const speed = { conc: [1, 8], meet: { tokensPerUser: { p50: 1 } } };
    expect(() => resolve(chat.fixedSeq(8, 1).search(speed))).toThrow('one token has no speed');
  });

  test('needs a cache that can be flushed', () => {
    const cached = caching.search({ conc: [1, 64], meet });
    expect(verdicts(cached)).toEqual(['error no-cache-flush']);
    expect(verdicts(cached.env({ VLLM_SERVER_DEV_MODE: 1 }))).toEqual([]);
    expect(verdicts(cached.waive('no-cache-flush', 'known'))).toEqual([]);
  });

  test.each([{ 'hicache-storage-backend': 'file' }, { 'enable-lmcache': true }])('is refused over %j', (store) => {
    const replay = sglang.agentic().search({ conc: [1, 64], meet });
    expect(verdicts(replay)).toEqual([]);
    expect(verdicts(replay.flags(store))).toContain('error no-cache-flush');
  });

  test('does not reach an eval that follows it, and gets no recipe where srtctl would sample power', () => {
    const [load, scoring] = clientSteps(only(search.eval('gsm8k', { afterThroughput: true })));
    expect(Object.keys({ ...load.env, ...scoring.env })).not.toContain('SEARCH_MEET');
    expect(load.command.flat().join('')).toContain('SEARCH_MEET');
    expect(renderAllocation(only(search.power())).findings).toMatchObject([{ code: 'no-recipe' }]);
  });
});

describe('.repeat()', () => {
  test('runs whole rounds of one measurement before an eval, and is one row of a matrix', () => {
    const repeated = only(chat.conc([4, 8]).repeat(3).eval('gsm8k', { afterThroughput: true }));
    expect(clientSteps(repeated).map(({ name }) => name)).toEqual([
      ...['fixed-sequence', 'fixed-sequence-repeat-2', 'fixed-sequence-repeat-3', 'eval-gsm8k'],
    ]);
    expect(new Set(idsOf(repeated).slice(0, 3))).toEqual(new Set(idsOf(only(chat))));
    expect(rowsOf([repeated]).map(({ row }) => row.conc)).toEqual([4, 8]);
    expect(only(chat.repeat(3).repeat(1))).toEqual(only(chat));
  });

  test('gives each round fresh servers where their cache cannot be flushed', () => {
    expect(names(caching.conc([4, 8]).repeat(2))).toEqual(['x-c4', 'x-c4-repeat-2', 'x-c8', 'x-c8-repeat-2']);
    expect(verdicts(caching.repeat(2))).toEqual([]);
    expect(names(sglang.agentic().conc([4, 8]).repeat(2))).toEqual(['x-c4', 'x-c8']);
  });

  test('is exported once, though its rounds have jobs of their own', () => {
    const { warnings } = submissionOf(resolve(caching.repeat(2)));
    expect(warnings.map(({ code }) => code)).not.toContain('not-exported');
  });

  test.each([0, 1.5, 101])('refuses %d', (times) => expect(() => chat.repeat(times)).toThrow('repeat: must be'));
});

describe('shareServers()', () => {
  const both = shareServers('both', [chat.conc([4, 8]), sglang.conc([4, 8]).repeat(2)]);

  test('is one job with the widest context, whose workloads keep their own labels and folders', () => {
    expect(flagsOf(both)['context-length']).toBe(9472);
    expect(verdicts(both)).toEqual([]);
    expect(only(both).stages.map(({ part }) => part)).toEqual([undefined, '8k1k', '8k1k-repeat-2']);
    expect(idsOf(only(both)).slice(0, 2)).toEqual([chat.context(9472), sglang].flatMap((each) => idsOf(only(each))));
    const [first, second] = clientSteps(only(both)).map(({ command }) => command.flat().join(''));
    expect([first, second]).toEqual([expect.stringContaining('m_1k1k'), expect.stringContaining('m_8k1k')]);
  });

  test('is one job even for one benchmark', () => {
    expect(names(shareServers('one', [sglang.agentic().conc([4, 8])]))).toEqual(['x']);
  });

  test('gets the eval of selectEvals() on the workload that earned it', () => {
    const [chosen] = selectEvals([shareServers('x', [chat.conc(4), sglang.conc([4, 32])])]);
    expect(resolve(chosen)[1].stages).toMatchObject([{ kind: 'eval', isl: 8192, conc: [32] }]);
  });

  test('applies a later call to every workload', () => {
    expect(flagsOf(both.flags({ 'page-size': 64 }))['page-size']).toBe(64);
    expect(only(both.conc(2)).stages.map(({ conc }) => conc)).toEqual([[2], [2], [2]]);
    expect(names(both.eval('gsm8k'))).toEqual(['x', 'x-gsm8k']);
    expect(only(shareServers('all', [both, chat.conc(2)])).stages.at(-1).part).toBe('1k1k-2');
  });

  test.each([
    [sglang.flags({ 'page-size': 64 }), 'agg.flags.page-size is 64, not unset'],
    [sglang.image('other:1'), 'agg.image is "other:1"'],
    [sglang.slurm({ account: 'other' }), 'slurm.account is "other"'],
    [sglang.agentic().conc(4), 'agg.flags.disable-radix-cache is unset, not true'],
  ])('names any other difference: %#', (other, message) => {
    expect(diagnose(shareServers('both', [chat, other]))).toMatchObject([
      { code: 'different-servers', message: expect.stringMatching(new RegExp(`^Workload 2 .*${message}`)) },
    ]);
  });

  test('gives no workload a variable or a trace file of another', () => {
    const replay = (file, thinking) => sglang.agentic({ traces: { file }, thinking }).conc(4);
    const steps = clientSteps(only(shareServers('x', [replay('./a.jsonl', false), replay('./b.jsonl', true)])));
    const [first, second] = steps.map(({ command, env }) => JSON.stringify([command, env, steps[0].env]));
    expect(first).toMatch(/AIPERF_EXTRA_INPUTS.*traces\.jsonl/);
    expect(second).not.toMatch(/AIPERF_EXTRA_INPUTS|traces\.jsonl/);
  });

  test('shows a change to a later workload in a diff', () => {
    const changed = shareServers('both', [
      chat.conc([4, 8]),
      sglang.fixedSeq(8192, 1024, { rangeRatio: 1 }).conc([4, 8]).repeat(2),
    ]);
    expect(diffPlans(resolve(both), resolve(changed)).changes).toMatchObject([
      { setting: 'fixedSeq[8k1k].rangeRatio', incomparable: 'requests have other lengths' },
    ]);
  });
});

test('the load of a profile is not held to the standard of a measurement', () => {
  expect(diagnose(chat.profile()).map(({ code }) => code)).not.toContain('nonstandard-workload');
});
