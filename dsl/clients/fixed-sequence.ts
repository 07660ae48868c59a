import type { TextEnv } from '../launch/launch.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { FixedSeqStage } from '../schema/stage.js';
import { limitsOf } from '../search.js';
import { checkoutOf, type ClientStep, pinned, script, tokenizerOf } from './client.js';

export function fixedSequenceStep(stage: FixedSeqStage, allocation: Allocation): ClientStep {
  return {
    name: 'fixed-sequence',
    command: script('srt_fixed_sequence.sh'),
    env: {
      ISL: String(stage.isl),
      OSL: String(stage.osl),
      CONC_LIST: stage.conc.join(' '),
      RANDOM_RANGE_RATIO: String(stage.rangeRatio),
      RANDOM_SEED: String(stage.seed),
      PROMPTS_PER_CONC: String(stage.promptsPerConc),
      MIN_PROMPTS: String(stage.minPrompts),
      WARMUPS_PER_CONC: String(stage.warmupsPerConc),
      REQUEST_RATE: String(stage.requestRate),
      CLIENT_BACKEND: stage.backend,
      ...templateEnv(stage, allocation),
      TOKENIZER: tokenizerOf(allocation),
      TRUST_REMOTE_CODE: String(stage.trustRemoteCode),
      ...statisticsEnv(stage),
      LOAD_GENERATOR: stage.client,
      ...(stage.client === 'aiperf'
        ? { AIPERF_VERSION: pinned.aiperf }
        : { INFERENCEX_DIR: checkoutOf(allocation, 'The inferencex client', "use client: 'aiperf'") }),
    },
  };
}

const metricOf = { ttftMs: 'ttft', tokensPerUser: 'tpot', e2eMs: 'e2el' } as const;

/** The client reports the median and what it is asked for. What a search adds to that changes no measurement. */
function statisticsEnv({ percentileMetrics, percentiles, search }: FixedSeqStage): TextEnv {
  const bounded = (search?.meet ?? [])
    .flatMap((tier) => Object.keys(limitsOf(tier)))
    .flatMap((name) => [...name.matchAll(/(.+)\.p(.+)/g)]);
  const metrics = bounded.map(([, name]) => metricOf[name as keyof typeof metricOf]);
  const tails = bounded.map(([, , percentile]) => Number(percentile)).filter((each) => each !== 50);
  return {
    PERCENTILE_METRICS: [...new Set([...percentileMetrics, ...metrics])].join(),
    METRIC_PERCENTILES: [...new Set([...percentiles, ...tails])].join(),
  };
}

function templateEnv({ chatTemplate, backend, client }: FixedSeqStage, { model }: Allocation): TextEnv {
  if (!chatTemplate) return { USE_CHAT_TEMPLATE: 'false' };
  if (backend === 'openai-chat') {
    throw new Problem(
      'template-twice',
      'With the openai-chat backend the server applies the chat template, so the client must not. ' +
        "Set chatTemplate: false, or use backend: 'openai'.",
    );
  }
  if (model.chatEncoder && client === 'aiperf') {
    throw new Problem(
      'chat-encoder',
      `${model.id} has its own chat encoder (${model.chatEncoder}), which the aiperf client cannot apply. ` +
        "Use client: 'inferencex', or let the server apply it with backend: 'openai-chat'.",
    );
  }
  return { USE_CHAT_TEMPLATE: 'true', CHAT_ENCODER: model.chatEncoder ?? 'tokenizer' };
}
