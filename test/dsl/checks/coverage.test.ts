import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { repository } from '../../support/requirements.js';

const read = (file) => readFileSync(join(repository, file), 'utf8');
const sourceOf = (...patterns) => globSync(patterns, { cwd: repository }).map(read).join('\n');
const codesIn = (source, pattern) => [...new Set([...source.matchAll(pattern)].map(([, code]) => code))];

// A finding is made by calling error, warning or note, or one chosen from them, with its code first, or by a rule.
const findings = codesIn(
  sourceOf('dsl/{checks,engines,frontends}/**/*.ts'),
  /(?:(?:error|warning|note|report|\))\(|\bcode:)\s*'([a-z-]+)',/g,
);

test("every check's code has a case that draws it", () => {
  const tests = sourceOf('test/dsl/checks/*.ts', 'test/importer/site.test.ts');
  expect(findings.length).toBeGreaterThan(35);
  expect(findings.filter((code) => !tests.includes(`${code}'`))).toEqual([]);
});
