/** The earlier runs that could say how long some jobs will take. It never fails: a damaged folder says nothing. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { type RunStatus, runStatusSchema, statusFile } from '../../dsl/schema/run-status.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';

export interface Precedent {
  readonly folder: string;
  /** Runs of one plan share this object. */
  readonly allocation: Allocation;
  readonly status: RunStatus;
}

/** Checking a plan costs far more than reading it, so only the newest are checked: of each name asked for, and of each model. */
const [mostOfName, mostOfModel] = [20, 200];

export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** No run is like one of another model, or on another cluster. */
export const familyOf = ({ cluster, model }: Allocation): string => `${cluster.name} ${model.id}`;

interface Glance {
  readonly folder: string;
  readonly plan: string;
  readonly family: string;
  readonly status: RunStatus;
}

function glanceAt(folder: string, families: ReadonlySet<string>): Glance | undefined {
  const plan = readFileSync(join(folder, planFile), 'utf8');
  const [allocation] = (JSON.parse(plan) as { allocations: [Allocation] }).allocations;
  const family = familyOf(allocation);
  // A user's own server may be on any hardware.
  if (!families.has(family) || allocation.server) return undefined;
  const status = JSON.parse(readFileSync(join(folder, statusFile), 'utf8')) as RunStatus;
  // Jobs that failed early must not crowd out those that tell of time.
  const isTelling =
    ['passed', 'timeout'].includes(status.state) ||
    status.hold ||
    status.points.some((each) => each.status === 'passed');
  return isTelling ? { folder, plan, family, status } : undefined;
}

/** Newest first. */
export function readHistory(runsFolders: Iterable<string>, wanted: readonly Allocation[]): Precedent[] {
  const [families, names] = [new Set(wanted.map(familyOf)), new Set(wanted.map(({ name }) => name))];
  const all = [...runsFolders]
    .flatMap((runs) => unlessDamaged(() => readdirSync(runs))?.map((name) => join(runs, name)) ?? [])
    .flatMap((folder) => unlessDamaged(() => glanceAt(folder, families)) ?? [])
    .sort((a, b) => b.status.startedAt - a.status.startedAt);
  const chosen = new Set([
    ...[...groupBy(all, ({ family }) => family).values()].flatMap((own) => own.slice(0, mostOfModel)),
    ...[...groupBy(all, ({ status }) => status.name)].flatMap(([name, own]) =>
      names.has(name) ? own.slice(0, mostOfName) : [],
    ),
  ]);
  const plans = new Map<string, Allocation>();
  const checked = ({ folder, plan, status }: Glance): Precedent => {
    if (!plans.has(plan)) plans.set(plan, parsePlan(plan, planFile)[0]!);
    return { folder, allocation: plans.get(plan)!, status: runStatusSchema.parse(status) };
  };
  return all.flatMap((glance) => (chosen.has(glance) && unlessDamaged(() => checked(glance))) || []);
}
