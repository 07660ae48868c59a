import { expect, test } from 'vitest';
import type { Benchmark } from '../../../dsl/index.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { renderAllocation } from '../../../generators/index.js';
import { oneNode } from '../../support/lab.js';

const variables = (count: number, value = 'x'.repeat(1000)) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`V${index}`, value]));
const errorsOf = (benchmark: Benchmark) =>
  renderAllocation(resolve(benchmark)[0]!).findings.filter(({ severity }) => severity === 'error');

test.each<[string, Benchmark, string]>([
  ['variables', oneNode().env(variables(140)), 'agg_w0'],
  [
    'flags and variables together',
    oneNode()
      .env(variables(70))
      .flags({ 'chat-template': 'x'.repeat(70_000) }),
    'agg_w0',
  ],
  ['quotes, which grow when quoted', oneNode().env(variables(40, "'".repeat(1000))), 'agg_w0'],
  ["the client's variables", oneNode().client({ env: variables(140) }), 'fixed-sequence'],
])('a step too long for Linux is refused: %s', (_, benchmark, step) => {
  const message = new RegExp(`of ${step} take about 1\\d\\d KiB.* 128 KiB.*The longest is .*file`);
  expect(errorsOf(benchmark)).toMatchObject([{ code: 'step-size', message: expect.stringMatching(message) }]);
});

test('one that fits is written', () => {
  expect(errorsOf(oneNode().env(variables(120)))).toEqual([]);
});
