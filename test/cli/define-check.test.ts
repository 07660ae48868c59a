import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { formatDiagnostic } from '../../dsl/diagnostic.js';
import { contentsOf, generateIn, recipe } from '../support/project.js';
import { benchsmith, sandbox, writeFiles } from '../support/sandbox.js';

const benchmarks = (more = '') =>
  recipe(`export const a = base.name('a').conc([8, 4]).eval('gsm8k');
export const b = base.name('b')
  .slurm({ timeLimit: '10:00:00' })
  .conc(1)${more};`);

/** The options start on line 3. */
const rules = (options: string) => ({
  'recipes/rules.ts': `import { type Allocation, defineCheck } from 'benchsmith';
export default defineCheck({ code: 'ours',
${options} });`,
});

const needsEval = `plan(all: readonly Allocation[]) {
  const evaluated = all.filter(({ stages }) => stages.some(({ kind }) => kind === 'eval')).map((each) => each.benchmark);
  return all.filter((each) => !evaluated.includes(each.benchmark)).map(({ name }) => ({ allocation: name, message: 'No eval.' }));
}`;

async function said(options: string, more = '', types = true) {
  const folder = sandbox({ 'recipes/r.ts': benchmarks(more), ...rules(options) });
  const { diagnostics } = await loadPlan({ recipes: join(folder, 'recipes'), types });
  const shown = diagnostics.filter(({ severity, code }) => severity !== 'note' || code === 'ours');
  return shown.map(formatDiagnostic).join('\n').replaceAll(`${folder}/`, '');
}

it('points a finding about one allocation at the call that it names', async () => {
  const rule = `allocation: ({ slurm }) => slurm.timeLimit === '10:00:00' ? { message: 'Too long.', at: 'slurm' } : undefined`;
  expect(await said(rule)).toBe('recipes/r.ts:5 warning [ours] Too long.\n  in b');
});

it('judges the whole plan', async () => {
  expect(await said(needsEval)).toBe('recipes/r.ts:6 warning [ours] No eval.\n  in b');
  expect(await said(needsEval, `.eval('gsm8k')`)).toBe('');
});

it('points a finding about no one allocation at the check', async () => {
  expect(await said(`severity: 'note', *plan(all) { yield { message: all.length + ' jobs.' }; }`)).toBe(
    'recipes/rules.ts:2 note [ours] 3 jobs.\n  in a and 2 more',
  );
});

it('lets a warning be waived, and not an error', async () => {
  const waiver = `.waive('ours', 'a smoke test')`;
  expect(await said(needsEval, waiver)).toBe('recipes/r.ts:6 waived [ours] No eval.\n  in b\n  because a smoke test');
  expect(await said(`severity: 'error', ${needsEval}`, waiver)).toMatch(/error \[ours\].*only a warning can be/s);
});

it.each([
  [`allocation() { throw new Error('oops'); }`, /rules.ts:3 error \[check-failed\] The check ours threw Error: oops/],
  [`*plan() { throw 'oops'; }`, /rules.ts:2 error \[check-failed\] The check ours threw 'oops'/],
  [`allocation: ({ stages }) => void stages[0].conc.sort()`, /rules.ts:3 error \[check-failed\] .* read only/],
  [`allocation: () => true`, /rules.ts:2 error \[check-failed\] The check ours returned true\. .*\{ message/],
  [`allocation: () => 'Too long.'`, /\[check-failed\] The check ours returned 'Too long.'/],
  [`allocation: () => [{ mesage: 'x' }]`, /\[check-failed\] The check ours returned \{ mesage: 'x' \}/],
  [`allocation: async () => { throw new Error(); }`, /\[check-failed\] The check ours returned a promise/],
  [`plan: () => ({ allocation: 'c', message: 'x' })`, /\[check-failed\] The check ours names "c", which is no alloc/],
  [`severity: 'fatal', plan() {}`, /rules.ts:2 error \[invalid-value\] defineCheck.severity/],
  [`plan: []`, /rules.ts:2 error \[invalid-value\] defineCheck.plan: must be a function/],
  ['', /rules.ts:2 error \[invalid-value\] defineCheck: needs an allocation or a plan function/],
])('explains, once, a check with { %s }', async (options, message) => {
  const text = await said(options, '', false);
  expect(text).toMatch(message);
  expect(text.match(/ error \[/g)).toHaveLength(1);
});

it('stops generate, check and submit once a rule is tightened, though no allocation changed', async () => {
  const folder = sandbox({ 'recipes/r.ts': benchmarks(), ...rules(needsEval) });
  expect(await generateIn(folder)).toEqual({ ok: true, said: expect.stringContaining('warning [ours]') });
  expect((await benchsmith(folder, ['submit', '--dry-run'])).exitCode).toBe(0);
  const before = contentsOf(join(folder, 'generated'));
  for (const options of [`severity: 'error', ${needsEval}`, 'plan() { throw new Error(); }']) {
    writeFiles(folder, rules(options));
    for (const command of [['generate'], ['check'], ['submit', '--dry-run']]) {
      const { exitCode, stdout, stderr } = await benchsmith(folder, command);
      expect([exitCode, stdout + stderr]).toEqual([1, expect.stringMatching(/error \[(ours|check-failed)\]/)]);
    }
  }
  expect(contentsOf(join(folder, 'generated'))).toEqual(before);
});

it('lets a recipe name the type of every option', async () => {
  const types = `AgenticOptions, ClientOptions, ClusterOptions, CustomOptions, EnvValue, EvalOptions, FixedSeqOptions,
    FlagValue, FrontendOptions, LabelOptions, ModelOptions, OffloadOptions, PowerOptions, PresetOptions, RoleOptions,
    SelectionOptions, ServiceOptions, SiteOverrides, SlurmOptions, SpeculationOptions, WorkflowOptions, CheckOptions`;
  const source = recipe(`import type { ${types} } from 'benchsmith';
const tuning: PresetOptions = { model: 'dsr1-fp8', engine: 'sglang' };
const options: FixedSeqOptions = { rangeRatio: 1 };
// @ts-expect-error
const wrong: FixedSeqOptions = { rangeRatio: 'wide' };
export default base.fixedSeq(64, 64, options).conc(1);`);
  const { diagnostics } = await loadPlan({ recipes: sandbox({ 'r.ts': source }) });
  expect(diagnostics.filter(({ severity }) => severity === 'error').map(formatDiagnostic)).toEqual([]);
});
