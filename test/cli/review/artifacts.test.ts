import type { Benchmark } from 'benchsmith';
import { expect, it } from 'vitest';
import { artifactLines } from '../../../cli/review/artifacts.js';
import { formatPlan } from '../../../dsl/stored-plan.js';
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
