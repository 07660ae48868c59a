/** The job of `benchsmith prepare`. It makes the calls that GPU jobs make, so it fills the files that they look for. */
import { hubCacheOf } from '../../dsl/assembly/hub.js';
import { groupBy } from '../../dsl/data.js';
import type { Group, Launch } from '../../dsl/launch/launch.js';
import { setupFiles } from '../../dsl/launch/setup.js';
import type { Preparation, Task } from '../../dsl/preparation/preparation.js';
import { quote } from '../quote.js';
import { renderTemplate } from '../template.js';
import { directivesOf } from './directives.js';
import { installsOf, packageLines, packagesFolder } from './packages.js';
import { beginJob, containerLines } from './preparation.js';
import { fetchLines } from './script.js';
import { envOf } from './servers.js';
import { call, envLines, option, words } from './shell.js';

const groupNamed = ({ groups }: Launch, name: string): Group => groups.find((group) => group.name === name)!;

const groupOf = (task: Task): string => ('group' in task ? task.group : 'client');

/** Without its cache, a download would go with the container. */
const holdsCache = (mount: Launch['mounts'][number], { groups }: Launch): boolean =>
  groups.some(({ env }) => hubCacheOf(env, [mount]));

function imageLines({ allocation, launch }: Preparation): string[] {
  const { containers, arch } = allocation.cluster;
  if (containers === 'none') return ['node 0', 'check_nodes'];
  const groups = launch.groups.filter(({ name }) => name !== 'client');
  const mounts = launch.mounts.map((mount) =>
    words(
      holdsCache(mount, launch) ? 'add_mount' : 'add_mount_if_there',
      ...[mount.host, mount.container, ...(mount.readOnly ? ['ro'] : [])],
    ),
  );
  const onePerImage = [...groupBy(launch.groups, ({ image }) => image).values()].map(([{ name }]) => name);
  return [
    words('require_arch', arch),
    ...containerLines(allocation, { ...launch, groups, mounts: [] }),
    ...mounts,
    words('node', 0, '--runs', onePerImage.join(',')),
    'check_nodes',
    'import_images',
  ];
}

function groupLines(group: Group): string[] {
  const setup = group.setup.map((command) => words('setup', group.name, ...command));
  return [...envOf(group).definition, `hide_gpus ${group.name}_env`, ...setup];
}

function taskLines(task: Task, index: number, { allocation, launch }: Preparation): string[] {
  if (task.kind === 'gap' || task.kind === 'parser') return [];
  const users = words('for_allocations', ...new Set(task.users.map(([name]) => name)));
  const group = groupNamed(launch, groupOf(task));
  const { use } = envOf(group);
  if (task.kind === 'tool')
    return [users, call(words('install_tool', task.name, '--cache', packagesFolder(allocation)), ...use)];
  if (task.kind === 'task')
    return [users, call(words('load_task', `data_${index}`, task.suite), ...envLines(task.env), ...use)];
  const cache = allocation.cluster.containers === 'none' ? undefined : hubCacheOf(group.env, launch.mounts);
  const download = words('download_repository', `${task.kind}_${index}`, task.kind, task.id, '--group', group.name);
  return [users, call(download, ...option('--cache', cache), ...use)];
}

function parserParagraphs({ allocation, launch, tasks }: Preparation): string[][] {
  const asked = tasks.filter((task) => task.kind === 'parser');
  return [...groupBy(asked, ({ group }) => group)].map(([name, commands]) => {
    const group = groupNamed(launch, name);
    const json = JSON.stringify(commands.map(({ command, users }) => ({ ...command, users })));
    return [
      `write_file commands_${name}.json ${quote(json)}`,
      call(
        words('ask_parser', name, '--cache', packagesFolder(allocation), ...(group.root ? ['--root'] : [])),
        ...setupFiles(allocation).map((file) => words('--after', file)),
        ...envOf(group).use,
      ),
    ];
  });
}

export function prepareScript(given: Preparation): string {
  // A node that is shared may have other jobs' GPUs.
  const groups = given.launch.groups.map((group) => ({ ...group, env: { ...group.env, CUDA_VISIBLE_DEVICES: '' } }));
  const preparation = { ...given, launch: { ...given.launch, groups } };
  const { allocation, launch, tasks } = preparation;
  const toolsFirst = tasks.toSorted((a, b) => Number(b.kind === 'tool') - Number(a.kind === 'tool'));
  const users = new Set([
    ...installsOf(launch).map(([{ name }]) => name),
    ...(launch.model && 'group' in launch.model ? [launch.model.group] : []),
    ...tasks.flatMap((task) => (task.kind === 'gap' ? [] : groupOf(task))),
  ]);
  const paragraphs = [
    [beginJob(allocation), '# shellcheck source=/dev/null', 'source "${RUN_DIR}/files/runtime/prepare/prepare.sh"'],
    imageLines(preparation),
    ...groups.filter(({ name }) => users.has(name)).map(groupLines),
    packageLines(allocation, launch),
    // Before the downloads, which may take hours.
    ...parserParagraphs(preparation),
    fetchLines(launch),
    ...toolsFirst.map((task, index) => taskLines(task, index, preparation)),
    ['end_preparation'],
  ];
  return renderTemplate('job.sbatch.hbs', {
    source: allocation.source,
    summary: ['# Fetches and builds what other jobs need, and starts no server.'],
    directives: directivesOf(allocation, launch),
    paragraphs: paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join('\n')),
  });
}
