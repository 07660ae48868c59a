import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { groupBy } from '../../dsl/data.js';
import { type Change, compareSettings, flatten } from '../../dsl/identity.js';
import { markEvals } from '../../dsl/inferencex/eval-marks.js';
import { dramBudgetGb } from '../../dsl/resolve/dram-budget.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { readYamlFile } from '../../dsl/srt/yaml/read-yaml.js';
import { exportedRows } from '../../generators/inferencex/exported-rows.js';
import { throughputJobs } from '../../generators/inferencex/matrix.js';
import flagship from '../../recipes/dsv4-mi355x.js';
import { inferencex, labelledCorpus } from './corpus.js';

/** What InferenceX's rows gained after the golden matrix was written, and what `srt-recipe` replaced. */
const ofOtherDates =
  /^((eval-)?srt-recipe|node-count|recipe-fingerprint|eval-(framework|suite)|(require-)?power|\w+\.additional-settings)$/;

function differences(golden: object, ours: object) {
  return compareSettings(flatten(golden), flatten(ours)).filter(({ setting }) => !ofOtherDates.test(setting));
}

const rowsOf = (allocations: Allocation[]) => throughputJobs(exportedRows(allocations));
const settingsOf = ({ prefill, decode }) => [prefill, decode].flatMap((role) => role?.['additional-settings'] ?? []);

describe.runIf(inferencex)("InferenceX's full sweep", () => {
  const golden = inferencex && JSON.parse(readFileSync(join(inferencex, 'golden/matrix-full-sweep.json'), 'utf8'));
  const hardware = inferencex && readYamlFile(join(inferencex, 'configs/runners.yaml')).value.hardware;

  /** The golden rows of each imported master entry, beside ours. Rows do not name their key, so settings find them. */
  async function corpusPairs() {
    const labelled = (await labelledCorpus()).benchmarks.filter(({ entry }) => entry);
    const ours = groupBy(
      rowsOf(labelled.flatMap(({ throughput }) => throughput)),
      ({ allocation }) => allocation.benchmark,
    );
    const theirs = groupBy(golden, (row) => String([row.runner, row.image, settingsOf(row), row.conc]));
    return labelled.flatMap((benchmark) => {
      const { config, scenario, point, conc } = benchmark.entry;
      const batches = scenario.isl ? [conc] : conc;
      expect(ours.get(benchmark.allocation.benchmark)).toHaveLength(batches.length);
      return batches.map((batch, index) => ({
        ...benchmark,
        theirs: theirs.get(String([config.runner, config.image, settingsOf(point), batch]))!.shift(),
        ours: ours.get(benchmark.allocation.benchmark)![index].row,
      }));
    });
  }

  function causeOf({ setting, old }: Change, { theirs, ours, allocation, disagreements }, all: Change[]) {
    const { roles, offload } = allocation.deployment;
    const field = roles.length === 1 ? setting.replace(/^(prefill|decode)\./, 'agg.') : setting;
    const reported = disagreements.find((each) => each.field === field || field.startsWith(`${each.field}.`));
    if (reported)
      return reported.isConvention ? 'a convention that import reports' : 'a wrong label that import reports';
    const follows = (pattern: RegExp) => all.some((other) => pattern.test(other.setting));
    if (setting === 'exp-name' && follows(/\.(num-worker|tp|ep|dp-attn)$/)) return 'exp-name spells such a label';
    if (theirs.decode['num-worker'] === 0 && ours.decode['num-worker'] === 0 && /^(disagg$|decode\.)/.test(setting)) {
      return 'date: aggregated serving is no longer spelt as disaggregated';
    }
    if (setting === 'total-cpu-dram-gb') {
      const { 'available-cpu-dram-mib': dramMib, 'gpus-per-node': gpus } = hardware[theirs.runner];
      const [then, now] = [dramMib, (allocation.cluster.dramMib * gpus) / allocation.cluster.gpu.perNode];
      const budget = (mib: number, used = roles[0].gpus) =>
        dramBudgetGb({ dramMib: mib, gpus }, used, offload.utilization);
      const labelled = budget(then, theirs.prefill.tp);
      if (labelled !== budget(then) && labelled === old && follows(/^prefill\.tp$/))
        return 'the DRAM budget follows such a label';
      // No cluster's memory doubled, so that would be a wrong share of the node.
      if (budget(then) === old && budget(now) === ours[setting] && now < 2 * then) return "date: the cluster's memory";
    }
    return `unexplained: ${setting}`;
  }

  it("has the flagship's six rows, with their eval marks", () => {
    const theirs = golden.filter((row) => row['exp-name'] === 'dsv4_8k1k' && row.framework === 'sglang-disagg');
    const ours = rowsOf(flagship.flatMap((benchmark) => resolve(benchmark)));
    expect(ours).toHaveLength(6);
    expect(theirs.map((row, index) => differences(row, ours[index].row))).toEqual(Array(6).fill([]));
  });

  it('has the evals of the imported corpus, and no others', async () => {
    const labelled = (await labelledCorpus()).benchmarks.filter(({ entry }) => entry);
    const named = new Set(labelled.map(({ entry }) => String(settingsOf(entry.point))));
    const theirs = JSON.parse(readFileSync(join(inferencex, 'golden/matrix-evals-only.json'), 'utf8'))
      .filter((row) => named.has(String(settingsOf(row))))
      .map((row) => String([row.runner, row.image, settingsOf(row), row['eval-conc']]));
    const ours = labelled.flatMap(({ entry: { config, point }, evals }) =>
      evals.map(({ stages }) => String([config.runner, config.image, settingsOf(point), stages[0].conc])),
    );
    expect(ours).toHaveLength(213);
    expect(ours.sort()).toEqual(theirs.sort());
  });

  it('has every row of the imported corpus, and each difference has a known cause', async () => {
    const pairs = await corpusPairs();
    // These rows are without the import's evals, so they are selected here. InferenceX groups rows by the recipe that they name.
    const marks = markEvals(
      pairs.map(({ ours, theirs }) => ({
        ...ours,
        'srt-recipe': String(settingsOf(theirs)),
        'eval-srt-recipe': '',
        'recipe-fingerprint': '',
      })),
      'highest',
    );
    const causes = pairs.flatMap((pair, index) => {
      const found = differences(pair.theirs, {
        ...pair.ours,
        'run-eval': marks.has(index),
        'eval-conc': marks.get(index),
      });
      return found.length === 0 ? ['identical'] : [...new Set(found.map((each) => causeOf(each, pair, found)))];
    });
    const counts = Object.fromEntries([...groupBy(causes, String)].map(([cause, rows]) => [cause, rows.length]));
    console.log(`${pairs.length} rows, ${marks.size} with an eval. Rows by cause of difference:`, counts);
    expect(pairs).toHaveLength(387);
    expect(Object.keys(counts).filter((cause) => cause.startsWith('unexplained'))).toEqual([]);
  });
});
