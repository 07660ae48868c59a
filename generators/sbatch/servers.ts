import type { Group, Launch, Phase, Process, ReadyProbe } from '../../dsl/launch/launch.js';
import { address, text } from '../../dsl/launch/text.js';
import { argvLines, array, call, envLines, option, type ShellArray, words } from './shell.js';
import { requireStepFits } from './step-size.js';

export const envOf = (group: Group, lines = envLines(group.env)): ShellArray => array(`${group.name}_env`, lines);
const argsOf = (group: Group): ShellArray => array(`${group.name}_args`, argvLines(group.args));

/** A paragraph for each group. Variables that prefill and decode share come first, so that their differences show. */
export function groupParagraphs(groups: readonly Group[]): (readonly string[])[] {
  const roles = groups.filter(({ name }) => name === 'prefill' || name === 'decode');
  const [prefill = [], decode = []] = roles.map(({ env }) => envLines(env));
  const common = prefill.filter((line) => decode.includes(line));
  const shared = array('env_of_both_roles', common);
  const paragraphOf = (group: Group): string[] => {
    const all = envLines(group.env);
    const env = roles.includes(group) ? [...shared.use, ...all.filter((line) => !common.includes(line))] : all;
    const setup = group.setup.map((command) => words('setup', group.name, ...command));
    return [...envOf(group, env).definition, ...argsOf(group).definition, ...setup];
  };
  return [shared.definition, ...groups.map(paragraphOf)];
}

/** Masks for the nodes of which the process owns only a part. */
function maskLines({ gpuMask, mpi, nodes }: Process, launch: Launch): string[] {
  const gpusPerNode = launch.components.flatMap(({ nodes, gpusPerNode }) => Array<number>(nodes).fill(gpusPerNode));
  return nodes
    .filter(({ node, gpus }) => gpuMask !== undefined && gpus.length > 0 && gpus.length !== gpusPerNode[node])
    .map(({ node, gpus }) => words(...(mpi ? ['--env-on', node] : []), `${gpuMask}=${gpus.join(',')}`));
}

function start(process: Process, launch: Launch): string {
  const { name, mpi, nodes, fatalLogs = [] } = process;
  const group = launch.groups.find((each) => each.name === process.group);
  if (!group) throw new Error(`Process ${name} is in the unknown group ${process.group}.`);
  requireStepFits(name, [group.env, process.env], [...group.setup, ...process.command, ...group.args].flat());
  const tasks = nodes.flatMap(({ node, gpus }) => Array<number>(mpi ? Math.max(gpus.length, 1) : 1).fill(node));
  const switches = [...(mpi ? ['--mpi'] : []), ...(group.root ? ['--root'] : [])];
  const masks = maskLines(process, launch);
  return call(
    words('start', name, '--group', group.name, '--node', tasks.join(','), ...switches),
    ...fatalLogs.map((pattern) => words('--fatal-log', pattern)),
    ...option('--temp', process.tempFolder),
    ...(mpi ? masks : []),
    ...envOf(group).use,
    ...envLines(process.env),
    ...(mpi ? [] : masks),
    ...argvLines(process.command),
    ...argsOf(group).use,
  );
}

function probe({ label, url, body, expect, of }: ReadyProbe): string {
  const details = body === undefined && expect === undefined ? [] : [words(JSON.stringify({ body, expect }))];
  return call(words('probe', label, url, '--of', of.join(',')), ...details);
}

/** `generation` is how one worker is asked for a token, which shows who holds up the first generation. */
export function phaseLines(phase: Phase, launch: Launch, generation?: string): string[] {
  const { node, port, modelsAt } = launch.endpoint;
  const generate =
    phase === launch.phases.at(-1)
      ? ['--generate', text`http://${address(node)}:${port}`, ...(modelsAt ? ['--models-at', modelsAt] : [])]
      : [];
  const healthPages = (phase.healthPages ?? []).map(({ process, url }) => words('--health-page', process, url));
  if (generation && generate.length > 0 && healthPages.length > 0)
    healthPages.push(words('--worker-generation', generation));
  return [
    words('phase', phase.name),
    ...phase.processes.map((process) => start(process, launch)),
    ...phase.ready.map(probe),
    ...(phase.ready.length + generate.length > 0 ? [call(words('wait_until_ready', ...generate), ...healthPages)] : []),
  ];
}
