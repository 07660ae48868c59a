import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { blankMark, blanksOf, isBlank } from '../../dsl/blanks.js';
import { clusters } from '../../dsl/catalogue/clusters.js';
import { Problem } from '../../dsl/problem.js';
import type { Cluster } from '../../dsl/schema/cluster.js';
import { attempt } from '../../importer/attempt.js';
import { noCache } from '../generate/cache.js';
import { loadRecipes } from '../generate/load-recipes.js';
import { recipeFiles } from '../generate/recipe-files.js';
import { findShellCheck, installShellCheck } from '../generate/shellcheck-binary.js';
import { hasClient, installClient } from '../jobs/holding/on-this-machine.js';
import { withoutSlurm } from '../jobs/slurm.js';
import { currentPlan } from '../review/current-plan.js';
import { textTable } from '../table.js';
import { architectureOf, hasRuntime, outputOf, partitions } from './site-survey.js';
import { srtctlVerdict } from './srtctl-verdict.js';

export interface DoctorOptions {
  readonly recipes: string;
  readonly cluster?: string;
}

interface Verdict {
  readonly what: string;
  readonly found: boolean;
  readonly remedy: string;
  /** Its absence costs one feature, and does not fail the command. */
  readonly optional?: boolean;
}

const has = (command: string): boolean => outputOf(command, '--version') !== undefined;

function machineVerdicts(onCluster: boolean): Verdict[] {
  const isRecent = process.versions.node.localeCompare('20.19', 'en', { numeric: true }) >= 0;
  const hasSlurm = ['sbatch', 'srun', 'scontrol'].every(has);
  const client = {
    what: 'aiperf, for run --url',
    found: hasClient('aiperf'),
    optional: true,
    remedy: installClient('aiperf'),
  };
  return [
    { what: 'Node.js 20.19 or later', found: isRecent, remedy: 'Install a current Node.js.' },
    { what: 'ShellCheck', found: findShellCheck() !== undefined, remedy: installShellCheck },
    { what: 'git', found: has('git'), optional: true, remedy: 'Install it for diff and changelog.' },
    {
      what: 'Slurm',
      found: hasSlurm,
      optional: !onCluster,
      remedy: `Submit on a login node. ${withoutSlurm}`,
    },
    ...(hasSlurm ? [] : [client]),
  ];
}

function slurmVerdicts({ slurm, gpu, arch }: Cluster): Verdict[] {
  const all = partitions();
  const names = slurm.partition?.split(',');
  const partition = all.find(({ name, isDefault }) => names?.includes(name) ?? isDefault);
  const listed = {
    what: `partition ${slurm.partition ?? '(default)'}`,
    found: partition !== undefined,
    remedy: `Set slurm.partition to one of: ${all.map(({ name }) => name).join(', ')}.`,
  };
  if (!partition) return [listed];
  const actual = { gpus: partition.gpu?.perNode ?? 0, arch: architectureOf(partition) ?? arch };
  const gpus = gpu &&
    slurm.gpuRequest !== 'none' && {
      what: `${gpu.perNode} GPUs a node`,
      found: actual.gpus >= gpu.perNode,
      remedy: `Slurm lists ${actual.gpus}. Set gpu.perNode, or slurm.gpuRequest to 'none'.`,
    };
  return [
    listed,
    ...(gpus ? [gpus] : []),
    { what: `${arch} nodes`, found: actual.arch === arch, remedy: `Set arch to ${actual.arch}.` },
  ];
}

/** The two kinds of cache are easily mistaken, and a job then downloads a model that is already there. */
export function cacheVerdicts({ hubCache, bareHubCache }: Cluster['paths']): Verdict[] {
  const cwd = hubCache ?? bareHubCache;
  if (!cwd) return [];
  const holds = (folder: string): boolean =>
    globSync(`${folder}models--*`, { cwd, onlyDirectories: true, expandDirectories: false }).length > 0;
  const [right, wrong, field] = hubCache ? ['hub/', '', 'bareHubCache'] : ['', 'hub/', 'hubCache'];
  if (!holds(wrong)) return [];
  const remedy = `Jobs do not see the models in ${cwd}/${wrong}. Name ${cwd} as paths.${field} instead.`;
  return [{ what: `models only in ${cwd}/${right}`, found: false, optional: holds(right), remedy }];
}

/** A job makes the folder if it has to. */
function canWriteTo(folder: string): boolean {
  if (!existsSync(folder)) return canWriteTo(dirname(folder));
  try {
    accessSync(folder, constants.W_OK | constants.X_OK);
    return statSync(folder).isDirectory();
  } catch {
    return false;
  }
}

function pathVerdicts({ paths, containers }: Cluster, project: string): Verdict[] {
  const onDisk = (path: string): string => resolve(project, path.replace(/^~/, homedir()));
  const cache = paths.hubCache ? { hubCache: paths.hubCache } : { bareHubCache: paths.bareHubCache };
  const named = { ...cache, inferencex: paths.inferencex, configs: paths.configs };
  const verdicts: Verdict[] = Object.entries(named).flatMap(([key, path]) =>
    path && !isBlank(path)
      ? [{ what: path, found: existsSync(onDisk(path)), remedy: `Create it, or change paths.${key}.` }]
      : [],
  );
  if (paths.compileCache && !isBlank(paths.compileCache))
    verdicts.push({
      what: `a writable ${paths.compileCache}`,
      found: canWriteTo(onDisk(paths.compileCache)),
      remedy: 'Jobs cannot keep what they compile. Mend that, or change paths.compileCache.',
    });
  if (containers !== 'pyxis') return verdicts;
  const mounted = onDisk(paths.project);
  const found = existsSync(mounted) && realpathSync(mounted) === realpathSync(project);
  return [
    ...verdicts,
    {
      what: `this project at ${paths.project}`,
      found,
      optional: true,
      remedy: `For srtctl, set paths.project to ${project}.`,
    },
  ];
}

function clusterVerdicts(cluster: Cluster, project: string): Verdict[] {
  const { containers, unsourced } = cluster;
  const python = outputOf('python3', '-c', 'import sys; sys.exit(sys.version_info < (3, 10))') !== undefined;
  return [
    ...slurmVerdicts(cluster),
    {
      what: `containers: ${containers}`,
      found: hasRuntime[containers](),
      remedy: "Ask the site to install it, or change the profile's containers.",
    },
    {
      what: 'Python 3.10 or later',
      found: python,
      optional: true,
      remedy: 'Jobs need it as python3 on the compute nodes; check there.',
    },
    ...pathVerdicts(cluster, project),
    ...cacheVerdicts(cluster.paths),
    {
      what: 'sacct',
      found: outputOf('sacct', '--noheader', '--jobs=1') !== undefined,
      optional: true,
      remedy: 'Without accounting, status reads the run folders.',
    },
    { ...srtctlVerdict(cluster), optional: true },
    {
      what: 'confirmed profile',
      found: unsourced.length === 0,
      optional: true,
      remedy: `Check ${unsourced.join(', ')}, and set or unlist them.`,
    },
  ];
}

/** The profile as the recipes use it, with the site's overrides. */
async function profileNamed(name: string, recipes: string): Promise<Cluster> {
  const allocations = existsSync(recipes) ? await currentPlan({ recipes }) : [];
  const known = [...allocations.map(({ cluster }) => cluster), ...Object.values(clusters).map(({ facts }) => facts)];
  const found = known.find((cluster) => cluster.name === name);
  if (found) return found;
  throw new Problem(
    'unknown-cluster',
    `No cluster is named ${name}. Choose from ${[...new Set(known.map((cluster) => cluster.name))].join(', ')}.`,
  );
}

function blankVerdicts(cluster: Cluster): Verdict[] {
  const remedy = `It is still blank. Put the site's own value in place of the one with ${blankMark}.`;
  return blanksOf(cluster).map(({ field }) => ({ what: `${cluster.name}: ${field}`, found: false, remedy }));
}

/** Of every cluster that the recipes use. A site needs only its own, so these do not fail the command. */
async function everyBlank(recipes: string): Promise<Verdict[]> {
  const files = attempt([], () => recipeFiles(recipes)) ?? [];
  const { entries } = await loadRecipes(recipes, files, noCache);
  const used = new Map(entries.map(({ benchmark: { spec } }) => [spec.cluster.name, spec.cluster]));
  return [...used.values()].flatMap(blankVerdicts).map((verdict) => ({ ...verdict, optional: true }));
}

export async function doctor({ recipes, cluster }: DoctorOptions): Promise<void> {
  const profile = cluster === undefined ? undefined : await profileNamed(cluster, recipes);
  const machine = machineVerdicts(profile !== undefined);
  const verdicts = [
    ...machine,
    ...(profile ? blankVerdicts(profile) : await everyBlank(recipes)),
    ...(profile && has('sinfo') ? clusterVerdicts(profile, dirname(resolve(recipes))) : []),
  ];
  const rows = verdicts.map(({ what, found, optional, remedy }) => [
    found ? 'ok' : optional ? 'absent' : 'MISSING',
    what,
    found ? '' : remedy,
  ]);
  console.log(textTable(['', 'needed', 'remedy'], rows));
  if (verdicts.some(({ found, optional }) => !found && !optional)) process.exitCode = 1;
}
