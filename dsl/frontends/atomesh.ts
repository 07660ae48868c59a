import { flagLines, repeatedLines } from '../launch/argv.js';
import type { Frontend, Start } from './frontend.js';
import { registeredWorkers, staticRouter, targetLines } from './static-router.js';

const start: Start = (job, servers, port) => ({
  command: [
    ['atomesh', 'launch'],
    ...targetLines(servers),
    ...flagLines({ host: '0.0.0.0', port, backend: 'atom' }),
    ...repeatedLines(job.allocation.deployment.frontend.flags),
  ],
  ready: registeredWorkers(servers),
});

export const atomesh: Frontend = {
  ...staticRouter,
  start,
  srt: { type: 'atomesh', legacy: undefined, repeatsFlags: true },
  affinity: undefined,
};
