import type { Group, Launch, Phase, Process, ReadyProbe } from '../../dsl/launch/launch.js';
import { address, text } from '../../dsl/launch/text.js';
import { type Command, marker, withRepeats } from './repeat.js';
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

function start(process: Process, launch: Launch): Command {
  const { name, mpi, nodes, fatalLogs = [] } = process;
  const group = launch.groups.find((each) => each.name === process.group);
  if (!group) throw new Error(`Process ${name} is in the unknown group ${process.group}.`);
  requireStepFits(name, [group.env, process.env], [...group.setup, ...process.command, ...group.args].flat());
  const tasks = nodes.flatMap(({ node, gpus }) => Array<number>(mpi ? Math.max(gpus.length, 1) : 1).fill(node));
  const switches = [...(mpi ? ['--mpi'] : []), ...(group.root ? ['--root'] : [])];
  const masks = maskLines(process, launch);
  const args = argsOf(group);
  const lines = [
    words('start', name, '--group', group.name, '--node', tasks.join(','), ...switches),
    ...fatalLogs.map((pattern) => words('--fatal-log', pattern)),
    ...option('--temp', process.tempFolder),
    ...(mpi ? masks : []),
    ...envOf(group).use,
    ...envLines(process.env),
    ...(mpi ? [] : masks),
    ...argvLines(process.command),
    ...args.use,
  ];
  // `repeat` would take such an argument for its own.
  const hasMarker = args.definition.some((line) => line.includes(marker));
  return { lines, kind: hasMarker ? undefined : group.name };
}

function probe({ label, url, body, expect, of }: ReadyProbe): Command {
  const details = body === undefined && expect === undefined ? [] : [words(JSON.stringify({ body, expect }))];
  return { lines: [words('probe', label, url, '--of', of.join(',')), ...details], kind: details.join() };
}

/** A question that is put to several frontends goes to all of them before the next does. */
function probeLines(probes: readonly ReadyProbe[]): string[] {
  const labels = [...new Set(probes.map(({ label }) => label))];
  return withRepeats(labels.flatMap((label) => probes.filter((each) => each.label === label).map(probe)));
}

/** The library keeps them for later phases. */
function healthPageLines(phase: Phase, { phases }: Launch): string[] {
  const known = phases.slice(0, phases.indexOf(phase)).flatMap(({ healthPages = [] }) => healthPages);
  const added = (phase.healthPages ?? []).filter(({ process }) => !known.some((page) => page.process === process));
  return added.length > 0 ? [call('health_pages', ...added.map(({ process, url }) => words(process, url)))] : [];
}

/** `generation` is how one worker is asked for a token, which shows who holds up the first generation. */
export function phaseLines(phase: Phase, launch: Launch, generation?: string): string[] {
  const { node, port, modelsAt } = launch.endpoint;
  const generate =
    phase === launch.phases.at(-1)
      ? ['--generate', text`http://${address(node)}:${port}`, ...(modelsAt ? ['--models-at', modelsAt] : [])]
      : [];
  const alone = generate.length > 0 && phase.healthPages?.length ? option('--worker-generation', generation) : [];
  return [
    words('phase', phase.name),
    ...withRepeats(phase.processes.map((process) => start(process, launch))),
    ...probeLines(phase.ready),
    ...healthPageLines(phase, launch),
    ...(phase.ready.length + generate.length > 0 ? [call(words('wait_until_ready', ...generate), ...alone)] : []),
  ];
}
