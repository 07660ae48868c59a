import { flagLines, repeatedLines } from '../launch/argv.js';
import type { Frontend } from './frontend.js';
import { registeredWorkers, targetLines } from './static-router.js';

export const atomesh: Frontend = (job, servers, port) => ({
  command: [
    ['atomesh', 'launch'],
    ...targetLines(servers),
    ...flagLines({ host: '0.0.0.0', port, backend: 'atom' }),
    ...repeatedLines(job.allocation.deployment.frontend.flags),
  ],
  ready: registeredWorkers(servers),
});
