import { frontends } from '../frontends/index.js';
import type { TextEnv } from '../launch/launch.js';
import { seenPath } from '../launch/paths.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { AgenticStage } from '../schema/stage.js';
import { checkoutOf, type ClientStep, pinned, script, tokenizerOf } from './client.js';

/** What InferenceX's workflow gives its replay. Affinity goes by header, which every Dynamo release accepts. */
export const officialSettings = {
  AGENTIC_WARMUP_GRACE_PERIOD: '1800',
  AIPERF_PYTHON_VERSION: '3.11',
  AIPERF_LIVE_FAILED_REQUEST_THRESHOLD: '0.10',
  AIPERF_TRACE_IDLE_GAP_CAP_SECONDS: '300',
  AIPERF_DATASET_WEKA_LIVE_ASSISTANT_RESPONSES: '0',
  AIPERF_UNSAFE_OVERRIDE: 'false',
  AIPERF_USE_DYNAMO_CONV_AWARE_ROUTING: '0',
  AIPERF_DYNAMO_SESSION_TIMEOUT_SECONDS: '3600',
  AIPERF_HTTP_X_DYNAMO_SESSION_ID_FROM_CORRELATION_ID: 'false',
};

const thinkingOff = JSON.stringify({ chat_template_kwargs: { thinking: false, enable_thinking: false } });

export function agenticStep(stage: AgenticStage, allocation: Allocation): ClientStep {
  const affinity = stage.sessionAffinity ? frontends[allocation.deployment.frontend.kind].affinity : undefined;
  return {
    name: 'agentic',
    command: script('srt_agentic.sh'),
    env: {
      CONC_LIST: stage.conc.join(' '),
      DURATION: String(stage.durationSeconds),
      AIPERF_WARMUP_REQUESTS_PER_LANE: String(stage.warmupsPerLane),
      AIPERF_EXPERIMENTAL_FAST: stage.fast ? '1' : '0',
      THINKING_MODE: stage.thinking ? 'thinking_on' : 'thinking_off',
      ...(!stage.thinking && { AIPERF_EXTRA_INPUTS: thinkingOff }),
      LOAD_GENERATOR: stage.client,
      ...replayEnv(stage, allocation),
      ...(affinity && { [affinity.clientSwitch]: 'true' }),
    },
  };
}

function replayEnv({ client, traces }: AgenticStage, allocation: Allocation): TextEnv {
  if (client === 'aiperf' && 'file' in traces) {
    return {
      AIPERF_VERSION: pinned.aiperf,
      TRACE_FILE: seenPath(allocation, traces.file),
      TOKENIZER: tokenizerOf(allocation),
    };
  }
  if ('file' in traces) {
    throw new Problem('trace-source', `InferenceX's client replays only its own corpora. Use client: 'aiperf'.`);
  }
  const INFERENCEX_DIR = checkoutOf(allocation, `The AIPerf build that replays ${traces.corpus}`, 'name a trace file');
  if (client === 'aiperf') {
    throw new Problem(
      'trace-source',
      `${traces.corpus} is replayed by InferenceX's pinned AIPerf build. Use client: 'inferencex', or name a trace file.`,
    );
  }
  return { INFERENCEX_DIR, WEKA_LOADER_OVERRIDE: traces.corpus, ...officialSettings };
}
