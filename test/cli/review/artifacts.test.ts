import type { Benchmark } from 'benchsmith';
import { expect, it } from 'vitest';
import { artifactLines } from '../../../cli/review/artifacts.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { formatPlan } from '../../../dsl/stored-plan.js';
import { vllm } from '../../dsl/checks/support.js';
import { agentic, disagg, planOf, single } from '../../generators/inferencex/examples.js';
import { sandbox } from '../../support/sandbox.js';

it.each<[string, Benchmark, string[]]>([
  [
    'a trace replay with power',
    agentic,
    ['results=bmk_agentic_', 'agentic=agentic_', 'power=power_audit_', 'logs=multinode_server_logs_'],
  ],
  ['an eval', disagg.eval('gsm8k'), ['evals=eval_', 'logs=multinode_server_logs_']],
  ['a single node', single, ['results=bmk_', 'logs=server_logs_']],
])('names only the artifacts that %s has', (_, benchmark, starts) => {
  const run = sandbox({ 'plan.json': formatPlan(planOf(benchmark).slice(-1)) });
  const [folder, ...lines] = artifactLines(run, { runnerName: 'a\nb=c', attempt: '1' });
  expect(folder).toBe(`folder=${run}`);
  expect(lines.map((line) => line.replace(/ds(r1|v4).*/, ''))).toEqual(starts);
});

it("uploads a round that has a job of its own beside the first, and publishes only the first's result", () => {
  const [first, second] = resolve(vllm.agentic().conc(4).repeat(2)).map((job) =>
    artifactLines(sandbox({ 'plan.json': formatPlan([job]) }), { runnerName: 'a', attempt: '1' }).slice(1),
  );
  expect(second).toEqual([`${first.at(-1)}_repeat-2`]);
});
