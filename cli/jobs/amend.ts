/** Resolves and checks chosen allocations again, after one more call on their benchmarks. */
import { isEvalOnly } from '../../dsl/allocation.js';
import type { Benchmark } from '../../dsl/builder/benchmark.js';
import { groupBy } from '../../dsl/data.js';
import { type Diagnostic, formatDiagnostic, isError } from '../../dsl/diagnostic.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Stage } from '../../dsl/schema/stage.js';
import { printDiagnostics } from '../diagnostics.js';
import { diskCache } from '../generate/cache.js';
import { isWorthSaying } from '../generate/generate.js';
import { type LoadedPlan, planOf } from '../generate/load-plan.js';
import type { ProjectOptions } from '../options.js';
import { withStages } from './overrides.js';

export interface Selection {
  readonly plan: LoadedPlan;
  readonly chosen: readonly Allocation[];
}

export interface Amendment {
  /** What messages call it: `--set conc=64`. */
  readonly label: string;
  readonly call: (benchmark: Benchmark) => Benchmark;
}

/** The part of a benchmark's new allocations that stands for the chosen ones among its old. */
function counterparts(old: readonly Allocation[], chosen: readonly Allocation[], now: Allocation[]): Allocation[] {
  const stages = chosen.filter((each) => !isEvalOnly(each)).flatMap(({ stages }) => stages);
  const loads = stages.filter(({ kind }) => kind !== 'eval');
  const kept = (stage: Stage): Stage[] => {
    if (stage.kind === 'eval')
      return stages.some((each) => each.kind === 'eval' && each.suite === stage.suite) ? [stage] : [];
    const conc = stage.conc.filter((conc) => loads.some((load) => load.conc.includes(conc)));
    return loads.length > 0 && (conc.length > 0 || stage.conc.length === 0) ? [{ ...stage, conc }] : [];
  };
  const wanted = old.filter(isEvalOnly).map(({ name }) => chosen.some((each) => each.name === name));
  return [
    ...now.filter((each) => !isEvalOnly(each)).flatMap((each) => withStages(each, each.stages.flatMap(kept)) ?? []),
    ...now.filter(isEvalOnly).filter((_, index) => wanted[index]),
  ];
}

/** Throws if the call brings an error, and prints the warnings that it brings. */
export function amended({ plan, chosen }: Selection, { label, call }: Amendment, options: ProjectOptions): Selection {
  const bySpec = groupBy(chosen, ({ name }) => plan.specs.get(name));
  const entries = plan.entries.map((entry) => {
    const name = bySpec.get(entry.benchmark.spec)?.[0].benchmark;
    return name ? { ...entry, benchmark: call(entry.benchmark).name(name) } : entry;
  });
  const next = { ...plan, entries, ...planOf({ ...plan, entries }, options, diskCache) };
  const [old, now] = [plan, next].map(({ allocations }) => groupBy(allocations, ({ benchmark }) => benchmark));
  const kept = [...groupBy(chosen, ({ benchmark }) => benchmark)].flatMap(([name, own]) =>
    counterparts(old!.get(name)!, own, now!.get(name) ?? []),
  );
  const about = (diagnostics: readonly Diagnostic[], some: readonly Allocation[]): Diagnostic[] =>
    diagnostics.filter(
      ({ allocations }) => allocations.length === 0 || some.some(({ name }) => allocations.includes(name)),
    );
  const known = new Set(about(plan.diagnostics, chosen).map(({ message }) => message));
  const fresh = about(next.diagnostics, kept).filter((each) => isWorthSaying(each) && !known.has(each.message));
  const errors = fresh.filter(isError);
  if (errors.length > 0)
    throw new Problem('invalid-setting', `${label} is refused.\n${errors.map(formatDiagnostic).join('\n')}`);
  printDiagnostics(fresh);
  return { plan: next, chosen: kept };
}
