/** The work of a sweep that needs no GPU, as one job for each set of images and model. */
import { launchOf } from '../assembly/launch-of.js';
import { canonicalJson, groupBy } from '../data.js';
import { omit } from '../flags/flag-set.js';
import { plainProcess } from '../launch/job.js';
import type { Group, Launch } from '../launch/launch.js';
import type { Allocation } from '../schema/allocation.js';
import { sha256 } from '../sha256.js';
import { clientOf, type Need, needsOf } from './needs.js';
import { requestOf } from './request.js';

/** A need, with each allocation and role that has it. */
export type Task = Need & { readonly users: readonly (readonly [allocation: string, role?: string])[] };

export interface Preparation {
  /** Stands for the job in its plan. It has no stages. */
  readonly allocation: Allocation;
  readonly members: readonly Allocation[];
  /** One node, with a group for each kind of container. Its processes are never started. */
  readonly launch: Launch;
  readonly tasks: readonly Task[];
}

const distinct = (values: readonly unknown[]): string[] => [...new Set(values.map(canonicalJson))].sort();

/** Without stages, a launch mounts only what its servers need. */
const serversOf = (allocation: Allocation): Launch => launchOf({ ...allocation, stages: [] });

const searchPath = /^(PATH|PYTHON.*|LD_.*)$/;
/** Variables that say where things are fetched from, and where to. */
const source = /^(HF_|HUGGINGFACE_|PIP_|UV_)|_proxy$/i;

/** What the allocations of one job have in common. */
function keyOf(allocation: Allocation): string {
  // The key names the job, whose name must be the same in a snapshot.
  const launch = serversOf({ ...allocation, copies: undefined });
  const { groups, mounts, model } = launch;
  const { setupScript, secrets } = allocation.deployment;
  const { image, env } = clientOf(allocation, launch);
  return canonicalJson({
    request: requestOf(allocation),
    images: distinct(groups.map(({ image, packages }) => ({ image, packages }))),
    // Whether workers run offline depends on their draft, and no download obeys it.
    sources: distinct(
      groups.flatMap(({ env }) =>
        Object.entries(env).filter(([name]) => source.test(name) && name !== 'HF_HUB_OFFLINE'),
      ),
    ),
    client: [image, omit(env, (name) => !source.test(name) && !searchPath.test(name))],
    weights: model && 'hubId' in model ? [model.hubId, model.cache] : model,
    inputs: [mounts, setupScript, secrets],
  });
}

/** The allocations that share a job. */
export const batchesOf = (allocations: readonly Allocation[]): Allocation[][] => [
  ...groupBy(allocations, keyOf).values(),
];

/** Groups with the same one run the same programs, so one container serves them all. */
function containerOf({ name, image, env, packages, root }: Group, isWorker: boolean): string {
  const search = omit(env, (variable) => !searchPath.test(variable));
  return name === 'client' ? name : canonicalJson([isWorker, image, packages, root, search]);
}

export function preparationOf(members: readonly Allocation[]): Preparation {
  const first = members[0]!;
  const containers = new Map<string, Group>();
  const needs = members.flatMap((member) => {
    const launch = launchOf(member);
    const names = new Map<string, string>();
    for (const group of [...launch.groups, clientOf(member, launch)]) {
      const key = containerOf(group, group.hubModels !== undefined);
      const isTaken = [...containers.values()].some(({ name }) => name === group.name);
      const name = isTaken ? `${group.name}_${containers.size}` : group.name;
      if (!containers.has(key)) containers.set(key, { ...group, name, args: [] });
      names.set(group.name, containers.get(key)!.name);
    }
    return needsOf(member, launch).map((need) => ({
      need: 'group' in need ? { ...need, group: names.get(need.group)! } : need,
      user: [member.name, 'group' in need ? need.group : undefined] as const,
    }));
  });
  const tasks = [...groupBy(needs, ({ need }) => canonicalJson(need)).values()].map((same): Task => ({
    ...same[0].need,
    users: same.map(({ user }) => user),
  }));

  const groups = [...containers.values()];
  const { model, ...servers } = serversOf(first);
  const worker = groups.find(({ hubModels }) => hubModels)!;
  const name = `prepare-${first.model.prefix.replace(/[^\w.-]/g, '-')}-${sha256(keyOf(first)).slice(0, 6)}`;
  const prepares = members.map((member) => member.name);
  const bare = { stages: [], axes: undefined, hold: undefined, power: undefined };
  return {
    allocation: { ...first, ...bare, ...requestOf(first), name, benchmark: name, prepares },
    members,
    launch: {
      ...servers,
      components: [{ nodes: 1, gpusPerNode: 0, tasksPerNode: 1 }],
      model: model && 'hubId' in model ? { ...model, group: worker.name, node: 0 } : undefined,
      groups,
      phases: [{ name, processes: groups.map((group) => plainProcess(group.name, 0, { ports: [] })), ready: [] }],
    },
    tasks,
  };
}
