import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../support/requirements.js';

const sourceOf = (folder) =>
  readdirSync(join(repository, folder))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(join(repository, folder, file), 'utf8'))
    .join('\n');

// A finding is made by calling error, warning or note, or one chosen from them, with its code first.
const codes = new Set(
  [...sourceOf('dsl/checks').matchAll(/(?:error|warning|note|report|\))\(\s*'([a-z-]+)',/g)].map(([, code]) => code),
);

test("every check's code has a row in the manual, and a case that draws it", () => {
  const manual = readFileSync(join(repository, 'docs/diagnostics.md'), 'utf8');
  const tests = sourceOf('test/dsl/checks');
  expect(codes.size).toBeGreaterThan(35);
  expect([...codes].filter((code) => !manual.includes(`\n| \`${code}\` `))).toEqual([]);
  expect([...codes].filter((code) => !tests.includes(`${code}'`))).toEqual([]);
});
