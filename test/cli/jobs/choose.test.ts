import { expect, test } from 'vitest';
import { choose } from '../../../cli/jobs/choice/choose.js';
import { labProject } from './lab.js';

test('a chosen allocation can be resolved and checked again with one more call', async () => {
  const { options } = await labProject(`on().name('a').conc([1, 2]).eval('gsm8k')`);
  const { allocations, amend } = await choose(['a'], { ...options, requirePower: true });
  const withContext = (tokens: number) =>
    amend(allocations[0]!, { label: `A context of ${tokens}`, call: (benchmark) => benchmark.context(tokens) });
  expect(withContext(4096)).toMatchObject([
    { name: 'a', power: { required: true }, deployment: { roles: [{ flags: { 'context-length': 4096 } }] } },
  ]);
  expect(() => withContext(50)).toThrow(/A context of 50 is refused.*\[context-too-short\]/s);
});
