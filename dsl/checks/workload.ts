import type { Subject } from '../engines/engine.js';
import { error, type Finding, note, warning } from '../finding.js';
import { localWeights } from '../launch/paths.js';
import { agenticPace } from '../resolve/workload.js';
import { isMeasured } from '../schema/stage.js';
import { fixedSeqStages } from '../sweeps.js';

export function* missingChatEncoder(allocation: Subject): Iterable<Finding> {
  const { id, prefix, chatEncoder, tokenizer } = allocation.model;
  const lacksTemplate = prefix === 'dsv4' || /deepseek-v4-(pro|flash)/i.test(id);
  if (!lacksTemplate || chatEncoder || tokenizer || !fixedSeqStages(allocation).some((stage) => stage.chatTemplate))
    return;
  yield error(
    'missing-chat-encoder',
    'model',
    `${id} has no Jinja chat template, so the client fails once the model has loaded.`,
    "Give the model chatEncoder: 'deepseek-v4'.",
  );
}

export function* unknownAlias(allocation: Subject): Iterable<Finding> {
  const { model, cluster } = allocation;
  if (model.alias === undefined || localWeights(allocation) !== undefined) return;
  yield warning(
    'unknown-alias',
    'model',
    `${cluster.name} has no weights named ${model.alias}. The script loads ${model.id} from the Hub, while the recipe keeps a name that the generated srtslurm.yaml lacks.`,
    "Add it to the cluster's paths.models, or drop the alias.",
  );
}

const standard = { rangeRatio: 0.8, requestRate: 'inf', promptsPerConc: 10, warmupsPerConc: 2 } as const;

export function* nonstandardWorkload(allocation: Subject): Iterable<Finding> {
  for (const stage of fixedSeqStages(allocation).filter(isMeasured)) {
    const changed = (Object.keys(standard) as (keyof typeof standard)[]).filter((key) => stage[key] !== standard[key]);
    if (changed.length === 0) continue;
    // The others are often varied on purpose. The ratio changes how much work a request is, under the same label.
    yield (changed.includes('rangeRatio') ? warning : note)(
      'nonstandard-workload',
      'fixedSeq',
      `${changed.map((key) => `${key} is ${stage[key]}, not ${standard[key]}`).join('; ')}.`,
      "Compare these results only with others made the same way, or use InferenceX's values.",
    );
  }
}

/** A user's own traces have no standard to depart from. */
export function* coldReplay({ stages }: Subject): Iterable<Finding> {
  for (const stage of stages.filter(isMeasured)) {
    if (stage.kind !== 'agentic' || 'file' in stage.traces) continue;
    const usual = agenticPace(stage.fast).warmupsPerLane;
    if (stage.warmupsPerLane >= usual) continue;
    yield warning(
      'nonstandard-workload',
      'agentic',
      `warmupsPerLane is ${stage.warmupsPerLane}, not ${usual}, so the replay is measured on a colder cache than other results of its corpus.`,
      'Leave it out, or use fast: true while you iterate.',
    );
  }
}
