/** The end of a pattern such as `NAME@4,8` or `NAME@8k1k:4,8`, which keeps only those points. */
import { seqLenName } from '../../../dsl/inferencex/row.js';
import { Problem } from '../../../dsl/problem.js';
import { lengthsName } from '../../../dsl/resolve/labels.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { isLoad, type LoadStage } from '../../../dsl/schema/stage.js';
import { selectAllocations } from '../../select.js';
import { withStages } from '../overrides.js';

interface Cut {
  readonly workload?: string;
  readonly conc: readonly number[];
}

const ending = /@(?:(\w+):)?([1-9]\d*(?:,[1-9]\d*)*)$/;

export const withoutCut = (pattern: string): string => pattern.replace(ending, '');

export const withCut = (name: string, { workload, conc }: Required<Cut>): string =>
  `${name}@${workload}:${conc.join()}`;

function cutIn(pattern: string): Cut | undefined {
  const [, workload, list] = ending.exec(pattern) ?? [];
  return list ? { workload, conc: list.split(',').map(Number) } : undefined;
}

export const workloadName = (kind: LoadStage['kind'], { isl, osl }: { isl?: number; osl?: number }): string =>
  kind === 'fixedSeq' ? lengthsName(isl!, osl!) : kind;

/** As `list` prints it, or as InferenceX spells it: `1k128` or `1024_128`. */
const namesOf = (stage: LoadStage): string[] =>
  stage.kind === 'fixedSeq' ? [workloadName(stage.kind, stage), seqLenName(stage.isl, stage.osl)] : [stage.kind];

/** The stage's share of a cut. A search's servers are sized for any point within its bounds. */
function keptOf(stage: LoadStage, { workload, conc }: Cut): number[] {
  if (stage.profile || (workload && !namesOf(stage).includes(workload))) return [];
  const { search } = stage;
  return conc.filter((each) => (search ? each >= search.from && each <= stage.conc[0]! : stage.conc.includes(each)));
}

function cutDown(allocation: Allocation, cuts: readonly Cut[]): Allocation[] {
  const stages = allocation.stages.filter(isLoad).flatMap((stage): LoadStage[] => {
    const { search, ...plain } = stage;
    const conc = [...new Set(cuts.flatMap((cut) => keptOf(stage, cut)))].sort((a, b) => a - b);
    return conc.length > 0 ? [{ ...plain, conc }] : [];
  });
  // A replay's stage has one concurrency, so each probe of a search becomes a job.
  const isWide = stages.some(({ kind, conc }) => kind === 'agentic' && conc.length > 1);
  const at = (conc: number): LoadStage[] =>
    stages.flatMap((stage) => (stage.conc.includes(conc) ? { ...stage, conc: [conc] } : []));
  const jobs = isWide ? [...new Set(stages.flatMap(({ conc }) => conc))].map(at) : [stages];
  return jobs.flatMap((own) => withStages(allocation, own) ?? []);
}

/** The patterns' cuts. They apply to the `written` allocations, and to any that were made anew from those. */
export class Cuts {
  private readonly oldNames: ReadonlySet<string>;
  private readonly patterns: readonly { name: string; cut?: Cut; matched: readonly Allocation[] }[];

  constructor(written: readonly Allocation[], patterns: readonly string[]) {
    this.oldNames = new Set(written.map(({ name }) => name));
    this.patterns = (patterns.some(cutIn) ? patterns : []).map((pattern) => {
      const name = withoutCut(pattern);
      return { name, cut: cutIn(pattern), matched: selectAllocations(written, [name]) };
    });
  }

  private isAmong(matched: readonly Allocation[], { name, benchmark }: Allocation): boolean {
    return matched.some((each) => (this.oldNames.has(name) ? each.name === name : each.benchmark === benchmark));
  }

  /** Throws if a pattern names a point that none of its allocations has. */
  requirePoints(allocations: readonly Allocation[]): void {
    for (const { name, cut, matched } of this.patterns) {
      if (!cut) continue;
      const stages = allocations.flatMap((each) => (this.isAmong(matched, each) ? each.stages.filter(isLoad) : []));
      const lacking = cut.conc.filter((conc) => !stages.some((stage) => keptOf(stage, cut).includes(conc)));
      if (lacking.length === 0) continue;
      throw new Problem(
        'no-such-point',
        `${name} has no ${cut.workload ? `${cut.workload} ` : ''}point at concurrency ${lacking.join(' or ')}. ` +
          '`benchsmith list` shows its points, and `--set conc=...` runs others.',
      );
    }
  }

  /** Nothing is resolved again, so the servers stay as they are. A pattern with no cut keeps its allocations whole. */
  appliedTo(allocations: readonly Allocation[]): Allocation[] {
    return allocations.flatMap((allocation) => {
      const cuts = this.patterns.filter(({ matched }) => this.isAmong(matched, allocation)).map(({ cut }) => cut);
      return cuts.length > 0 && cuts.every((cut) => cut !== undefined) ? cutDown(allocation, cuts) : allocation;
    });
  }
}
