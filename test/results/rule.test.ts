import { expect, test } from 'vitest';
import { judge } from '../../results/comparison/rule.js';

/** Jobs are parted by `|`, and their repeats by spaces. Interactivity is 50 unless it follows a slash. */
const jobs = (text: string) =>
  text.split('|').map((job) =>
    job
      .trim()
      .split(' ')
      .map((each) => ({ throughput: parseFloat(each), interactivity: Number(each.split('/')[1] ?? 50) })),
  );

test.each([
  ['same', 'a small fall', '100', '98'],
  ['same', 'a small rise', '100', '102.5'],
  ['unsure', 'a first fall', '100', '97.5'],
  ['unsure', 'a first rise', '100', '104'],
  ['unsure', 'a first fall by half, of a steady point', '100 | 100 | 100', '50'],
  ['unsure', 'a first fall in interactivity', '100', '100/45'],
  ['worse', 'a fall and its rerun', '100', '95 | 96'],
  ['better', 'a rise and its rerun', '100', '105 | 104'],
  ['same', 'a fall that its rerun lacks', '100', '70 | 99'],
  ['same', 'a rise whose rerun falls', '100', '104 | 96'],
  ['same', 'a rerun that shows the other figure falling', '100', '95 | 100/45'],
  ['unsure', 'a fall after a quiet job', '100', '100 | 90'],
  ['worse', 'that fall and its rerun, after many quiet jobs', '100', '100 | 100 | 100 | 90 | 90'],
  ['same', 'falls that are long past', '100', '90 | 90 | 100 | 100'],
  ['worse', 'repeats that agree', '100', '95 94 96'],
  ['better', 'repeats that agree on a rise', '100 99 101', '110 109 111'],
  ['unsure', 'repeats that agree on what one start may explain', '100', '96.5 96.5 96.5'],
  ['unsure', 'repeats that disagree', '100', '90 94 100'],
  ['same', 'one stray repeat', '100', '60 100 100'],
  ['same', 'a fall within the noise of earlier jobs', '92 | 108 | 100', '94 | 94'],
  ['same', 'a fall within the noise of repeats', '92 108 100', '94'],
  ['worse', 'a fall beyond the noise', '92 | 108 | 100', '88 | 88'],
  ['worse', 'a fall from a baseline with one broken night', '100 | 50 | 100', '95 | 95'],
  ['same', 'a baseline whose last job was lucky', '100 | 100 | 110', '100'],
  ['same', 'a baseline whose one lucky job had many repeats', '100 | 100 | 110 110 110', '100'],
  ['worse', 'a trade-off', '100', '120/45 | 120/45'],
])('%s: %s', (verdict, _, a, b) => {
  expect(judge(jobs(a), jobs(b)).verdict).toBe(verdict);
});

test('goes by throughput alone where a point has no interactivity', () => {
  expect(judge([[{ throughput: 100 }]], jobs('90 | 90'))).toMatchObject({ verdict: 'worse', interactivity: undefined });
});
