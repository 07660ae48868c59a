/** An allocation whose client runs here, with no containers and none of the cluster's folders. */
import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pinned } from '../../../dsl/clients/client.js';
import { omit } from '../../../dsl/flags/flag-set.js';
import { hubVariables, isPath, localWeights } from '../../../dsl/launch/paths.js';
import { Problem } from '../../../dsl/problem.js';
import { hubEnv } from '../../../dsl/resolve/roles.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { Cluster } from '../../../dsl/schema/cluster.js';
import type { Stage } from '../../../dsl/schema/stage.js';
import type { Env } from '../../../dsl/schema/values.js';

const tools = {
  aiperf: { commands: ['aiperf'], install: `'aiperf==${pinned.aiperf}'` },
  'lm-eval': { commands: ['lm-eval', 'lm_eval'], install: `'lm-eval[api]==${pinned.lmEval}' transformers` },
};

function isOnPath(command: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, command), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export const hasClient = (tool: keyof typeof tools): boolean => tools[tool].commands.some(isOnPath);

export const installClient = (tool: keyof typeof tools): string =>
  `In a virtual environment of Python 3.11 to 3.13, run: pip install ${tools[tool].install}`;

const clientOf = (stage: Stage): string | undefined =>
  stage.kind === 'eval' ? stage.framework : stage.kind === 'custom' ? undefined : stage.client;

export function requireClients({ name, stages }: Allocation): void {
  if (!isOnPath('python3')) throw new Problem('missing-program', 'python3 is not on the PATH. Install Python 3.11.');
  for (const tool of Object.keys(tools) as (keyof typeof tools)[]) {
    if (stages.map(clientOf).includes(tool) && !hasClient(tool))
      throw new Problem('missing-program', `${name} needs ${tool}, which is not on the PATH. ${installClient(tool)}`);
  }
}

/** Where the cluster's programs and caches are says nothing of this machine's. */
const portable = (env: Env): Env => omit(env, (name) => name === 'PATH' || name in hubVariables(''));

/** `namesClient` says that the benchmark chose its load generator, and did not leave that to its cluster. */
export function onThisMachine(allocation: Allocation, project: string, namesClient: boolean): Allocation {
  const { name, cluster, model, deployment, client, power } = allocation;
  const isAbsent = (path: string | undefined): boolean => isPath(path) && !existsSync(resolve(project, path));
  const ifHere = (path: string | undefined): string | undefined => (isAbsent(path) ? undefined : path);
  const lacks = (what: string, remedy: string): Problem =>
    new Problem('missing-input', `${name} needs ${what}, which is not on this machine. ${remedy}`);
  const { inferencex, hubCache, bareHubCache, datasets } = cluster.paths;
  const [checkout, weights] = [ifHere(inferencex), localWeights(allocation)];

  const local = (stage: Stage): Stage => {
    if (stage.kind === 'custom') return stage;
    const data =
      stage.kind === 'eval'
        ? datasets[stage.suite]
        : 'traces' in stage && 'file' in stage.traces
          ? stage.traces.file
          : undefined;
    if (isAbsent(data)) throw lacks(`the data in ${data}`, 'Copy it here, and give the recipe that path.');
    const tokenizer = model.tokenizer ?? (model.id.includes('/') ? undefined : weights);
    if ((stage.kind !== 'eval' || stage.backend === 'openai') && isAbsent(tokenizer))
      throw lacks(
        `the tokenizer in ${tokenizer}`,
        'Name a Hub id, or a folder that is here, in defineModel({ tokenizer }).',
      );
    if (checkout || clientOf(stage)! in tools) return stage;
    if (stage.kind === 'fixedSeq' && stage.chatTemplate && model.chatEncoder) {
      const remedy = "Clone it, and name it as paths.inferencex, or let the server encode with backend: 'openai-chat'.";
      throw lacks(`the chat encoder in the InferenceX checkout ${inferencex}`, remedy);
    }
    if (stage.kind === 'fixedSeq' && !namesClient) return { ...stage, client: 'aiperf' };
    const otherwise = { fixedSeq: ", or use client: 'aiperf'", agentic: ', or name a trace file', eval: '' }[
      stage.kind
    ];
    throw lacks(`the InferenceX checkout ${inferencex}`, `Clone it, and name it as paths.inferencex${otherwise}.`);
  };

  if (power?.required)
    throw new Problem(
      'unsupported',
      `${name} requires power, and --url cannot see the server's GPUs. Use \`run --on\`.`,
    );
  const stages = allocation.stages.map(local);
  if (stages.some((stage, index) => stage !== allocation.stages[index]))
    console.error(`${name} uses AIPerf, since the InferenceX checkout ${inferencex} is not on this machine.`);
  const paths = {
    ...cluster.paths,
    runs: './runs',
    inferencex: checkout,
    hubCache: ifHere(hubCache),
    bareHubCache: ifHere(bareHubCache),
    // Without its folder, the tokenizer comes from the Hub.
    ...(isAbsent(weights) && { models: {} }),
  };
  const here: Cluster = { ...cluster, containers: 'none', paths };
  return {
    ...allocation,
    cluster: here,
    model: { ...model, path: ifHere(model.path) },
    // Whoever started the server has set it up.
    deployment: { ...deployment, env: portable(deployment.env), setupScript: undefined },
    client: { node: client.node, env: { ...hubEnv(here), ...portable(client.env) } },
    stages,
    power: undefined,
  };
}
