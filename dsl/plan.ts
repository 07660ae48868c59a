import { subjectOf } from './allocation.js';
import type { Benchmark } from './builder/benchmark.js';
import { type Layer, placeOfSetting, type Spec, workloadsOf } from './builder/spec.js';
import { checks, planChecks } from './checks/index.js';
import { groupBy, sum } from './data.js';
import { type Diagnostic, diagnosticOf, isError } from './diagnostic.js';
import type { Finding } from './finding.js';
import type { ImageCatalogue } from './flags/catalogue.js';
import { limits } from './limits.js';
import { formatPlace, type Place, Problem } from './problem.js';
import { resolve } from './resolve/resolve.js';
import type { Allocation } from './schema/allocation.js';
import { unusedCalls } from './unused-calls.js';

/** A benchmark, and the recipe file that exports it. */
export interface Entry {
  readonly benchmark: Benchmark;
  readonly source: string;
}

export interface Plan {
  /** Every allocation that resolved, those with errors included. */
  readonly allocations: readonly Allocation[];
  readonly diagnostics: readonly Diagnostic[];
  /** What each allocation was written as, by name, for pointing at a line. */
  readonly specs: ReadonlyMap<string, Spec>;
}

/** It points at the allocation's recipe, unless it has a `place`. */
export type PlanFinding = Finding & { readonly allocation: string; readonly place?: Place };

function refuseAbove(limit: number, count: number, things: string): void {
  if (count <= limit) return;
  throw new Problem(
    'too-large',
    `The recipes come to over ${limit} ${things}. Narrow the sweep, or split the project.`,
  );
}

/** Resolves every benchmark. One that cannot be resolved becomes a diagnostic. */
export function resolvePlan(entries: readonly Entry[], resolveOne = resolve): Plan {
  refuseAbove(limits.allocations, entries.length, 'allocations');
  const workloads = entries.flatMap(({ benchmark }) => workloadsOf(benchmark.spec));
  refuseAbove(limits.points, sum(workloads.map(({ conc, repeat = 1 }) => (conc?.length ?? 1) * repeat)), 'points');
  const allocations: Allocation[] = [];
  const diagnostics: Diagnostic[] = [];
  const specs = new Map<string, Spec>();
  // Some file systems ignore case.
  const owners = new Map<string, Spec>();

  for (const { benchmark, source } of entries) {
    const { spec } = benchmark;
    try {
      const resolved = resolveOne(benchmark, source);
      const names = new Set(resolved.flatMap(({ name, benchmark }) => [benchmark, name]));
      if (resolved.some(({ name }) => name.toLowerCase() === 'srtslurm')) {
        const message = "srtslurm.yaml is the cluster's own file. Give the benchmark another .name().";
        throw new Problem('duplicate-name', message, placeOfSetting(spec, 'name'));
      }
      const taken = [...names].find((name) => owners.has(name.toLowerCase()));
      if (taken) {
        const other = formatPlace(placeOfSetting(owners.get(taken.toLowerCase())!, 'name'));
        throw new Problem(
          'duplicate-name',
          `The benchmark at ${other}is also named ${taken}, ignoring case. Give one another .name().`,
          placeOfSetting(spec, 'name'),
        );
      }
      for (const name of names) owners.set(name.toLowerCase(), spec);
      for (const { name } of resolved) specs.set(name, spec);
      allocations.push(...resolved);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      diagnostics.push(diagnosticOf(error, placeOfSetting(spec)));
    }
    refuseAbove(limits.allocations, allocations.length, 'allocations');
  }
  return { allocations, diagnostics, specs };
}

/** Takes all of a plan's findings. Places them in the recipes, applies waivers, and states alike ones once. */
export function withFindings(plan: Plan, findings: readonly PlanFinding[]): Plan {
  const waivers = new Map(plan.allocations.map(({ name, waivers }) => [name, new Map(Object.entries(waivers))]));
  const unused = unusedCalls(
    plan.allocations,
    plan.specs,
    groupBy(findings, ({ allocation }) => allocation),
  );
  const all: (PlanFinding & { layer?: Layer })[] = [...findings, ...unused];
  const placed = all.map(({ allocation, at, layer, ...finding }) => ({
    allocation,
    diagnostic: {
      ...finding,
      place: finding.place ?? layer?.site() ?? placeOfSetting(plan.specs.get(allocation)!, at),
      waived: finding.severity === 'warning' ? waivers.get(allocation)?.get(finding.code) : undefined,
    },
  }));
  const merged = [...groupBy(placed, ({ diagnostic }) => JSON.stringify(diagnostic)).values()].map((alike) => ({
    ...alike[0].diagnostic,
    allocations: [...new Set(alike.map(({ allocation }) => allocation))],
  }));
  return { ...plan, diagnostics: [...plan.diagnostics, ...merged] };
}

export function findingsIn(allocation: Allocation, catalogues: readonly ImageCatalogue[]): PlanFinding[] {
  const subject = subjectOf(allocation);
  const findings: PlanFinding[] = [];
  for (const check of checks)
    for (const finding of check(subject, catalogues)) findings.push({ allocation: allocation.name, ...finding });
  return findings;
}

export function findingsAcross(allocations: readonly Allocation[]): PlanFinding[] {
  return planChecks.flatMap((check) => [...check(allocations)]);
}

export function checkPlan(plan: Plan, catalogues: readonly ImageCatalogue[] = []): Plan {
  const own = plan.allocations.flatMap((allocation) => findingsIn(allocation, catalogues));
  return withFindings(plan, [...own, ...findingsAcross(plan.allocations)]);
}

/** The allocations of the benchmarks that have no error anywhere. */
export function soundAllocations({ allocations, diagnostics }: Plan): Allocation[] {
  const blamed = new Set(diagnostics.filter(isError).flatMap((diagnostic) => diagnostic.allocations));
  const unsound = new Set(allocations.filter(({ name }) => blamed.has(name)).map(({ benchmark }) => benchmark));
  return allocations.filter(({ benchmark }) => !unsound.has(benchmark));
}
