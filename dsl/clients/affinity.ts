import type { FrontendName } from '../schema/deployment.js';
import type { Flags } from '../schema/values.js';

interface Affinity {
  /** Makes AIPerf put a conversation's id in the header that the router reads. */
  readonly clientSwitch: string;
  /** Makes the router send all requests with one id to one worker. */
  readonly routerFlags: Flags;
}

/** Both halves of session affinity, for the frontends that have it. */
export const affinities: Partial<Record<FrontendName, Affinity>> = {
  dynamo: {
    clientSwitch: 'AIPERF_HTTP_X_DYNAMO_SESSION_ID_FROM_CORRELATION_ID',
    routerFlags: { 'router-session-affinity-ttl-secs': 3600 },
  },
  'sglang-router': {
    clientSwitch: 'AIPERF_HTTP_X_SMG_ROUTING_KEY_FROM_CORRELATION_ID',
    routerFlags: { policy: 'manual' },
  },
  'vllm-router': {
    clientSwitch: 'AIPERF_HTTP_X_SESSION_ID_FROM_CORRELATION_ID',
    routerFlags: { policy: 'consistent_hash' },
  },
};
