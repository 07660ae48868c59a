import { isDeepStrictEqual } from 'node:util';
import { factsOf } from '../../dsl/allocation.js';
import { defaultThreshold } from '../../dsl/builder/suites.js';
import { engines } from '../../dsl/engines/index.js';
import { flatten } from '../../dsl/identity.js';
import { concOf } from '../../dsl/inferencex/rows.js';
import { localWeights } from '../../dsl/launch/paths.js';
import { agenticPace, fixedSeqDefaults } from '../../dsl/resolve/workload.js';
import { isLoad, isProfile, searchOf, type Stage } from '../../dsl/schema/stage.js';
import { boundVariables } from './bind.js';
import { type ExportedRow, isEligible } from './exported-rows.js';
import { ownClientEnv } from './fragment.js';
import { fitsRow, whyUnfit } from './matrix.js';

/** What InferenceX's client always does. */
function fixedSettings({ stage, row }: ExportedRow): Partial<Stage> {
  if (stage.kind === 'agentic') return { ...agenticPace(false), thinking: true, client: 'inferencex' };
  if (stage.kind !== 'fixedSeq') return {};
  // A floor that no point falls under changes nothing.
  const minPrompts = stage.minPrompts > 10 * Math.min(...stage.conc) ? 1 : stage.minPrompts;
  const chatTemplate = row.prefill !== undefined || row['spec-decoding'] !== 'none';
  return { ...fixedSeqDefaults, minPrompts, chatTemplate, backend: 'openai', client: 'inferencex' };
}

function* workloadLosses(exported: ExportedRow): Iterable<string> {
  const { stage, row, allocation } = exported;
  const ours: Readonly<Record<string, unknown>> = stage;
  for (const [name, theirs] of Object.entries(fixedSettings(exported))) {
    if (isDeepStrictEqual(ours[name], theirs)) continue;
    yield `${stage.kind}.${name} is ${JSON.stringify(ours[name])}, but InferenceX will use ${JSON.stringify(theirs)}.`;
  }
  if (stage.kind === 'fixedSeq' && stage.chatTemplate && allocation.model.chatEncoder) {
    yield `model.chatEncoder is ${allocation.model.chatEncoder}, but InferenceX's shared client never passes --dsv4.`;
  }
  if (stage.kind === 'agentic' && 'file' in stage.traces)
    yield 'agentic.traces is a file, but InferenceX replays its own corpora.';
  if (isLoad(stage) && stage.repeat) yield `repeat is ${stage.repeat.of}, but InferenceX measures each point once.`;
  if (allocation.stages.some(isProfile)) yield 'profile is left out, since an entry only measures.';
  if (stage.kind === 'custom') yield "custom.command and custom.fields are replaced by InferenceX's own client.";
  const bound = boundVariables(row).filter((name) => name in ownClientEnv(allocation) && !name.endsWith('_HUB_CACHE'));
  if (bound.length > 0) yield `client.env sets ${bound.join(', ')}, which InferenceX's launcher sets itself.`;
}

function* servingLosses({ allocation, row }: ExportedRow): Iterable<string> {
  const { model, deployment, power } = allocation;
  const weights = localWeights(allocation) ?? model.alias;
  if (weights) yield `model.path is ${weights}, but InferenceX loads ${model.id} from wherever its cluster keeps it.`;
  if (model.tokenizer?.match(/^\.?\//))
    yield `model.tokenizer is the folder ${model.tokenizer}, which InferenceX does not mount.`;
  if (deployment.setupScript)
    yield `setupScript ${deployment.setupScript} is not exported, and must be in InferenceX already.`;
  const secrets = deployment.secrets.filter((name) => name !== 'HF_TOKEN');
  if (secrets.length > 0) yield `secrets names ${secrets.join(', ')}, but InferenceX passes only HF_TOKEN.`;

  const simulates = deployment.roles.some((role) => factsOf(allocation, role).acceptance !== undefined);
  if (simulates !== (row['scenario-type'] !== undefined && row['spec-decoding'] !== 'none')) {
    yield `speculation.simulateAcceptance is ${simulates}, but InferenceX simulates acceptance in every AgentX run, and in no other.`;
  }
  if (power && !row.power) yield 'power is set, but only a multi-node entry can ask for it.';
  if (power?.required && row.power && !(row.isl === 8192 && row.osl === 1024)) {
    yield 'power.required is true, but an entry can require power only at 8192/1024.';
  }
}

function* rawLosses({ allocation, fragment }: ExportedRow): Iterable<string> {
  const [asked, kept] = [flatten(allocation.srt, 'srt'), flatten(fragment?.recipe, 'srt')];
  const lost = [...asked.keys()].filter((name) => !kept.has(name) && !name.startsWith('srt.benchmark.env.'));
  for (const name of lost) yield `${name} is left out, since InferenceX's launcher sets that part of a recipe.`;
}

function* evalLosses({ row, evals, allocation }: ExportedRow): Iterable<string> {
  for (const { stage, conc } of evals) {
    const name = `eval.${stage.suite}`;
    if (!isEligible(row)) yield `${name} will not run: InferenceX evaluates only 8192/1024, from concurrency 16.`;
    if (!fitsRow(stage)) yield `${name} will not run: ${whyUnfit}.`;
    else if (!['gsm8k', 'kimi_tool_call_schema_full', 'minimax_m3_full'].includes(stage.suite)) {
      yield `${name} is not one that InferenceX chooses. Use \`benchsmith matrix --evals-only\` to run it there.`;
    }
    if (!isDeepStrictEqual(conc, [Math.max(...concOf(row))]))
      yield `${name}.conc is ${conc.join(' ')}, but InferenceX chooses its own.`;
    if (stage.backend === 'openai') yield `${name}.backend is openai, but InferenceX evaluates on the chat endpoint.`;
    if (stage.limit) yield `${name}.limit is ${stage.limit}, but an entry cannot limit an eval.`;
    if (
      stage.threshold !== (allocation.model.thresholds[stage.suite] ?? defaultThreshold(stage.framework, stage.suite))
    ) {
      yield `${name}.threshold is ${stage.threshold ?? 'ungated'}, but InferenceX applies its own.`;
    }
  }
}

/** One sentence for each setting that will differ when InferenceX runs the row. */
export function lossesOf(exported: ExportedRow): string[] {
  return [...workloadLosses(exported), ...servingLosses(exported), ...rawLosses(exported), ...evalLosses(exported)];
}

/** Why InferenceX would reject an entry for this row, if it would. */
export function obstacleOf({ row, stage, allocation, unsupported }: ExportedRow): string | undefined {
  const { roles } = allocation.deployment;
  if (unsupported) return `InferenceX runs srt-slurm recipes. ${unsupported}`;
  if (stage.kind === 'eval') return 'An entry has no eval without a like throughput point. Add that concurrency.';
  if (searchOf(stage)) return 'An entry lists its concurrencies. Give .conc() what the search found.';
  if (row.disagg && !row['kv-p2p-transfer'])
    return 'A disaggregated entry must name its KV transfer. Call .transfer().';
  if (row['scenario-type'] && !row.runner.startsWith('cluster:')) {
    return `An AgentX entry needs a runner that names one cluster. Call .labels({ runner: 'cluster:...' }).`;
  }
  const isBare = Object.values(engines).some(({ srt, framework }) => srt && framework === row.framework);
  const isPlain = roles[0]?.workers === 1 && row.pp === 1 && row['pcp-size'] === 1 && isBare;
  if (row.prefill || isPlain) return undefined;
  return 'A single-node entry has one worker, no PP or PCP, and no Dynamo. Call .labels({ multinode: true }).';
}
