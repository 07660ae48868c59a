import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasPython, mapInPython } from '../job/python.js';
import { type Curve, isNear, replay, type Rung, type Search } from './replay-search.js';

type Server = (conc: number) => Rung['figures'];

const figures = (running: number, tokenMs: number, waitMs: number, failedPercent = 0) => ({
  throughput: running / tokenMs,
  'tokensPerUser.p50': 1000 / tokenMs,
  'ttftMs.p99': 50 + waitMs,
  failedPercent,
});

const servers = {
  queues: (slots) => (conc) => figures(Math.min(conc, slots), 10, conc > slots ? (1000 * conc) / slots : 0),
  slows: (slots) => (conc) => figures(conc, 10 + (10 * conc) / slots, 0),
  rejects: (slots) => (conc) => figures(Math.min(conc, slots), 10, 0, Math.max(0, 100 - (100 * slots) / conc)),
  thrashes: (slots) => (conc) => figures(conc > slots ? slots * (slots / conc) ** 0.7 : conc, 10, 0),
  collapses: (slots) => (conc) => (conc > slots ? { ...figures(1, 10, 0), throughput: null } : figures(conc, 10, 0)),
} satisfies Record<string, (slots: number) => Server>;

const curve = (server: Server, low: number, high: number, ...searches: Search[]): Curve => ({
  rungs: Array.from({ length: high - low + 1 }, (_, index) => ({ conc: low + index, figures: server(low + index) })),
  low,
  high,
  searches,
});

const sample = <T>(values: fc.Arbitrary<T>, numRuns: number) =>
  fc.sample(values, { seed: 17, numRuns, unbiased: true });
const sizes = fc
  .tuple(fc.constantFrom(8, 64, 512, 2048), fc.integer({ min: 0, max: 999 }))
  .map(([high, place]) => ({ high, slots: Math.floor(high ** (place / 1000)) }));
const loose = { 'tokensPerUser.p50': 0.001 };

describe.runIf(hasPython)("a search's rule", () => {
  test.each([
    ['queues', { 'ttftMs.p99': 200 }, 'found'],
    ['queues', loose, expect.stringMatching(/plateau|nothing fails/)],
    ['slows', { 'tokensPerUser.p50': 50 }, 'found'],
    ['rejects', { failedPercent: 0 }, 'found'],
    ['collapses', loose, 'found'],
  ] as const)('finds the capacity of a server that %s, given %o', (kind, tier, outcome) => {
    const cases = sample(sizes, 30);
    const results = replay(cases.map(({ high, slots }) => curve(servers[kind](slots), 1, high, { tiers: [tier] })));
    for (const [index, { probes, answers }] of results.entries()) {
      const [{ slots }, answer] = [cases[index]!, answers[0]!];
      const story = `${slots} slots: ${probes.join(', ')}`;
      expect([isNear(answer.conc, slots), answer.outcome, probes[0]], story).toEqual([true, outcome, 1]);
      expect(probes.length, story).toBeLessThanOrEqual(10);
      // One step passes the capacity, and a plateau takes one more to show.
      const overshoot = slots < 64 ? 8 : 4;
      expect(Math.max(...probes), story).toBeLessThanOrEqual(slots * overshoot * (outcome === 'found' ? 1.1 : 4));
    }
  });

  test('keeps nearly all the throughput under 2% of noise', () => {
    const results = replay(
      sample(sizes, 30).map(({ high, slots }, seed) =>
        curve(
          servers.queues(slots),
          1,
          high,
          ...[loose, { 'ttftMs.p99': 200 }].map((tier) => ({ tiers: [tier], noise: 0.02, seed })),
        ),
      ),
    );
    expect(results.filter(({ probes, answers }) => probes.length > 10 || answers[0]!.share! < 0.88)).toEqual([]);
  });

  test('ends on any figures and any earlier probes, with new probes in bounds and measured answers', () => {
    const figure = fc.option(fc.integer({ min: 0, max: 9 }), { freq: 8 });
    const names = ['ttftMs.p99', 'tokensPerUser.p50', 'failedPercent'];
    const measured = fc.record(Object.fromEntries(['throughput', ...names].map((name) => [name, figure])));
    const cases = fc.record({
      low: fc.integer({ min: 1, max: 20 }),
      rungs: fc.array(fc.tuple(measured, fc.nat(9)), { minLength: 1, maxLength: 60, size: 'max' }),
      tiers: fc.array(fc.dictionary(fc.constantFrom(...names), fc.nat(9)), { minLength: 1, maxLength: 3 }),
    });
    const curves = sample(cases, 400).map(({ low, rungs, tiers }) => {
      const known = rungs.flatMap(([, lot], index) => (lot === 0 ? [low + index] : []));
      const server: Server = (conc) => rungs[conc - low]![0];
      return curve(server, low, low + rungs.length - 1, { tiers }, { tiers, known });
    });
    for (const { low, high, known = [], probes, answers } of replay(curves)) {
      expect(probes.filter((conc) => conc < low || conc > high)).toEqual([]);
      expect(new Set([...known, ...probes]).size).toBe(known.length + probes.length);
      for (const { outcome, conc, measuredToPass } of answers) {
        expect(outcome).not.toBeNull();
        expect([conc !== null, measuredToPass]).toEqual([outcome !== 'nothing passes', outcome !== 'nothing passes']);
      }
    }
  });

  const searched = (server: Server, low: number, high: number, search: Search) =>
    replay([curve(server, low, high, search)])[0]!;
  const ttftAt =
    (odd: Record<number, number>): Server =>
    (conc) => ({ ...servers.queues(100)(conc), ...(conc in odd && { 'ttftMs.p99': odd[conc]! }) });
  const prompt = { 'ttftMs.p99': 200 };

  test.each([
    ['one concurrency that passes', servers.queues(9), 4, 4, prompt, 'nothing fails', 4],
    ['one concurrency that fails', servers.queues(2), 4, 4, prompt, 'nothing passes', null],
    ['a server with room to spare', servers.queues(999), 1, 512, prompt, 'nothing fails', 512],
    ['a limit out of reach', servers.queues(64), 1, 512, { 'ttftMs.p99': 1 }, 'nothing passes', null],
    ['a full server', servers.queues(24), 1, 512, loose, 'plateau', 24],
    ['a fall', servers.thrashes(100), 1, 2048, loose, 'plateau', 100],
    ['a slow first probe', ttftAt({ 1: 600 }), 1, 512, prompt, 'found', 100],
    ['a bump in TTFT', ttftAt({ 8: 230 }), 1, 512, prompt, 'found', 100],
  ])('names the outcome for %s', (_, server, low, high, tier, outcome, conc) => {
    const [answer] = searched(server, low, high, { tiers: [tier] }).answers;
    expect([answer!.outcome, isNear(answer!.conc, conc)], `${answer!.conc}`).toEqual([outcome, true]);
  });

  test('shares probes between tiers, and goes on from earlier ones', () => {
    const tiers = [70, 50, 30].map((floor) => ({ 'tokensPerUser.p50': floor }));
    const search = (given: Search) => searched(servers.slows(100), 1, 512, given);
    const { probes, answers } = search({ tiers });
    expect(answers.map(({ conc, best }) => isNear(conc, best))).toEqual([true, true, true]);
    expect(probes.length).toBeLessThan(tiers.flatMap((tier) => search({ tiers: [tier] }).probes).length);
    expect(search({ tiers, known: probes.slice(0, 4) }).probes).toEqual(probes.slice(4));
  });

  test('names the limits that a probe misses', () => {
    const tier = { 'ttftMs.p99': 50, 'tokensPerUser.p50': 100, failedPercent: 0 };
    const probes = [figures(1, 10, 0), figures(1, 11, 1, 1), { ...figures(1, 10, 0), 'ttftMs.p99': null }];
    const inputs = [...probes, { ...probes[0], throughput: null }].map((probe) => [probe, tier]);
    expect(mapInPython('from client.search_rule import *', 'misses(Probe(1, each[0]), each[1])', inputs)).toEqual([
      [],
      Object.keys(tier),
      ['ttftMs.p99'],
      ['throughput'],
    ]);
  });
});
