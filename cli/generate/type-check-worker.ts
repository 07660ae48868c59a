/** Type-checks recipes on a thread of its own, while the main one resolves and renders them. */
import { parentPort, workerData } from 'node:worker_threads';
import { cacheFor } from './cache.js';
import { reuseCompiledCode } from './compiled-code.js';
import type { Question } from './type-verdicts.js';

const keepCompiledCode = reuseCompiledCode(cacheFor(workerData as { cache: boolean }));
const { verdictsOn } = await import('./type-verdicts.js');

parentPort?.on('message', (question: Question) => {
  const verdicts = verdictsOn(question);
  // The process may end as soon as it has the answer.
  keepCompiledCode();
  parentPort?.postMessage(verdicts);
});
