import { secondsOf } from '../../dsl/allocation.js';
import { groupBy, sum } from '../../dsl/data.js';
import { diffPlans } from '../../dsl/diff/diff.js';
import { fingerprintOf } from '../../dsl/inferencex/fingerprint.js';
import { priorityOf } from '../../dsl/inferencex/priority.js';
import { type Row, rowOf, seqLenName } from '../../dsl/inferencex/row.js';
import { place } from '../../dsl/placement/place.js';
import { Problem } from '../../dsl/problem.js';
import { riskGroups } from '../../dsl/risk.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { isMeasured, partOf, searchOf } from '../../dsl/schema/stage.js';
import { exportedRows } from '../../generators/inferencex/exported-rows.js';
import {
  evalJobs,
  fitsRow,
  type MatrixJob,
  queueToken,
  templateInputs,
  throughputJobs,
  whyUnfit,
} from '../../generators/inferencex/matrix.js';
import { renderAllocation } from '../../generators/index.js';
import type { ProjectOptions } from '../options.js';
import { selectAllocations } from '../select.js';
import { plural } from '../table.js';
import { currentPlan } from './current-plan.js';
import { committedPlan } from './git.js';

const filters = {
  modelPrefix: (row: Row) => row['model-prefix'],
  precision: (row: Row) => row.precision,
  framework: (row: Row) => row.framework,
  runner: (row: Row) => row.runner,
  scenario: (row: Row) => row['scenario-type'] ?? seqLenName(row.isl!, row.osl!),
};

export type MatrixOptions = { readonly [Filter in keyof typeof filters]?: readonly string[] } & ProjectOptions & {
    readonly format: keyof typeof formats;
    readonly evalsOnly?: boolean;
    readonly withRerun?: boolean;
    readonly wave?: 'canaries' | 'rest';
    readonly changedSince?: string;
  };

type IsWanted = (allocation: Allocation, row: Row) => boolean;

/** GitHub's limit on the jobs of one matrix. */
const mostJobs = 256;
/** How long GitHub lets a job wait for a self-hosted runner. */
const longestWaitMinutes = 24 * 60;
/** Beyond the Slurm time limit, for the queue, the checkout and the uploads. */
const spareMinutes = 60;

const tokenOf = (index: number, row: Row): string => queueToken(process.env.GITHUB_RUN_ID ?? 'local', index, row);

function rows(all: readonly Allocation[], isWanted: IsWanted, { evalsOnly }: MatrixOptions): Row[] {
  const jobs = (evalsOnly ? evalJobs : throughputJobs)(exportedRows(all));
  return jobs.filter(({ allocation, row }) => isWanted(allocation, row)).map(({ row }) => row);
}

function inputs(all: readonly Allocation[], isWanted: IsWanted, { evalsOnly }: MatrixOptions): object[] {
  const exported = exportedRows(all);
  const jobs = [...(evalsOnly ? [] : throughputJobs(exported)), ...evalJobs(exported)].filter(({ allocation, row }) =>
    isWanted(allocation, row),
  );
  const fits = ({ row }: MatrixJob): boolean => row.prefill !== undefined && row['srt-recipe'] !== undefined;
  const others = jobs.filter((job) => !fits(job)).length;
  if (others > 0)
    console.error(`Left out ${plural(others, 'row')}: the template runs only multi-node srt-slurm recipes.`);
  return jobs.filter(fits).map((job, index) => templateInputs(job, tokenOf(index, job.row)));
}

/** InferenceX's artifact names tell jobs apart by fingerprint and concurrency, and an upload replaces its namesake. */
function requireDistinct(allocations: readonly Allocation[]): void {
  const alike = groupBy(allocations, (each) =>
    [fingerprintOf(each), partOf(each.stages[0]!), ...each.stages[0]!.conc].join(),
  );
  const twins = [...alike.values()].find((group) => group.length > 1);
  if (!twins) return;
  const names = twins.map(({ name }) => name).join(' and ');
  throw new Problem(
    'same-artifacts',
    `${names} differ only in name, site or Slurm settings, so one's uploads could replace the other's. Sweep them separately, or give each its own .labels({ configKey }).`,
  );
}

/** The sweep submits with sbatch, and gates on what `collect` can read. */
function isSweepable(allocation: Allocation): boolean {
  const hasScript = renderAllocation(allocation).files.some(({ path }) => path.endsWith('.sbatch'));
  if (hasScript && allocation.stages.some(({ kind }) => kind !== 'custom')) return true;
  console.error(`Left out ${allocation.name}: it has ${hasScript ? 'only a custom workload' : 'no sbatch script'}.`);
  return false;
}

/** A runner holds one job at a time, and the job that starts last may have waited for all the others. */
function runnersFor(minutes: readonly number[]): number {
  const before = sum(minutes) - Math.min(...minutes);
  return Math.min(minutes.length, Math.floor(before / longestWaitMinutes) + 1);
}

function jobs(all: readonly Allocation[], isWanted: IsWanted, options: MatrixOptions): object[] {
  const { evalsOnly, withRerun, wave } = options;
  const chosen = all
    .filter(({ stages }) => !evalsOnly || stages.some(({ kind }) => kind === 'eval'))
    .map((allocation) => ({ allocation, row: rowOf(allocation, allocation.stages[0]!) }))
    .filter(({ allocation, row }) => {
      const rows = [row, ...allocation.stages.filter(isMeasured).map((stage) => rowOf(allocation, stage))];
      return rows.some((each) => isWanted(allocation, each)) && isSweepable(allocation);
    });
  if (chosen.length > mostJobs) {
    throw new Problem(
      'too-large',
      `This makes ${chosen.length} jobs, and GitHub runs at most ${mostJobs}. Choose fewer.`,
    );
  }
  requireDistinct(chosen.map(({ allocation }) => allocation));
  const sweep = chosen.map(({ allocation, row }, index) => ({
    name: allocation.name,
    runner: row.runner,
    nodes: place(allocation).nodes,
    'timeout-minutes': (Math.ceil(secondsOf(allocation.slurm.timeLimit) / 60) + spareMinutes) * (withRerun ? 2 : 1),
    priority: priorityOf(row),
    'queue-token': tokenOf(index, row),
  }));
  for (const [runner, own] of groupBy(sweep, ({ runner }) => runner)) {
    const needed = runnersFor(own.map((job) => job['timeout-minutes']));
    if (needed === 1) continue;
    console.error(
      `GitHub cancels a job that waits 24 hours for a runner. If each takes its whole time limit, the ${own.length} jobs ` +
        `for ${runner} need ${needed} runners with that label. With fewer, sweep them in parts or shorten the limits.`,
    );
  }
  if (!wave) return sweep;
  const groups = riskGroups(chosen.map(({ allocation }) => allocation));
  const canaryOf = new Map(groups.flatMap(({ canary, followers }) => followers.map(({ name }) => [name, canary.name])));
  return sweep
    .filter(({ name }) => groups.some(({ canary }) => canary.name === name) === (wave === 'canaries'))
    .map((job) => ({ ...job, canary: canaryOf.get(job.name) }));
}

const formats = { rows, inputs, jobs };

/** Rows are made from the whole plan and then filtered, so that no filter changes a mark or a fingerprint. */
export async function matrix(patterns: readonly string[], options: MatrixOptions): Promise<object[]> {
  const { out, format, changedSince: ref } = options;
  const all = await currentPlan(options);
  const chosen = new Set(selectAllocations(all, patterns));
  const diff = ref === undefined ? undefined : diffPlans(await committedPlan(out, ref), all);
  const changed = diff && new Set([...diff.added, ...diff.changed]);
  const isWanted: IsWanted = (allocation, row) =>
    chosen.has(allocation) &&
    (changed?.has(allocation.name) ?? true) &&
    Object.entries(filters).every(([name, read]) => options[name as keyof typeof filters]?.includes(read(row)) ?? true);
  const unfit = [...chosen].flatMap(({ stages }) =>
    stages.flatMap((stage) => (stage.kind === 'eval' && !fitsRow(stage) ? stage.suite : [])),
  );
  if (format !== 'jobs' && unfit.length > 0) console.error(`Left out ${[...new Set(unfit)].join(', ')}: ${whyUnfit}.`);
  const searches = [...chosen].filter(({ stages }) => stages.some(searchOf)).map(({ name }) => name);
  if (format !== 'jobs' && !options.evalsOnly && searches.length > 0)
    console.error(`Left out the search of ${searches.join(', ')}: a row lists its concurrencies.`);
  const items = formats[format](all, isWanted, options);
  if (items.length === 0 && options.wave !== 'canaries') console.error('Nothing matches, so the matrix is empty.');
  return items;
}
