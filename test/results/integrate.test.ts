import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inOrder, integrate } from '../../results/power/integrate.js';

const samples = (...pairs: [number, number][]) => pairs.map(([time, watts]) => ({ time, watts }));

test('interpolates at both ends of the window', () => {
  // 150 to 200 W for a second, then 200 to 150 W for another.
  expect(integrate(samples([0, 100], [2, 200], [4, 100]), 1, 3)).toBe(350);
});

test('minds only the gaps that touch the window', () => {
  const sparse = samples([0, 10], [10, 10], [13, 10], [30, 10]);
  expect(integrate(sparse, 10, 13)).toBe(30);
  expect(integrate(sparse, 10, 13.1)).toMatchObject({ code: 'sampling_gap_exceeded' });
});

test('sorts readings and averages those that share a time', () => {
  expect(inOrder(samples([2, 5], [1, 10], [1, 30]))).toEqual(samples([1, 20], [2, 5]));
});

test('the energy of a window is the sum of its parts', () => {
  const share = fc.double({ min: 0.01, max: 0.99, noNaN: true });
  const property = fc.property(fc.array(fc.nat(1400), { minLength: 2 }), share, (watts, cut) => {
    const series = watts.map((each, time) => ({ time, watts: each }));
    const [end, middle] = [watts.length - 1, (watts.length - 1) * cut];
    const parts = Number(integrate(series, 0, middle)) + Number(integrate(series, middle, end));
    expect(parts).toBeCloseTo(Number(integrate(series, 0, end)), 6);
  });
  fc.assert(property, { seed: 1 });
});
