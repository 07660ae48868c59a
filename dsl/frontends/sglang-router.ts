import { parserOf } from '../flags/parsers.js';
import { flagLines, repeatedLines } from '../launch/argv.js';
import { fixedPorts } from '../launch/ports.js';
import type { Frontend, Start } from './frontend.js';
import { registeredWorkers, staticRouter, targetLines } from './static-router.js';

const start: Start = (job, servers, port) => ({
  command: [
    ['python', '-m', 'sglang_router.launch_router'],
    ...targetLines(servers),
    ...flagLines({ host: '0.0.0.0', port, 'prometheus-port': fixedPorts.routerMetrics, 'prometheus-host': '0.0.0.0' }),
    ...repeatedLines(job.allocation.deployment.frontend.flags),
  ],
  ports: [fixedPorts.routerMetrics],
  ready: registeredWorkers(servers),
});

/** SGLang's warm-up could wait for ever on a placeholder peer. */
const legacy = { type: 'sglang', addedFlags: { 'skip-server-warmup': true } };

export const sglangRouter: Frontend = {
  ...staticRouter,
  parser: ({ deployment }) => parserOf('sglang-router', deployment.frontend.version ?? ''),
  start,
  srt: { type: 'sglang-router', legacy, repeatsFlags: true },
  affinity: { clientSwitch: 'AIPERF_HTTP_X_SMG_ROUTING_KEY_FROM_CORRELATION_ID', routerFlags: { policy: 'manual' } },
};
