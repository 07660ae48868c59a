/** Resolves and checks chosen allocations again, after more calls on their benchmarks. */
import { isEvalOnly } from '../../../dsl/allocation.js';
import { Benchmark } from '../../../dsl/builder/benchmark.js';
import { groupBy } from '../../../dsl/data.js';
import { type Diagnostic, formatDiagnostic, headlineOf, isError } from '../../../dsl/diagnostic.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { isLoad, type Stage } from '../../../dsl/schema/stage.js';
import { printDiagnostics } from '../../diagnostics.js';
import { diskCache } from '../../generate/cache.js';
import { isWorthSaying } from '../../generate/generate.js';
import { type LoadedPlan, planOf } from '../../generate/load-plan.js';
import type { ProjectOptions } from '../../options.js';
import { withStages } from '../overrides.js';

export interface Selection {
  readonly plan: LoadedPlan;
  readonly chosen: readonly Allocation[];
}

export interface Amendment {
  /** What messages call it: `--set conc=64`. */
  readonly label: string;
  /** `allocations` are all that the benchmark had before. */
  readonly call: (benchmark: Benchmark, allocations: readonly [Allocation, ...Allocation[]]) => Benchmark;
  /** The call names the concurrencies or the rounds, so they all run, whichever were chosen. */
  readonly replaces?: readonly ('conc' | 'repeat')[];
}

type Entry = LoadedPlan['entries'][number];

const byBenchmark = (allocations: readonly Allocation[]) => groupBy(allocations, ({ benchmark }) => benchmark);

/**
 * The entries of the chosen benchmarks after the call, by what they were. Each keeps its name though its default would
 * change, since results are filed under it, and the new default may be a sibling's.
 */
function amendedEntries({ plan, chosen }: Selection, { call }: Amendment): Map<Entry, Entry> {
  const names = new Map(chosen.map(({ name, benchmark }) => [plan.specs.get(name), benchmark]));
  const written = byBenchmark(plan.allocations);
  return new Map(
    plan.entries.flatMap((entry) => {
      const name = names.get(entry.benchmark.spec);
      if (!name) return [];
      const changed = call(entry.benchmark, written.get(name)!);
      // Diagnostics point at the last call, which must stay the amendment's.
      const benchmark = new Benchmark({ ...changed.name(name).spec, calls: changed.spec.calls });
      return [[entry, { ...entry, benchmark }]];
    }),
  );
}

/** One benchmark's jobs of one kind. */
type Versions = [old: Allocation[], chosen: Allocation[], now: Allocation[]];

const suitesIn = (stages: readonly Stage[]): string[] =>
  stages.flatMap((stage) => (stage.kind === 'eval' ? stage.suite : []));

/** The evals' own jobs keep their order, unless those of shared servers have come to be alike, or to differ. */
function evalJobs([old, chosen, now]: Versions): Allocation[] {
  if (now.length === old.length) return now.filter((_, index) => chosen.some(({ name }) => name === old[index]!.name));
  const suites = suitesIn(chosen.flatMap(({ stages }) => stages));
  return now.filter(({ stages }) => suitesIn(stages).some((suite) => suites.includes(suite)));
}

/** The call may have split or merged jobs, so it is points that are kept, and the evals that followed them. */
function throughputJobs([old, chosen, now]: Versions, { replaces = [] }: Amendment): Allocation[] {
  if (chosen.length === 0) return [];
  const pointOf = (stage: Stage, conc: number): string =>
    [replaces.includes('conc') || conc, replaces.includes('repeat') || (isLoad(stage) && stage.repeat?.round)].join();
  const pointsIn = (some: Allocation[]): Set<string> =>
    new Set(
      some.flatMap(({ stages }) =>
        stages.flatMap((stage) => (stage.kind === 'eval' ? [] : stage.conc.map((conc) => pointOf(stage, conc)))),
      ),
    );
  const [had, wanted] = [pointsIn(old), pointsIn(chosen)];
  const suites = suitesIn(chosen.flatMap(({ stages }) => stages));
  const kept = (stage: Stage): Stage[] => {
    if (stage.kind === 'eval') return suites.includes(stage.suite) ? [stage] : [];
    const conc = stage.conc.filter((each) => wanted.has(pointOf(stage, each)) || !had.has(pointOf(stage, each)));
    return conc.length > 0 || stage.conc.length === 0 ? [{ ...stage, conc }] : [];
  };
  return now.flatMap((each) => withStages(each, each.stages.flatMap(kept)) ?? []);
}

/** The new allocations that stand for the chosen ones. */
function chosenAmong(now: readonly Allocation[], { plan, chosen }: Selection, amendment: Amendment): Allocation[] {
  const versions = [byBenchmark(plan.allocations), byBenchmark(chosen), byBenchmark(now)] as const;
  return [...versions[1].keys()].flatMap((name) => {
    const jobs = (evalOnly: boolean) =>
      versions.map((version) => version.get(name)?.filter((each) => isEvalOnly(each) === evalOnly) ?? []) as Versions;
    return [...throughputJobs(jobs(false), amendment), ...evalJobs(jobs(true))];
  });
}

/** What the choice would become, with nothing checked. A benchmark that no longer resolves is left out. */
export function previewed(selection: Selection, amendment: Amendment, options: ProjectOptions): Allocation[] {
  const entries = [...amendedEntries(selection, amendment).values()];
  const { allocations } = planOf({ entries, checks: [] }, { ...options, checks: false }, diskCache);
  return chosenAmong(allocations, selection, amendment);
}

/** A diagnostic that names no allocation is of a benchmark that did not resolve. */
function about(diagnostics: readonly Diagnostic[], some: readonly Allocation[]): Diagnostic[] {
  const names = new Set(some.map(({ name }) => name));
  return diagnostics.flatMap((each) => {
    const allocations = each.allocations.filter((name) => names.has(name));
    return allocations.length > 0 || each.allocations.length === 0 ? { ...each, allocations } : [];
  });
}

/** An amendment moves the end of a chain, and with it the place of many a finding. */
const gistOf = (each: Diagnostic): string =>
  headlineOf(each.allocations.length > 0 ? { ...each, place: undefined } : each);

/** Judges the whole project as `generate` does. Throws if the choice has a new error, and prints its new warnings. */
export function amended(selection: Selection, amendment: Amendment, options: ProjectOptions): Selection {
  const changed = amendedEntries(selection, amendment);
  const entries = selection.plan.entries.map((entry) => changed.get(entry) ?? entry);
  const plan = { ...selection.plan, entries, ...planOf({ ...selection.plan, entries }, options, diskCache) };
  const chosen = chosenAmong(plan.allocations, selection, amendment);
  const known = new Set(about(selection.plan.diagnostics, selection.chosen).map(gistOf));
  const fresh = about(plan.diagnostics, chosen).filter((each) => isWorthSaying(each) && !known.has(gistOf(each)));
  const errors = fresh.filter(isError).map(formatDiagnostic);
  if (errors.length > 0) throw new Problem('refused-setting', [`${amendment.label} is refused.`, ...errors].join('\n'));
  printDiagnostics(fresh);
  return { plan, chosen };
}
