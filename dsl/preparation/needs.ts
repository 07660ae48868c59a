/** What one allocation would fetch or find out while it holds GPUs, besides its images, model and packages. */
import { factsOf } from '../allocation.js';
import { hubCacheOf } from '../assembly/hub.js';
import { pinned, tokenizerOf } from '../clients/client.js';
import { evalStep } from '../clients/eval.js';
import { engines } from '../engines/index.js';
import { omit } from '../flags/flag-set.js';
import type { Group, Launch, TextEnv } from '../launch/launch.js';
import { isPath, localWeights } from '../launch/paths.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';
import type { Stage } from '../schema/stage.js';
import { commandsOf, type WorkerCommand } from './commands.js';

export type Need =
  /** A pinned client tool, as NAME-VERSION. */
  | { readonly kind: 'tool'; readonly name: string }
  | { readonly kind: 'draft' | 'tokenizer' | 'corpus'; readonly id: string; readonly group: string }
  | { readonly kind: 'task'; readonly suite: string; readonly env: TextEnv }
  | { readonly kind: 'parser'; readonly group: string; readonly command: WorkerCommand }
  /** What no job without GPUs can do for it, and why. */
  | { readonly kind: 'gap'; readonly what: string };

const gap = (what: string): Need => ({ kind: 'gap', what });

/** The stages' container, as a group. */
export function clientOf({ client }: Allocation, launch: Launch): Group {
  return {
    name: 'client',
    image: launch.client.image,
    env: { ...launch.client.env, ...client.env },
    args: [],
    setup: [],
  };
}

function tokenizerNeeds(id: unknown, { model }: Launch): Need[] {
  const comesWithModel = model && 'hubId' in model && model.hubId === id;
  return typeof id === 'string' && !isPath(id) && !comesWithModel ? [{ kind: 'tokenizer', id, group: 'client' }] : [];
}

function corpusNeed(corpus: string): Need {
  const [, name] = /^semianalysis_(cc_traces_weka_(?:\w+_)?\d{6}(?:_256k)?)$/.exec(corpus) ?? [];
  if (!name) return gap(`the corpus ${corpus}, whose name does not say which data set it is`);
  return { kind: 'corpus', id: `semianalysisai/${name.replaceAll('_', '-')}`, group: 'client' };
}

function stageNeeds(stage: Stage, allocation: Allocation, launch: Launch): Need[] {
  if (stage.kind === 'custom') return [gap("whatever a custom stage's command fetches")];
  if (stage.kind === 'eval') {
    if (stage.framework !== 'lm-eval') return [gap(`the verifier of ${stage.suite}, which its adapter installs`)];
    const { env } = evalStep(stage, allocation);
    const own = omit(env, (name) => !/^(EVAL_(SUITE|DATASET)|LM_EVAL_VERSION|INFERENCEX_DIR)$/.test(name));
    return [
      { kind: 'tool', name: toolOf(stage)! },
      ...tokenizerNeeds(env.TOKENIZER, launch),
      ...(env.EVAL_DATASET === 'hub' ? [{ kind: 'task', suite: stage.suite, env: own } as const] : []),
    ];
  }
  if (stage.kind === 'agentic' && 'corpus' in stage.traces) {
    return [
      ...tokenizerNeeds(allocation.model.id, launch),
      corpusNeed(stage.traces.corpus),
      gap("InferenceX's own build of AIPerf, which its replay script installs for each stage"),
    ];
  }
  const name = toolOf(stage);
  return [...(name ? [{ kind: 'tool', name } as const] : []), ...tokenizerNeeds(tokenizerOf(allocation), launch)];
}

/** The pinned tool that a stage runs, as NAME-VERSION. */
export function toolOf(stage: Stage): string | undefined {
  if (stage.kind === 'eval') return stage.framework === 'lm-eval' ? `lm-eval-${pinned.lmEval}` : undefined;
  return stage.kind !== 'custom' && stage.client === 'aiperf' ? `aiperf-${pinned.aiperf}` : undefined;
}

function roleNeeds(role: Role, allocation: Allocation, launch: Launch): Need[] {
  const { title, flagStyle, fetchesWeights } = engines[allocation.deployment.engine];
  const group = launch.groups.find(({ name }) => name === role.name)!;
  const flagsNaming = (id: string): string =>
    Object.keys(role.flags)
      .filter((flag) => role.flags[flag] === id)
      .join();
  // Other text that looks like a repository may be only a served name, and a model is too large to fetch on a guess.
  const repositories = (fetchesWeights ? [] : (group.hubModels ?? [])).flatMap((id): Need[] => {
    if (id === factsOf(allocation, role).draftModel) return [{ kind: 'draft', id, group: role.name }];
    if (flagsNaming(id).includes('tokenizer')) return [{ kind: 'tokenizer', id, group: role.name }];
    return flagsNaming(id).includes('served') ? [] : [gap(`${id}, if that is a repository that the workers load`)];
  });
  const commands = commandsOf(allocation, launch, group).map((command): Need =>
    command
      ? { kind: 'parser', group: role.name, command }
      : gap(`a check of ${title}'s flags, since its parser cannot be asked`),
  );
  const file = flagStyle === 'file' ? [gap(`a check of ${title}'s settings file, which it reads only on a GPU`)] : [];
  return [...repositories, ...commands, ...file];
}

export function needsOf(allocation: Allocation, launch: Launch): Need[] {
  const { cluster, deployment, model, stages } = allocation;
  const fetchesOwn = !launch.model && localWeights(allocation) === undefined;
  const needs = [
    ...deployment.roles.flatMap((role) => roleNeeds(role, allocation, launch)),
    ...stages.flatMap((stage) => stageNeeds(stage, allocation, launch)),
    ...(fetchesOwn ? [gap(`${model.id}, which the workers fetch themselves`)] : []),
    ...(deployment.setupScript
      ? [gap(`whatever ${deployment.setupScript} fetches, since it runs in each container`)]
      : []),
  ];
  const groups = [...launch.groups, clientOf(allocation, launch)];
  const isKept = (name: string): boolean =>
    cluster.containers === 'none' || !!hubCacheOf(groups.find((each) => each.name === name)!.env, launch.mounts);
  const lost = (what: string): Need => gap(`${what}, since no shared folder would keep it. Name one as paths.hubCache`);
  return needs.map((need) => {
    if (need.kind === 'task' && !isKept('client')) return lost(`the data set of ${need.suite}`);
    return 'id' in need && !isKept(need.group) ? lost(need.id) : need;
  });
}
