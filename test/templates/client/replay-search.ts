import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { runtime } from '../job/python.js';

export type Rung = { conc: number; figures: Record<string, number | null> };
export type Search = { tiers: Record<string, number>[]; known?: number[]; noise?: number; seed?: number };
export type Curve = { rungs: Rung[]; low: number; high: number; searches: Search[] };

export type Answer = {
  outcome: string | null;
  conc: number | null;
  measuredToPass: boolean;
  /** The passing concurrency with the most throughput, by however little. */
  most: number | null;
  /** The same, but twice the concurrency must give 3% more: on a plateau, its start. */
  best: number | null;
  /** The answer's true throughput, over that at `most`. */
  share: number | null;
};

export function replay(curves: Curve[]) {
  const output = execFileSync('python3', ['-BS', join(import.meta.dirname, 'replay_search.py')], {
    env: { ...process.env, PYTHONPATH: join(runtime, 'client') },
    input: JSON.stringify(curves),
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const results: { probes: number[]; answers: Answer[] }[][] = JSON.parse(output);
  return curves.flatMap(({ low, high, searches }, curve) =>
    searches.map((search, index) => ({ low, high, ...search, ...results[curve]![index]! })),
  );
}

export const isNear = (conc: number | null, wanted: number | null) =>
  conc === null || wanted === null ? conc === wanted : Math.abs(conc - wanted) <= wanted / 10;
