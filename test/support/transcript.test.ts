import { expect, it } from 'vitest';
import { squeezed, stepsOf, type TypedCommand } from './transcript.js';

const block = (info: string, text: string): string => `\`\`\`${info}\n${text}\n\`\`\`\n`;

it('finds the files to save and the commands to type, and passes over other blocks', () => {
  const page = block('ts', '// recipes/a.ts\nx') + block('sh', 'untyped') + block('console fails', '$ one\nout\n$ two');
  expect(stepsOf(page)).toMatchObject([
    { path: 'recipes/a.ts', text: '// recipes/a.ts\nx\n' },
    { command: 'one', fails: false },
    { command: 'two', fails: true },
  ]);
});

it.each([
  ['console', 'a  1 (b)', 'a 1  (b)', 'a 2 (b)'],
  ['console', 'a', 'a', 'a\nmore'],
  ['console', 'a\n...\nz', 'a\nb\nc\nz', 'a\nb\nc'],
  ['console', 'a...z', 'a to z', 'a\nz'],
  ['console varies', '8 passed', '1,024 passed', '8 failed'],
  ['console noisy', 'Cost\n6 jobs', 'Cost\nanything', 'Time\n6 jobs'],
])('in a %s block that shows %j, takes %j and refuses %j', (info, shown, taken, refused) => {
  const [{ output }] = stepsOf(block(info, `$ command\n${shown}`)) as [TypedCommand];
  expect(squeezed(taken)).toMatch(output);
  expect(squeezed(refused)).not.toMatch(output);
});
