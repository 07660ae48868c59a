import { flagLines, repeatedLines } from '../launch/argv.js';
import { fixedPorts } from '../launch/ports.js';
import type { Frontend } from './frontend.js';
import { registeredWorkers, targetLines } from './static-router.js';

export const sglangRouter: Frontend = (job, servers, port) => ({
  command: [
    ['python', '-m', 'sglang_router.launch_router'],
    ...targetLines(servers),
    ...flagLines({ host: '0.0.0.0', port, 'prometheus-port': fixedPorts.routerMetrics, 'prometheus-host': '0.0.0.0' }),
    ...repeatedLines(job.allocation.deployment.frontend.flags),
  ],
  ports: [fixedPorts.routerMetrics],
  ready: registeredWorkers(servers),
});
