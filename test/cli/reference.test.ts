import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import cost from '../../cli/commands/cost.js';
import submit from '../../cli/commands/submit.js';
import { commandsPage } from '../../cli/docs/commands.js';
import { enginesPage } from '../../cli/docs/engines.js';
import { formatsPage } from '../../cli/docs/formats.js';
import { prose } from '../../cli/docs/markdown.js';
import { stalePages } from '../../cli/docs/pages.js';
import type { Subcommand } from '../../cli/subcommand.js';
import { targetOf } from '../../dsl/one-off/paths.js';
import { roleName } from '../../dsl/schema/deployment.js';
import { uses } from '../../results/cost/ledger.js';
import { repository } from '../support/requirements.js';
import { benchsmith, sandbox, writeFiles } from '../support/sandbox.js';

it('finds the pages that are missing, or that differ from their source', async () => {
  const folder = sandbox();
  const pages = (b: string) => ({ 'a.md': { source: 'a', write: () => 'A' }, 'b.md': { source: 'b', write: () => b } });
  const missing = await stalePages(folder, pages('B'));
  expect(missing.map(([page]) => page)).toEqual(['docs/reference/a.md', 'docs/reference/b.md']);
  writeFiles(folder, Object.fromEntries(missing));
  expect(await stalePages(folder, pages('B'))).toEqual([]);
  expect(await stalePages(folder, pages('C'))).toEqual([['docs/reference/b.md', expect.stringMatching(/\nC\n$/)]]);
});

it('describes every command, with choices, defaults and the ties between options', async () => {
  const page = await commandsPage();
  for (const file of readdirSync(join(repository, 'cli/commands')))
    expect(page).toContain(`\n## ${file.slice(0, -3)}\n`);
  expect(page).toContain('\n### export artifacts\n');
  expect(page).toMatch(/`--via <program>` \|.* One of `sbatch`, `srtctl`\. \| `sbatch` \|/);
  expect(page).toMatch(/`--for <time>` \|.* \| `2h` \|/);
  expect(page).toMatch(/`--watch` \|.* Cannot be used with `--check`\./);
  expect(page).toMatch(/`--retry` \|.* Implies `--wait`\./);
});

it("shows a command's topics in both its help and the reference", async () => {
  const [page, { stdout }] = await Promise.all([commandsPage(), benchsmith(sandbox(), ['submit', '--help'])]);
  const [section] = /^## submit\n.*?(?=^## )/ms.exec(page)!;
  expect(submit.topics.map(({ heading }) => heading)).toContain('Resuming');
  for (const { heading, rules } of submit.topics) {
    expect(section).toContain(`\n### submit: ${heading}\n\n${rules.map((rule) => `- ${prose(rule)}\n`).join('')}`);
    expect(stdout.replace(/\n {4}(?=\S)/g, ' ')).toContain(`\n${heading}:\n  - ${rules.join('\n  - ')}`);
  }
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

it('lists every command under a task', async () => {
  const { stdout } = await benchsmith(sandbox(), ['--help']);
  for (const file of readdirSync(join(repository, 'cli/commands')))
    expect(stdout).toContain(`\n  ${file.slice(0, -3)} `);
  expect(stdout).toMatch(/\nSet up:\n {2}init /);
  expect(stdout).not.toContain('\nCommands:');
});

/** The names that stand before the colon of each rule. */
const termsOf = ({ topics }: Subcommand, title: string): string[] =>
  topics
    .find(({ heading }) => heading === title)!
    .rules.flatMap((rule) => rule.slice(1, rule.indexOf('`: ')).split('`, `'));

it('lists every path that --set takes, and no other', () => {
  const paths = termsOf(submit, 'Paths for --set').flatMap((path) =>
    path.startsWith('ROLE.') ? roleName.options.map((role) => path.replace('ROLE', role)) : path,
  );
  /** The refusal of an unknown key lists the known ones. */
  function keysUnder(prefix: string): string[] {
    try {
      targetOf(`${prefix}zzzzzzzz`);
      return [];
    } catch (error) {
      return /(?:one of|has) (\w+(?:, \w+)*)\.$/.exec((error as Error).message)?.[1].split(', ') ?? [];
    }
  }
  for (const prefix of ['', 'decode.', 'search.', 'profile.']) {
    const listed = paths.flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length).split('.')[0] : []));
    expect(new Set(listed)).toEqual(new Set(keysUnder(prefix)));
  }
  for (const path of paths) {
    if (path.endsWith('.*')) expect(keysUnder(path.slice(0, -1)), path).not.toEqual([]);
    else expect(targetOf(path).keys).toEqual(path.split('.'));
  }
});

it('explains every use of time that cost reports', () => {
  expect(new Set(termsOf(cost, 'What the time was spent on'))).toEqual(new Set(uses));
});

it('shows what a call adds in each engine, and lists the calls that it refuses', () => {
  const section = enginesPage()
    .split('\n## ')
    .find((each) => each.startsWith('vLLM'));
  expect(section).toContain('| `tp8.dpAttention(2)` | `tensor-parallel-size 4`, `data-parallel-size 2` |');
  expect(section).toMatch(/\| `\.transfer\('nixl'\)` \| `kv-transfer-config [^`]*NixlConnector[^`]*` \|/);
  expect(section).toMatch(/It refuses .*`dwdp\(8\)`/);
});

it('gives every stored field a meaning', () => {
  const rows = formatsPage().match(/^\| `.*/gm)!;
  expect(rows).toContainEqual(expect.stringContaining('`points.*.proof.verdict`'));
  expect(rows.filter((row) => /\| +\|$/.test(row))).toEqual([]);
});
