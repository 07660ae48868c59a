import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { median, sum } from '../../dsl/data.js';
import { type Measured, secondsAt } from '../../results/cost/curve.js';
import { referenceData } from '../support/requirements.js';

const folder = referenceData('ladders');

/** Each user's requests take a time that is in proportion to this. */
const curves = (): Measured[][] =>
  JSON.parse(readFileSync(join(folder!, 'ladders.json'), 'utf8')).map(({ points }) =>
    points.map(({ conc, throughputPerGpu }) => ({ conc, seconds: conc / throughputPerGpu })),
  );

test.runIf(folder).each([
  ['an inner', (at: number, last: number) => at > 0 && at < last, 0.06, 0.95],
  ['the top', (at: number, last: number) => at === last, 0.1, 0.8],
  ['the bottom', (at: number) => at === 0, 0.1, 0.8],
])('the time of %s rung of a real ladder follows from the others', (_, isChosen, usualError, shareNear) => {
  const errors = curves().flatMap((curve) =>
    curve.flatMap(({ conc, seconds }, at) =>
      isChosen(at, curve.length - 1) ? secondsAt(curve.toSpliced(at, 1), conc) / seconds - 1 : [],
    ),
  );
  expect(median(errors.map(Math.abs))).toBeLessThan(usualError);
  expect(sum(errors.map((error) => Number(Math.abs(error) <= 0.2))) / errors.length).toBeGreaterThan(shareNear);
});
