import type { TextEnv } from '../launch/launch.js';
import { seenPath } from '../launch/paths.js';
import { logs, text } from '../launch/text.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { EvalStage } from '../schema/stage.js';
import { checkoutOf, type ClientStep, pinned, script, tokenizerOf } from './client.js';

const promptReserve = 4096;
const longestAnswer = 16384;

export function evalStep(stage: EvalStage, allocation: Allocation): ClientStep {
  const evals = allocation.stages.filter((other) => other.kind === 'eval');
  return {
    name: `eval-${stage.suite}`,
    command: script('srt_eval.sh'),
    env: {
      ISL: String(stage.isl),
      OSL: String(stage.osl),
      EVAL_FRAMEWORK: stage.framework,
      EVAL_SUITE: stage.suite,
      EVAL_CONC: stage.conc.join(' '),
      EVAL_THRESHOLD: String(stage.threshold ?? 'ungated'),
      EVAL_RESULT_DIR: text`${logs}/eval_results${evals.length > 1 ? `/${stage.suite}` : ''}`,
      ...(stage.framework === 'lm-eval' ? harnessEnv(stage, allocation) : vendorEnv(stage, allocation)),
    },
  };
}

function harnessEnv({ suite, context, limit, backend = 'openai-chat' }: EvalStage, allocation: Allocation): TextEnv {
  const { inferencex, datasets } = allocation.cluster.paths;
  const dataset = datasets[suite];
  const answer = context > promptReserve ? context - promptReserve : Math.floor(context / 2);
  return {
    EVAL_BACKEND: backend,
    ...(backend === 'openai' && { TOKENIZER: tokenizerOf(allocation) }),
    EVAL_LIMIT: String(limit ?? 'all'),
    EVAL_MAX_MODEL_LEN: String(context),
    EVAL_MAX_TOKENS: String(Math.min(answer, longestAnswer)),
    EVAL_DATASET: dataset ? seenPath(allocation, dataset) : 'hub',
    LM_EVAL_VERSION: pinned.lmEval,
    INFERENCEX_DIR: inferencex ? seenPath(allocation, inferencex) : 'none',
  };
}

function vendorEnv({ framework, suite, conc, limit, backend }: EvalStage, allocation: Allocation): TextEnv {
  if (limit !== undefined || conc.length > 1 || backend === 'openai') {
    throw new Problem(
      'vendor-suite',
      `${suite} fixes its own cases, workers and endpoint, so it takes no sample limit, no backend and one concurrency. ` +
        'Leave those out, or choose a smaller suite.',
    );
  }
  return { INFERENCEX_DIR: checkoutOf(allocation, `The ${framework} adapter for ${suite}`) };
}
