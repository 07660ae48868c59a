import { capFlag, generatingServer, rankCap, tokensPerStep } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { type Finding, warning } from '../finding.js';
import { concurrenciesOf } from '../sweeps.js';

/** The highest concurrency. A replayed session pauses, but also sends several requests at once, so it counts as one. */
function peakOf(allocation: Subject): number {
  const { stages, client } = allocation;
  const measured = stages.filter(({ kind }) => kind !== 'eval');
  return Math.max(0, ...measured.flatMap((stage) => concurrenciesOf(stage, client.env)));
}

export function* lowAdmission(allocation: Subject): Iterable<Finding> {
  const server = generatingServer(allocation);
  const peak = peakOf(allocation);
  const admitted = (server.admission ?? Infinity) * server.role.workers;
  // Somewhat less than the concurrency is usual, since some requests are always in prefill.
  if (peak < 2 * admitted || rankCap(server) < 1) return;
  yield warning(
    'low-admission',
    capFlag(server),
    `${server.role.name} runs ${admitted} requests at once, so concurrency ${peak} mostly measures the queue.`,
    'Raise the cap, or make it follow the point: ({ conc }) => conc.',
  );
}

/** Up to 2048 the waste is small, and common in recipes that are known to run. */
const isOversized = (size: number, load: number): boolean => size > 2048 && size >= 4 * load;

export function* graphSizes(allocation: Subject): Iterable<Finding> {
  const { graphs } = engines[allocation.deployment.engine];
  const server = generatingServer(allocation);
  const { role, layout, flags } = server;
  const cap = rankCap(server);
  const requests = Math.min(Math.ceil(peakOf(allocation) / role.workers / layout.dp), cap);
  if (!graphs || requests === 0) return;

  const size = graphs.size(flags);
  const load = requests * (graphs.unit === 'tokens' ? tokensPerStep(server) : 1);
  const facts = `${role.name}'s largest graph holds ${size} ${graphs.unit}, and one rank runs ${load} in a step.`;
  const at = server.spelling(...graphs.flags);
  const remedy = "That can exhaust memory after the weights load. Size it from one rank's share of the concurrency.";
  if (size > 0 && size < load) {
    yield warning('small-graphs', at, facts, `Full steps then run without a graph. Raise it to ${load}.`);
  } else if (layout.dp > 1 && isOversized(size, load)) {
    yield warning('oversized-graphs', at, facts, remedy);
  } else if (graphs.capsEachRank && layout.dp > 1 && cap < Infinity && isOversized(cap, requests)) {
    const cause = `${role.name} reserves room for ${cap} requests on each rank, and one rank runs ${requests}.`;
    yield warning('oversized-graphs', capFlag(server), cause, remedy);
  }
}
