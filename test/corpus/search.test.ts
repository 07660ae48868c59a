import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { referenceData } from '../support/requirements.js';
import { isNear, replay, type Rung } from '../templates/client/replay-search.js';
import { hasPython } from '../templates/job/python.js';

const folder = referenceData('ladders');

const figureNames = {
  throughputPerGpu: 'throughput',
  interactivity: 'tokensPerUser.p50',
  ttft: 'ttftMs.p50',
  ttftP99: 'ttftMs.p99',
  latency: 'e2eMs.p50',
};

function ladders(): Rung[][] {
  return ['ladders.json', 'short-ladders.json']
    .flatMap((file): { points: Record<string, number>[] }[] => JSON.parse(readFileSync(join(folder!, file), 'utf8')))
    .map(({ points }) =>
      points.map((point) => ({
        conc: point.conc!,
        figures: Object.fromEntries(
          Object.entries(figureNames).flatMap(([key, name]) => (key in point ? [[name, point[key]!]] : [])),
        ),
      })),
    );
}

/** Below its first rung a server scales almost freely. Above its last it is full, and further requests wait. */
function widened(rungs: Rung[], high: number) {
  const extend = ({ conc: from, figures }: Rung, conc: number, powers: Record<string, number>): Rung => ({
    conc,
    figures: Object.fromEntries(
      Object.entries(figures).map(([name, value]) => [name, value! * (conc / from) ** powers[name.split('.')[0]!]!]),
    ),
  });
  const [first, last] = [rungs[0]!, rungs.at(-1)!];
  return [
    ...(first.conc > 1 ? [extend(first, 1, { throughput: 0.8, tokensPerUser: -0.2, ttftMs: 0.2, e2eMs: 0.2 })] : []),
    ...rungs,
    ...(last.conc < high ? [extend(last, high, { throughput: 0, tokensPerUser: 0, ttftMs: 1, e2eMs: 1 })] : []),
  ];
}

/** Twelve limits, from one that every rung misses to one that every rung meets. */
function searchesOf(rungs: Rung[], figure: string) {
  const values = rungs.map(({ figures }) => figures[figure]!);
  const [least, most] = [Math.min(...values) * 0.9, Math.max(...values) * 1.1];
  return Array.from({ length: 12 }, (_, step) => ({ tiers: [{ [figure]: least * (most / least) ** (step / 11) }] }));
}

function replayed(high: number | undefined, figures: string[]) {
  const results = replay(
    ladders().map((rungs) => ({
      ...(high
        ? { rungs: widened(rungs, high), low: 1, high }
        : { rungs, low: rungs[0]!.conc, high: rungs.at(-1)!.conc }),
      searches: figures.flatMap((figure) => (figure in rungs[0]!.figures ? searchesOf(rungs, figure) : [])),
    })),
  );
  const answers = results.map((result) => result.answers[0]!);
  const counts = {
    searches: results.length,
    farFromBest: answers.filter(({ conc, best }) => !isNear(conc, best)).length,
    farFromMost: answers.filter(({ conc, most }) => !isNear(conc, most)).length,
    shortOfThroughput: answers.filter(({ most, share }) => most !== null && (share ?? 0) < 0.9).length,
    mostProbes: Math.max(...results.map(({ probes }) => probes.length)),
    meanProbes: results.reduce((sum, { probes }) => sum + probes.length, 0) / results.length,
  };
  console.info(figures.join(' and '), high ? `from 1 to ${high}` : 'within the ladders', JSON.stringify(counts));
  return counts;
}

describe.runIf(folder && hasPython).each([
  ['the first rung to the last', undefined],
  ['1 to 512', 512],
  ['1 to 2048', 2048],
])('a search of real ladders, from %s', (_, high) => {
  test('ends within 10% of the best concurrency for every limit on speed or latency', () => {
    const counts = replayed(high, ['tokensPerUser.p50', 'e2eMs.p50']);
    expect(counts).toMatchObject({ searches: 1740, farFromBest: 0, shortOfThroughput: 0 });
    expect(counts.mostProbes).toBeLessThanOrEqual(10);
  });

  // TTFT can miss a limit widely and meet it again higher up, or meet it only in a dip between two probes.
  test('does so for nearly every limit on TTFT', () => {
    const { searches, farFromBest, mostProbes } = replayed(high, ['ttftMs.p50', 'ttftMs.p99']);
    expect(farFromBest / searches).toBeLessThan(high ? 0.025 : 0.01);
    expect(mostProbes).toBeLessThanOrEqual(10);
  });
});
