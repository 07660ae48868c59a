import { numberOf } from './flags/flag-set.js';
import type { Allocation } from './schema/allocation.js';
import { type FixedSeqStage, searchOf, type Stage } from './schema/stage.js';
import type { Env } from './schema/values.js';

/** Requests of known lengths, whichever client sends them. */
export interface Sweep extends Pick<FixedSeqStage, 'isl' | 'osl' | 'conc'> {
  readonly rangeRatio?: number;
  /** Neither the client nor the server applies the chat template. */
  readonly isRaw: boolean;
}

/** A `.custom()` workload may give them as InferenceX's variables. */
export function concurrenciesOf({ conc }: Stage, env: Env): number[] {
  return conc.length > 0 ? conc : ((env.CONC_LIST ?? env.CONC)?.match(/\d+/g) ?? []).map(Number);
}

/** A `.custom()` workload counts if it gives its lengths as sa-bench's fields or as InferenceX's variables. */
function sweepOf(stage: Stage, env: Env): Sweep | undefined {
  if (stage.kind === 'fixedSeq') return { ...stage, isRaw: !stage.chatTemplate && stage.backend === 'openai' };
  if (stage.kind !== 'custom' || (stage.fields.dataset_name ?? 'random') !== 'random') return undefined;
  const { fields } = stage;
  const [isl, osl] = [numberOf(fields.isl ?? env.ISL), numberOf(fields.osl ?? env.OSL)];
  if (!isl || !osl || stage.scenario === 'agentic-coding') return undefined;
  return {
    isl,
    osl,
    conc: concurrenciesOf(stage, env),
    rangeRatio: numberOf(fields.random_range_ratio ?? env.RANDOM_RANGE_RATIO),
    isRaw:
      String(fields.use_chat_template ?? env.USE_CHAT_TEMPLATE) === 'false' && env.CLIENT_BACKEND !== 'openai-chat',
  };
}

export function sweepsOf({ stages, client }: Allocation): Sweep[] {
  return stages.flatMap((stage) => sweepOf(stage, client.env) ?? []);
}

/** Whether a stage replays traces, whichever client sends them. */
export const isReplay = (stage: Stage): boolean =>
  stage.kind === 'agentic' || (stage.kind === 'custom' && stage.scenario === 'agentic-coding');

/** The stages that the built-in client runs. */
export function fixedSeqStages({ stages }: Allocation): FixedSeqStage[] {
  return stages.filter((stage) => stage.kind === 'fixedSeq');
}

export function hasSeveralPoints(stages: readonly Stage[]): boolean {
  return stages.flatMap(({ conc }) => conc).length > 1 || stages.some(searchOf);
}

/** Room for the chat template and re-tokenising. */
export const contextMargin = 256;

/** A point that loses more of its requests fails. */
export const maxFailedPercent = { fixedSeq: 5, agentic: 10 } as const;
