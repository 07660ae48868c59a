import { sum } from '../data.js';
import { contextFlag, generatingServer, layoutCall } from '../engines/checking.js';
import type { HostCache } from '../engines/budget.js';
import type { Server, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { gib } from '../engines/memory.js';
import { error, type Finding, warning } from '../finding.js';
import { type Estimate, estimate, isEnough, longestRequest, type Pool, replicasOf } from '../memory/estimate.js';
import { remedyFor } from '../memory/remedy.js';
import { sweepsOf } from '../sweeps.js';

const inGib = (size: number): string => `${size.toFixed(1)} GiB`;

function ceilingSum({ budget, total, ceiling: { fraction, weights, pool } }: Estimate): string {
  const [gpu, held] = [inGib(total), `${inGib(weights)} of weights`];
  if (budget.fixedPool)
    return pool < budget.fixedPool.gib
      ? `${gpu} - ${held} = ${inGib(pool)}`
      : `${inGib(pool)}, by ${budget.fixedPool.name}`;
  return `${fraction} x ${budget.fraction.isOfRest ? `(${gpu} - ${held})` : `${gpu} - ${held}`} = ${inGib(pool)}`;
}

function shortfall({ pool, need }: Pool, { budget }: Estimate, howMuch: string): string {
  if (pool <= 0) return '';
  return `It will not start without room for one request of its context, ${budget.mustHold} tokens, which takes ${howMuch} ${inGib(need)}.`;
}

function blamed(subject: Subject, server: Server, { budget, ceiling, likely, total }: Estimate): string {
  if (likely.pool > 0 && likely.need > 0 && server.context) return contextFlag(server);
  const flag = budget.fixedPool ? server.spelling(budget.fixedPool.name) : budget.fraction.at;
  return (ceiling.weights < total && flag) || layoutCall(subject);
}

function* crowdedPool(subject: Subject, server: Server, { ceiling, budget }: Estimate): Iterable<Finding> {
  if (!ceiling.tokenBytes) return;
  const { role, admission = Infinity } = server;
  const cap = budget.tokenCap;
  const room = (ceiling.pool * gib) / ceiling.tokenBytes;
  const tokens = Math.floor(Math.min(room, cap?.tokens ?? Infinity));
  for (const { isl, osl, conc } of sweepsOf(subject)) {
    const isGenerating = server === generatingServer(subject);
    const length = isGenerating ? isl + osl : isl;
    const held = Math.floor(tokens / length) * replicasOf(server) * role.workers;
    const wanted = isGenerating ? Math.min(Math.max(0, ...conc), admission * role.workers) : 1;
    if (2 * held >= wanted) continue;
    const setting = cap && cap.tokens < room ? cap.name : (budget.fixedPool ?? budget.fraction).name;
    yield warning(
      'small-kv-pool',
      server.spelling(setting) ?? budget.fraction.at ?? layoutCall(subject),
      `${role.name}'s KV pools hold at most ${held} requests of ${length} tokens,`,
      held > 0 ? `so most of ${wanted} at once would wait or be preempted.` : 'so none would be served.',
      `Raise ${setting}, give the role more GPUs, or lower the load.`,
    );
  }
}

export function* kvPool(subject: Subject): Iterable<Finding> {
  for (const server of subject.servers) {
    const found = estimate(subject, server);
    if (typeof found === 'string') continue;
    const { ceiling, likely, total, budget } = found;
    const { name } = server.role;
    const request = ((longestRequest(subject, server) ?? 0) * (likely.tokenBytes ?? 0)) / gib;
    if (!isEnough(ceiling)) {
      yield error(
        'no-kv-pool',
        blamed(subject, server, found),
        `On each GPU, ${name} has at most ${ceilingSum(found)} for its KV pool.`,
        shortfall(ceiling, found, 'at least'),
        remedyFor(subject, server, found),
      );
    } else if (!isEnough(likely) || likely.pool <= request) {
      yield warning(
        'small-kv-pool',
        blamed(subject, server, found),
        `${name} probably loads ${inGib(likely.weights)} of weights on each GPU of ${inGib(total)},`,
        `which leaves ${likely.pool > 0 ? `a KV pool of about ${inGib(likely.pool)}` : 'no KV pool'}.`,
        isEnough(likely) ? `One request takes ${inGib(request)}.` : shortfall(likely, found, 'about'),
        remedyFor(subject, server, found),
      );
    } else if (budget.fixedPool && budget.fixedPool.gib > likely.pool) {
      yield warning(
        'small-kv-pool',
        server.spelling(budget.fixedPool.name),
        `${name} asks for a KV pool of ${inGib(budget.fixedPool.gib)}, but its weights leave about ${inGib(likely.pool)} of each GPU.`,
        `Lower ${budget.fixedPool.name}, and leave room for activations.`,
      );
    } else yield* crowdedPool(subject, server, found);
  }
}

/** The engine's own processes and the system need the rest. A size that follows from the pool is less sure. */
const pinnableShare = ({ isEstimate }: HostCache): number => (isEstimate ? 0.9 : 0.96);

export function* hostMemory(subject: Subject): Iterable<Finding> {
  const { cluster, deployment, servers, placement } = subject;
  const { memory } = engines[deployment.engine];
  if (!memory || !cluster.dramMib) return;
  const caches = servers.flatMap((server) => {
    // Other kinds of node have memory of their own, which the profile does not give.
    if (server.role.hardware) return [];
    const cache = memory.hostCache(server, subject, () => {
      const found = estimate(subject, server);
      return typeof found === 'string' ? undefined : found.likely.pool;
    });
    return cache && cache.gib > 0 ? [{ ...cache, server }] : [];
  });
  const pinned = new Map<number, number[]>();
  for (const { server, gib } of caches) {
    const shares = placement.workers.flatMap(({ role, shares }) => (role === server.role.name ? shares : []));
    for (const { node, gpus } of shares) pinned.set(node, [...(pinned.get(node) ?? []), ...gpus.map(() => gib)]);
  }
  const fullest = [...pinned.values()].reduce((most, ranks) => (sum(ranks) > sum(most) ? ranks : most), []);
  const dram = cluster.dramMib / 1024;
  const largest = caches.find(({ gib }) => gib === Math.max(...fullest));
  if (!largest || sum(fullest) <= pinnableShare(largest) * dram) return;
  const { name, server } = largest;
  yield warning(
    'host-memory',
    server.spelling(name) ?? (name in server.env ? name : 'offload'),
    `${fullest.length} ranks on one node pin ${inGib(sum(fullest))} for offloaded KV cache, and the node has ${inGib(dram)} for everything.`,
    `Lower ${name}${deployment.offload ? " or the offload's utilization" : ''}, so that each rank takes under ${inGib((pinnableShare(largest) * dram) / fullest.length)}.`,
  );
}
