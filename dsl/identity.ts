/** What makes two results the same measurement. Resume, curves, diff and baselines all ask here. */
import { isDeepStrictEqual } from 'node:util';
import { canonicalJson, merge } from './data.js';
import { memoize } from './flags/memoize.js';
import { localWeights } from './launch/paths.js';
import type { Allocation } from './schema/allocation.js';
import type { Role } from './schema/deployment.js';
import { isLoad, isProfile, partOf, type Stage } from './schema/stage.js';
import type { Json } from './schema/values.js';
import { sha256 } from './sha256.js';

/**
 * What a change of a setting does to earlier results.
 *
 * - `question`: they can be neither completed nor compared with.
 * - `system`: they cannot be completed, but are a baseline.
 * - `gate`: they measure the same, but passed another test.
 * - `logistics`: they stand. Only where, when or how much is measured changes.
 * - `bookkeeping`: they stand, and no job changes. Such a value is unused, or already lowered into other settings.
 *
 * benchsmith's own scripts are no setting, so that an upgrade runs nothing again.
 */
export type SettingClass = 'question' | 'system' | 'gate' | 'logistics' | 'bookkeeping';

/** The first row that names a setting classes it. `*` is any text, `ROLE` any role, and `CLIENT` a client's variables. */
const table: readonly (readonly [SettingClass, names: string, why?: string])[] = [
  ['bookkeeping', 'axes.*'],

  ['question', 'model.id srt.model.path', 'another model is served'],
  ['question', 'fixedSeq.{isl,osl,rangeRatio}', 'requests have other lengths'],
  ['question', 'fixedSeq.requestRate', 'requests arrive at another rate'],
  ['question', '{fixedSeq,agentic}.client', 'another client measures'],
  ['question', 'fixedSeq.{chatTemplate,backend} eval.*.backend', 'prompts are encoded differently'],
  ['question', 'model.{chatEncoder,tokenizer} CLIENT.{CHAT_ENCODER,TOKENIZER}', 'prompts are encoded differently'],
  ['question', 'CLIENT.{AIPERF_EXTRA_INPUTS,THINKING_MODE,EVAL_BACKEND}', 'other requests are sent'],
  ['question', 'agentic.{traces.*,durationSeconds,fast,thinking}', 'another workload is replayed'],
  ['question', '{fixedSeq,agentic}.profile.steps', 'a profile is no measurement'],
  ['question', 'eval.*.{limit,dataset}', 'other samples are scored'],
  ['question', 'custom.{type,command,fields.*}', 'another workload runs'],

  ['bookkeeping', '{cluster,ROLE.hardware}.gpu.memoryGib'],
  ['logistics', 'srt.{identity,reporting,output,health_check}.* {srt.slurm.,cluster.srt.default_}{time_limit,account}'],
  ['logistics', '{ROLE,client}.env.{HF_HOME,HF_HUB_CACHE,HUGGINGFACE_HUB_CACHE}'],

  [
    'system',
    '{slurm,ROLE.hardware}.directives.{partition,constraint,gpu-freq,cpus-per-task,cpus-per-gpu} slurm.segment',
  ],
  ['system', 'server.url'],
  ['system', 'model.{prefix,precision,path,alias}'],
  ['system', 'labels.{runner,framework,specDecoding,multinode,router.*,kvTransfer}'],
  ['system', 'engine engineOptions.* transfer offload.* spread env.* secrets mounts.* setupScript setupSha256 srt.*'],
  ['system', 'ROLE.{workers,gpus,nodes,image,flags.*,env.*,extraArgs,kvEvents,kvEvents.*,hardware.{gpu.*,partition}}'],
  ['system', 'frontend.{kind,version,image,flags.*,env.*,node,nginx.*,dynamo.*} services.* serviceOrder'],
  ['system', 'fixedSeq.{promptsPerConc,minPrompts,warmupsPerConc,trustRemoteCode,percentileMetrics,percentiles,seed}'],
  ['system', 'agentic.{warmupsPerLane,sessionAffinity} eval.*.{framework,context,isl,osl} custom.scenario'],
  ['system', 'client.{image,env.*,node} slurm.{partition,srunOptions.*}'],
  ['system', 'cluster.{name,gpu.*,arch,containers,passEnv,network.*,paths.{inferencex,configs},srtLayout,srt.*}'],

  ['gate', 'eval.*.threshold power.{required,intervalMs}'],

  ['logistics', 'stages *.conc labels.configKey cluster.{dramMib,paths.{project,runs,images,hubCache,bareHubCache}}'],
  ['logistics', '{fixedSeq,agentic}.{repeat.of,search.*} profile.* profiledSteps'],
  ['logistics', 'cluster.{requireIdleGpus,packageIndex,paths.builds,paths.compileCache} hold.* heldBy server.pages'],
  ['logistics', 'cluster.prepare.* prepares'],
  ['logistics', 'slurm.{account,gpuRequest,exclusive,directives.*} ROLE.hardware.directives.*'],
  ['logistics', 'slurm.{removedDirectives,timeLimit,readySeconds,loadStallSeconds,stallSeconds}'],

  [
    'bookkeeping',
    'name benchmark source waivers.* copies.* *.{kind,part,repeat.round} eval.*.suite speculation.* ROLE.{name,layout.*}',
  ],
  ['bookkeeping', 'model.{thresholds.*,acceptance.*,maxContext,attentionHeads,expertWidth,quantBlock,dense}'],
  ['bookkeeping', 'model.{nativeContext,architecture,kvHeads,experts,weights.*,cache.*}'],
  ['bookkeeping', 'cluster.{runner,unsourced,env.*,mounts,hardware.*,imageAliases.*,paths.{models,datasets}.*}'],
];

const owners = { ROLE: '(prefill|decode|agg)', CLIENT: '(client|srt\\.benchmark)\\.env' };
const syntax = { '.': '\\.', '*': '.+', '{': '(', '}': ')', ',': '|', ' ': '|', ...owners };
const rules = table.map(([kind, names, why]) => {
  const pattern = names.replace(/[.*{}, ]|ROLE|CLIENT/g, (token) => syntax[token as keyof typeof syntax]);
  return { kind, why, pattern: new RegExp(`^(${pattern})$`, 's') };
});

/** A setting's class, and for a question, why results from before and after a change cannot be compared. */
export const ruleFor = memoize((setting: string) => {
  const plain = setting.replace(/^(\w+)\[.*?\]/, '$1');
  return rules.find(({ pattern }) => pattern.test(plain));
});

/** Values by dotted name: `decode.flags.page-size`. */
export type Settings = ReadonlyMap<string, Json>;

/** Each leaf of a value under its dotted path. A list is a leaf. */
export function flatten(value: unknown, path = '', into = new Map<string, Json>()): Settings {
  // `--flag '{}'` is not the same as no flag, and an empty raw list replaces a generated one.
  const verbatim = /\.(flags|options|fields)\.|^(srt|engineOptions|cluster\.srt)\./;
  const isEmpty = typeof value === 'object' && value !== null && Object.keys(value).length === 0;
  if (value === undefined || (isEmpty && !verbatim.test(path))) return into;
  if (typeof value !== 'object' || value === null || Array.isArray(value) || isEmpty) into.set(path, value as Json);
  else for (const [key, each] of Object.entries(value)) flatten(each, path ? `${path}.${key}` : key, into);
  return into;
}

/** A job's second workload is such as `fixedSeq[8k1k]`. The rounds of a repeat are copies, so they share a name. */
function stageName(stage: Stage): string {
  if (stage.kind === 'eval') return `eval.${stage.suite}`;
  const workload = partOf(stage)?.replace(/-?repeat-\d+$/, '');
  if (workload && isProfile(stage)) return workload.replace(/-(\d+)$/, '[$1]');
  return workload ? `${stage.kind}[${workload}]` : stage.kind;
}

/** All but the bookkeeping. A value has one name whether the profile or the benchmark gave it. */
export function settingsOf(allocation: Allocation): Settings {
  const { cluster, model, deployment, stages, client, slurm, ...rest } = allocation;
  const { roles, frontend, services, mounts, secrets, ...serving } = deployment;
  const withImage = <T extends { image?: string }>(owner: T): T => ({
    ...owner,
    image: owner.image && (cluster.imageAliases[owner.image] ?? owner.image),
  });
  const withHardware = (role: Role): object => ({
    ...role,
    hardware: role.hardware && cluster.hardware[role.hardware],
  });
  const withData = (stage: Stage): object => {
    if (stage.kind === 'eval') return { ...stage, dataset: cluster.paths.datasets[stage.suite] };
    // The rest of a profile follows from the workload beside it.
    return isLoad(stage) && stage.part && stage.profile ? { conc: stage.conc, ...stage.profile } : stage;
  };
  const all = flatten({
    model: { ...model, path: localWeights(allocation) },
    ...serving,
    ...Object.fromEntries(roles.map((role) => [role.name, withHardware(withImage(role))])),
    frontend: { ...withImage(frontend), nginx: frontend.nginx && withImage(frontend.nginx) },
    services: Object.fromEntries(services.map((service) => [service.name, withImage(service)])),
    serviceOrder: services.length > 1 ? services.map((service) => service.name) : undefined,
    mounts: Object.fromEntries([...cluster.mounts, ...mounts].map(({ container, ...mount }) => [container, mount])),
    secrets: secrets.toSorted(),
    stages: [...new Set(stages.map(stageName))],
    ...Object.fromEntries(stages.map((stage) => [stageName(stage), withData(stage)])),
    client: withImage(client),
    ...rest,
    slurm: merge(cluster.slurm, slurm),
    cluster: { ...cluster, slurm: undefined },
  });
  return new Map([...all].filter(([name]) => ruleFor(name)?.kind !== 'bookkeeping'));
}

/** One setting, before and after. A side is left out where the setting is not set. */
export interface Change {
  readonly setting: string;
  readonly old?: Json;
  readonly new?: Json;
}

export function compareSettings(before: Settings, after: Settings): Change[] {
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((setting) => ({ setting, old: before.get(setting), new: after.get(setting) }))
    .filter((change) => !isDeepStrictEqual(change.old, change.new));
}

/** What makes an allocation's servers what they are, whatever is run against them. */
export function serverSettings(allocation: Allocation): Settings {
  const isServing = (setting: string): boolean =>
    ['question', 'system'].includes(ruleFor(setting)?.kind ?? 'system') &&
    !/^(client\.(image|env)|labels|model\.(chatEncoder|tokenizer)|cluster\.paths\.inferencex)\b/.test(setting);
  return new Map([...settingsOf({ ...allocation, stages: [] })].filter(([name]) => isServing(name)));
}

export const serverDifferences = (before: Allocation, after: Allocation): Change[] =>
  compareSettings(serverSettings(before), serverSettings(after));

export const digestOf = (settings: Settings): string =>
  sha256(canonicalJson(Object.fromEntries(settings))).slice(0, 16);

export interface Identity {
  /** Only results with one id can stand in for each other. Recipes store it, so equal settings must keep their id. */
  readonly id: string;
  /** The question and the system, of which the id is a digest. */
  readonly settings: Settings;
  /** A digest of the tests that a result must pass. */
  readonly gates: string;
}

/** The identity of a stage's results, at whatever concurrency and beside whatever other stages. */
export function identityOf(allocation: Allocation, stage: Stage): Identity {
  const power = stage.kind === 'eval' ? undefined : allocation.power;
  const all = [...settingsOf({ ...allocation, stages: [merge(stage, { part: undefined })], power })];
  const only = (kind: SettingClass): Settings => new Map(all.filter(([name]) => ruleFor(name)?.kind === kind));
  const [question, system] = [only('question'), only('system')];
  const id = `${digestOf(question)}-${digestOf(system)}`;
  return { id, settings: new Map([...question, ...system]), gates: digestOf(only('gate')) };
}

/** The part of an id that comparable results share. An id that was inferred from a recipe has none. */
export const questionIn = (id: string): string | undefined => /^\w+(?=-)/.exec(id)?.[0];
