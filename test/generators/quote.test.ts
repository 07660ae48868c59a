import { execFileSync, spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { address, logs, text, type Text } from '../../dsl/launch/text.js';
import { quote } from '../../generators/quote.js';
import { hasTool } from '../support/requirements.js';

const troublesome = fc.constantFrom(...'\'"`$\\!#~*?[]{}()<>|&;,=% \t\n\r\x01\x7f‘”é😀', '$(id)', '${a}', '~/', 'done');
const anyCharacter = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).filter((each) => each !== '\0');
const anyString = fc.string({ unit: fc.oneof(troublesome, anyCharacter, fc.constantFrom(...'a1-/')), maxLength: 8 });

const logsValue = '/a b/*';
const cases = fc
  .sample(fc.tuple(anyString, fc.option(anyString, { freq: 2 })), { numRuns: 3000, seed: 1 })
  .map(([before, after]): [Text, string] =>
    after === null ? [before, before] : [[before, logs, after], before + logsValue + after],
  );

const scriptOf = (values: Text[]) =>
  `#!/bin/bash\nJOB_LOGS='${logsValue}'\nwords=(\n${values.map(quote).join('\n')}\n)\nprintf '%s\\0' "\${words[@]}"\n`;

test.each(['C', 'C.UTF-8'])('any string survives real bash, in the %s locale', (locale) => {
  const input = scriptOf(cases.map(([value]) => value));
  const output = execFileSync('bash', [], { input, env: { PATH: process.env.PATH, LC_ALL: locale }, encoding: 'utf8' });
  expect(output.split('\0').slice(0, -1)).toEqual(cases.map(([, expected]) => expected));
});

test('a word stays on one line, so it cannot pass for a directive or a DOS line ending', () => {
  expect(cases.map(([value]) => quote(value)).filter((word) => /[\n\r]/.test(word))).toEqual([]);
});

test.runIf(hasTool('shellcheck'))('ShellCheck has nothing to say about any word', () => {
  const input = scriptOf(cases.slice(0, 600).map(([value]) => value));
  // npm's shim for ShellCheck would try to download it.
  const env = { PATH: process.env.PATH!.replace(/[^:]*node_modules[^:]*:/g, ''), LC_ALL: 'C.UTF-8' };
  expect(spawnSync('shellcheck', ['-f', 'gcc', '-'], { input, env, encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  });
});

test('words are quoted no more than a person would quote them', () => {
  expect(['--tp-size', '', 'a,b', '{"a": 1}', "it's", text`http://${address(1)}:80`].map(quote)).toEqual([
    '--tp-size',
    "''",
    "'a,b'",
    `'{"a": 1}'`,
    "$'it\\'s'",
    '"http://${NODE_IP[1]}:80"',
  ]);
});
