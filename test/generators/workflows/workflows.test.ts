import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { githubWorkflows } from 'benchsmith';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { findShellCheck } from '../../../cli/generate/shellcheck-binary.js';
import { annotationOf } from '../../../cli/review/annotation.js';
import { exportedRows } from '../../../generators/inferencex/exported-rows.js';
import { templateInputs, throughputJobs } from '../../../generators/inferencex/matrix.js';
import { workflowFiles } from '../../../generators/workflows/index.js';
import { hasTool, referenceData, repository } from '../../support/requirements.js';
import { sandbox } from '../../support/sandbox.js';
import { disagg, planOf } from '../inferencex/examples.js';

const filesOf = (options = {}, recipes = 'recipes') =>
  Object.fromEntries(
    workflowFiles(githubWorkflows(options).settings, { recipes, out: 'generated' }).map(({ path, text }) => [
      path,
      text,
    ]),
  );
const everything = filesOf({ sweep: true, priorityLabels: true, nodeLabels: true, hubSecret: 'HUB' });
const sweep = '.github/workflows/benchsmith-sweep.yml';
const caller = readFileSync(join(repository, 'docs/examples/inferencex-sweep.yml'), 'utf8');

it('writes the sweep, and its scheduler labels, only on request', () => {
  expect(filesOf()).not.toHaveProperty([sweep]);
  const labels = (files: Record<string, string>) =>
    parse(files[sweep]).jobs.run['runs-on'].map((label) => label.split('$')[0]);
  expect(labels(filesOf({ sweep: true }))).toEqual(['self-hosted', '']);
  expect(labels(everything)).toEqual(['self-hosted', '', 'nodes:', 'ci-job-', 'ci-attempt-']);
  expect(everything[sweep].match(/.*secrets\..*/g)!.map((line) => line.trim())).toEqual([
    'HF_TOKEN: ${{ secrets.HUB }}',
  ]);
});

it('pins every action, only reads the repository, and expands no expression in a script', () => {
  for (const { jobs, runs, permissions } of [...Object.values(everything), caller].map((text) => parse(text))) {
    if (jobs) expect(permissions).toEqual({ contents: 'read' });
    for (const { uses, run, with: inputs } of Object.values(jobs ?? { runs }).flatMap((job) => job.steps ?? [])) {
      if (uses) expect(uses).toMatch(/^\.\/|@[0-9a-f]{40}$/);
      if (uses?.startsWith('actions/checkout')) expect(inputs['persist-credentials']).toBe(false);
      if (run) expect(run).not.toContain('${{');
    }
  }
});

it("keeps users' text as text", () => {
  const text = `my "recipes": $(x) #1`;
  const { env, jobs } = parse(filesOf({ sweep: true, runsOn: text }, text)[sweep]);
  expect([env.RECIPES, jobs.plan['runs-on']]).toEqual([text, text]);
  expect(() => filesOf({}, '${{ secrets.X }}')).toThrow('must not hold');
  expect(() => filesOf({ hubSecret: 'A }} ${{ B' })).toThrow('must be a variable name');
});

it.runIf(hasTool('git'))('checks the changelog once a project has one, even if a pull request deletes it', async () => {
  const { steps } = parse(everything['.github/workflows/benchsmith-review.yml']).jobs.review;
  const { run } = steps.find(({ name }) => name === 'Check the changelog');
  const shell = execa({ cwd: sandbox(), shell: 'bash' });
  const commit =
    'git add -A && git -c user.name=T -c user.email=t@example.com -c commit.gpgsign=false commit --allow-empty -qm t';
  const checksAfter = async (change) =>
    (await shell(`set -e; npx() { echo checked; }; ${change}; ${commit}; ${run}`, [])).stdout === 'checked';
  expect(await checksAfter(`git init -q; ${commit}`)).toBe(false);
  expect(await checksAfter('touch perf-changelog.yaml')).toBe(true);
  expect(await checksAfter('rm perf-changelog.yaml')).toBe(true);
});

it('writes a diagnostic as one annotation, whatever it holds', () => {
  const place = { file: join(process.cwd(), 'recipes/a,b:c.ts'), line: 3 };
  const diagnostic = { code: 'x', severity: 'warning', message: '100%\n::error::y', place, allocations: [] } as const;
  expect(annotationOf(diagnostic)).toBe(
    '::warning file=recipes/a%2Cb%3Ac.ts,line=3,title=x::recipes/a,b:c.ts:3 warning [x] 100%25%0A::error::y',
  );
  expect(annotationOf({ ...diagnostic, place: undefined, waived: 'why' })).toMatch(/^::notice title=x::/);
});

describe.runIf(hasTool('actionlint'))('actionlint', () => {
  // It finds local actions and workflows from the folder that holds .git.
  async function lint(files: Record<string, string>, ...paths: string[]) {
    const { all, exitCode } = await execa('actionlint', ['-shellcheck', findShellCheck()!.path, ...paths], {
      cwd: sandbox({ '.git/HEAD': '', ...files }),
      all: true,
      reject: false,
    });
    return exitCode === 0 ? 'clean' : all;
  }

  it('passes the workflows, and does read the actions that they call', async () => {
    expect(await lint(everything)).toBe('clean');
    expect(await lint({ ...everything, [sweep]: everything[sweep].replace('name: report', 'nam: report') })).toContain(
      '"nam"',
    );
  });

  const template = referenceData('inferencex/benchmark-multinode-tmpl.yml');
  it.runIf(template)("passes the manual's caller of InferenceX's template", async () => {
    const path = '.github/workflows/caller.yml';
    const files = { ...everything, '.github/workflows/benchmark-multinode-tmpl.yml': readFileSync(template!, 'utf8') };
    expect(await lint({ ...files, [path]: caller }, path)).toBe('clean');
    expect(await lint({ ...files, [path]: caller.replace(/ +priority:.*\n/, '') }, path)).toContain(
      '"priority" is required',
    );
  });
});

it("passes every input that matrix prints, in the manual's caller", () => {
  const names = Object.keys(templateInputs(throughputJobs(exportedRows(planOf(disagg)))[0], 'token'));
  expect(parse(caller).jobs.run.with).toEqual(
    Object.fromEntries(names.map((name) => [name, `\${{ matrix.job.${name} }}`])),
  );
});
