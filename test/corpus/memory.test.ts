/** Start-ups and failures from public logs, against the estimate. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, defineCluster, models, tp } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { subjectOf } from '../../dsl/allocation.js';
import { kvPool } from '../../dsl/checks/memory.js';
import { estimate } from '../../dsl/memory/estimate.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { referenceData } from '../support/requirements.js';

const folder = referenceData('memory');
const points = folder ? JSON.parse(readFileSync(join(folder, 'points.json'), 'utf8')) : [];

const qwen3 = {
  ...{ id: 'Qwen/Qwen3-235B-A22B-FP8', prefix: 'qwen3', precision: 'fp8', attentionHeads: 64, kvHeads: 4 },
  nativeContext: 40_960,
  weights: { experts: 227.096, split: 9.191 },
  cache: { kind: 'heads', layers: 94, headSize: 128 },
};

function subjectFor({ model, gpu, engine, layout, flags: { speculation, ...flags } }) {
  const ranks = layout.attentionTp * layout.dp;
  const site = {
    type: gpu ?? 'b300',
    vendor: 'nvidia',
    perNode: 8,
    memoryGib: gpu === 'rtx6000pro' ? 94.97 : undefined,
  };
  const benchmark = cluster(defineCluster({ name: 'lab', gpu: site }))
    .model(models[model] ?? qwen3)
    .engine(engine)
    .image('engine:nightly')
    .agg(
      tp(ranks)
        .ep(layout.expertParallel ? ranks : 1)
        .dpAttention(layout.dp),
    )
    .flags(flags)
    .fixedSeq(1024, 1024)
    .conc(1);
  const draftModel = speculation === 'eagle3' ? 'org/draft' : undefined;
  const whole = speculation ? benchmark.speculate({ method: speculation, steps: 3, draftModel }) : benchmark;
  return subjectOf(resolve(whole, 'recipes/case.ts')[0]);
}

describe.skipIf(!folder)('real start-ups', () => {
  test('draw a verdict only where one can be predicted', () => {
    const drawn = points.map((point) => [point.id, [...kvPool(subjectFor(point))][0]?.severity ?? 'no']);
    expect(Object.fromEntries(drawn)).toEqual(
      Object.fromEntries(points.map(({ id, predictable = 'no' }) => [id, predictable])),
    );
  });

  test('never beat the ceiling, and come near the estimate', () => {
    for (const { id, observed, ...point } of points) {
      const subject = subjectFor(point);
      const found = estimate(subject, subject.servers[0]);
      if (typeof found === 'string') continue;
      const { weightsGiB, draftGiB = 0, poolGiB, tokens } = observed;
      const near = (value, real) => expect.soft(Math.abs(value / real - 1), id).toBeLessThan(0.15);
      if (weightsGiB) expect.soft(found.ceiling.weights, id).toBeLessThan(weightsGiB);
      if (weightsGiB) near(found.likely.weights, weightsGiB + draftGiB);
      if (poolGiB) expect.soft(found.ceiling.pool, id).toBeGreaterThan(poolGiB);
      if (poolGiB && tokens) near(found.likely.tokenBytes, (poolGiB * 2 ** 30) / tokens);
      if (poolGiB && point.outcome === 'started') near(found.likely.pool, poolGiB);
    }
  });
});
