import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tp4 } from '../../../dsl/index.js';
import { address, logs, type Text } from '../../../dsl/launch/text.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { type Command, withRepeats } from '../../../generators/sbatch/repeat.js';
import { sbatchScript } from '../../../generators/sbatch/script.js';
import { words } from '../../../generators/sbatch/shell.js';
import { oneNode } from '../../support/lab.js';
import { hasTool, repository } from '../../support/requirements.js';

const command = (...values: Text[]): Command => ({ lines: [words('show', ...values)], kind: '' });
const scriptOf = (lines: readonly string[]) =>
  `#!/bin/bash
JOB_LOGS='/a b/*' NODE_IP=(ip{0..99})
show() { printf '%s\\0' "$@" "\${JOB_LOGS}" "\${NODE_IP[0]}"; }
${lines.join('\n')}\n`;

function printed(lines: readonly string[]) {
  const input = `set -e; source '${join(repository, 'templates/runtime/job/repeat.sh')}'\n${scriptOf(lines)}`;
  return execFileSync('bash', [], { input, encoding: 'utf8' }).split('\0');
}

const literal = fc.string({ unit: fc.constantFrom(...'\'"`$\\#~*[]{},=- \nab01', 'EACH', '[@]', '..'), maxLength: 3 });
const part = fc.oneof({ arbitrary: literal, weight: 4 }, fc.constantFrom(logs, address(1)));
const side = fc.array(part, { maxLength: 2 });
/** What one place holds in four commands. */
const column = fc.oneof(
  side.map((same) => Array<Text>(4).fill(same)),
  fc.array(side, { minLength: 4, maxLength: 4 }),
  fc
    .tuple(side, fc.nat(12), fc.integer({ min: 1, max: 4 }), fc.boolean(), side)
    .map(([before, start, step, isNode, after]) =>
      [0, 1, 2, 3]
        .map((turn) => start + step * turn)
        .map((number): Text => [...before, isNode ? address(number) : String(number), ...after]),
    ),
);
const runs = fc
  .sample(fc.array(column, { minLength: 1, maxLength: 3 }), { numRuns: 1000, seed: 1 })
  .map((columns) => [0, 1, 2, 3].map((turn) => command(...columns.map((values) => values[turn]!))));

test('bash runs the same commands as if they were written out', () => {
  const short = runs.flatMap(withRepeats);
  expect(short.filter((line) => line.startsWith('repeat 4')).length).toBeGreaterThan(500);
  expect(printed(short)).toEqual(printed(runs.flat().flatMap(({ lines }) => lines)));
});

test('a command that fails ends the script, as if it were written out', () => {
  const run = () => printed(['step() { echo "$1"; [[ $1 != 1 ]]; echo on; }', 'repeat 3 step EACH {0..2}', 'echo end']);
  expect(run).toThrow(expect.objectContaining({ status: 1, stdout: '0\non\n1\n' }));
});

test.runIf(hasTool('shellcheck'))('ShellCheck has nothing to say about any of them', () => {
  const input = scriptOf(runs.slice(0, 300).flatMap(withRepeats));
  // npm's shim for ShellCheck would try to download it.
  const env = { PATH: process.env.PATH!.replace(/[^:]*node_modules[^:]*:/g, ''), LC_ALL: 'C.UTF-8' };
  expect(spawnSync('shellcheck', ['-f', 'gcc', '-'], { input, env, encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  });
});

test.each([
  [['w0', 'w1'], 'show w0\nshow w1'],
  [['w0', 'w1', 'w2'], 'repeat 3 show EACH w{0..2}'],
  [['A=8,x', 'A=12,x', 'A=16,x'], "repeat 3 show EACH 'A='{8..16..4}',x'"],
  [['6100', '0', '0'], 'repeat 3 show EACH 6100 0 0'],
  [['01', '02', '03'], 'repeat 3 show EACH 01 02 03'],
  [['--a', '--b', '--c'], 'show --a\nshow --b\nshow --c'],
  [['a', 'EACH', 'b'], 'show a\nshow EACH\nshow b'],
])('commands that differ in %j', (values, expected) => {
  expect(withRepeats(values.map((value) => command(value))).join('\n')).toBe(expected);
});

test("a role's workers start in one command, unless one of their flags holds its marker", () => {
  const startsWith = (value: string) =>
    sbatchScript(resolve(oneNode().agg(tp4.workers(4)).flags({ 'chat-template': value }))[0]!).match(
      /^.*start .*agg_w\S+/gm,
    );
  expect(startsWith('chatml')).toEqual(['repeat 4 start EACH agg_w{0..3}']);
  expect(startsWith('EACH')).toEqual([0, 1, 2, 3].map((worker) => `start agg_w${worker}`));
});
