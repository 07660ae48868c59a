/** The commands that measure some points again, with the settings that they had. */
import { groupBy } from '../../dsl/data.js';
import { displayPath } from '../../dsl/problem.js';
import { quote } from '../../generators/quote.js';
import { submissionsBeside } from '../../results/comparison/sides.js';
import type { Point } from '../../results/result.js';
import type { Run } from '../../results/runs/run.js';
import { isSrtctlRun } from '../../results/runs/srtctl-run.js';
import { isRunOf, type Submitted } from '../../results/runs/submissions.js';
import { withCut, workloadName } from '../jobs/choice/cut.js';
import type { Overrides } from '../jobs/overrides.js';
import type { ProjectOptions } from '../options.js';

export interface Rerun {
  /** What follows `benchsmith`. */
  readonly args: readonly string[];
  /** The same for a shell. */
  readonly command: string;
}

/** The options that made the job differ from its recipe, and say where it ran. */
function optionsOf(run: Run, submitted?: Submitted): string[] {
  const { set = [], agentxFast, requirePower } = (submitted?.overrides ?? {}) as Overrides;
  return [
    ...set.flatMap((text) => ['--set', text]),
    ...(agentxFast ? ['--agentx-fast'] : []),
    ...(requirePower ? ['--require-power'] : []),
    ...(isSrtctlRun(run.folder) ? ['--via', 'srtctl'] : []),
    ...(run.heldBy ? ['--on', run.heldBy] : []),
    ...(run.url ? ['--url', run.url] : []),
  ];
}

const projectFlags = ({ recipes, out, srtLayout }: ProjectOptions): string[] => [
  ...(recipes === 'recipes' ? [] : ['--recipes', recipes]),
  ...(out === 'generated' ? [] : ['--out', out]),
  ...(srtLayout ? ['--srt-layout', srtLayout] : []),
];

/**
 * They name the benchmark, since `--set` may have given its allocations other names than the recipe does. They name the
 * workload too, since a run of one workload does not show whether the recipe has others.
 */
function patternsOf(points: readonly Point[]): string[] {
  const workloadOf = ({ step }: Point): string => workloadName(step.kind, step.labels);
  return [...groupBy(points, (point) => `${point.run.benchmark} ${workloadOf(point)}`)].map(([, own]) =>
    withCut(own[0].run.benchmark, { workload: workloadOf(own[0]), conc: [...new Set(own.map(({ conc }) => conc))] }),
  );
}

/** One command, unless the points ran on different clusters or with different options. */
export function rerunsOf(points: readonly Point[], project: ProjectOptions): Rerun[] {
  const submissions = submissionsBeside(points.map(({ run }) => run));
  const optionsFor = ({ run }: Point): string[] =>
    optionsOf(
      run,
      submissions.findLast((each) => isRunOf(each, run)),
    );
  const keyOf = (point: Point): string =>
    JSON.stringify([point.step.settings.values['cluster.name'], optionsFor(point)]);
  return [...groupBy(points, keyOf).values()].map((own) => {
    const folders = new Set(own.map(({ run }) => displayPath(run.folder)));
    const options = [...optionsFor(own[0]), ...projectFlags(project), '--rerun-of', ...folders];
    const { heldBy, url } = own[0].run;
    const args = [heldBy || url ? 'run' : 'submit', ...patternsOf(own), ...options];
    return { args, command: ['benchsmith', ...args.map(quote)].join(' ') };
  });
}
