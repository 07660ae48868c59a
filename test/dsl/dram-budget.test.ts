import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, tp, tp4 } from 'benchsmith';
import { expect, it } from 'vitest';
import { dramBudgetGb } from '../../dsl/resolve/dram-budget.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { readYamlFile } from '../../dsl/srt/yaml/read-yaml.js';
import { referenceData } from '../support/requirements.js';

it("gives a worker its share of a node's memory, counting at most 3 TB and one node", () => {
  const base = cluster('b300')
    .model('dsv4')
    .engine('sglang')
    .image('i')
    .agentic()
    .flags({ 'hicache-ratio': 2 })
    .offload({ backend: 'hicache', utilization: 0.8 });
  const budgetOf = (layout) => resolve(base.agg(layout).conc(1))[0].deployment.offload.dramGb;
  expect([budgetOf(tp4), budgetOf(tp(16))]).toEqual([1199, 2399]);
});

const data = referenceData('inferencex');

it.skipIf(!data)("reproduces the budget of every agentic row in InferenceX's matrix", () => {
  const config = (file) => readYamlFile(join(data, 'configs', file)).value;
  const { hardware } = config('runners.yaml');
  const budgets = Object.values({ ...config('amd-master.yaml'), ...config('nvidia-master.yaml') }).flatMap((entry) =>
    (entry.scenarios['agentic-coding'] ?? []).flatMap((scenario) =>
      scenario['search-space'].flatMap((space) => {
        const { 'available-cpu-dram-mib': dramMib, 'gpus-per-node': gpus } = hardware[entry.runner];
        const { tp, pp = 1, 'pcp-size': pcp = 1 } = space.prefill ?? space;
        const gb =
          space['kv-offloading'] === 'dram'
            ? dramBudgetGb({ dramMib, gpus }, tp * pp * pcp, scenario['dram-utilization'])
            : 0;
        return space['conc-list'].map(() => gb);
      }),
    ),
  );
  const rows = JSON.parse(readFileSync(join(data, 'golden/matrix-full-sweep.json'), 'utf8'));
  expect(budgets).toHaveLength(746);
  expect(budgets).toEqual(rows.filter((row) => row['scenario-type']).map((row) => row['total-cpu-dram-gb']));
});
