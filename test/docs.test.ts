import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { loadPlan } from '../cli/generate/load-plan.js';
import { formatDiagnostic, isError } from '../dsl/diagnostic.js';
import { repository } from './support/requirements.js';
import { sandbox } from './support/sandbox.js';

const pages = globSync(['README.md', 'docs/**/*.md'], { cwd: repository })
  .sort()
  .map((page) => ({ page, text: readFileSync(join(repository, page), 'utf8') }));

it('has examples that compile, and benchmarks in them that pass the checks', async () => {
  // The examples of the DSL's reference have a test of their own, as do the files that the guide has its reader save.
  const others = pages.filter(({ page }) => page !== 'docs/reference/dsl.md');
  const examples = others.flatMap(({ page, text }) =>
    [...text.matchAll(/^```ts\n(?!\/\/ recipes\/)(.*?)^```/gms)].map(([, code], index) => [
      `${page}-${index}.ts`,
      code,
    ]),
  );
  expect(examples.length).toBeGreaterThan(10);
  const { diagnostics } = await loadPlan({ recipes: sandbox(Object.fromEntries(examples)) });
  // Examples are separate projects, and some are only a base for others.
  const expected = /^(duplicate-(name|workflows)|cluster-conflict|missing-step|no-benchmarks)$/;
  expect(diagnostics.filter((found) => isError(found) && !expected.test(found.code)).map(formatDiagnostic)).toEqual([]);
});

it('links only to headings that exist', () => {
  const anchorOf = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const headings = new Set(
    pages.flatMap(({ page, text }) =>
      [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) => `${page}#${anchorOf(title)}`),
    ),
  );
  const links = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(#[^)]+)\)/g)].map(
      ([, file, anchor]) => (file ? join(dirname(page), file) : page) + anchor,
    ),
  );
  expect(links.filter((link) => !headings.has(link))).toEqual([]);
});

it('links only to files that exist', () => {
  const links = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link)),
  );
  expect(links.filter((link) => !existsSync(join(repository, link)))).toEqual([]);
});
