/** The ports that SGLang works out from those that it is given. */
import type { PlacedWorker, Placement } from '../../launch/placement.js';
import { portsFrom } from '../../launch/ports.js';
import { Unsupported } from '../../problem.js';
import type { Role } from '../../schema/deployment.js';
import type { RoleSettings, Subject } from '../engine.js';
import { read } from './read.js';

const zmqOffset = 233;
const handshakeOffset = 13;
/** The rendezvous, and the six sockets that follow it. */
const zmqPorts = 7;

/** Under DP attention, a leader's processes talk over TCP: from `dist-init-addr` if it has one, else past its API. */
export function dpAttentionPorts(http: number, distInit: number | undefined): number[] {
  return [...portsFrom(distInit ?? http + zmqOffset, zmqPorts), (distInit ?? http) + handshakeOffset];
}

/** Each attention replica publishes its KV events on the given port plus its rank. */
export function kvEventPorts(worker: PlacedWorker, role: Role, rank: number, first: number): number[] {
  if (!role.kvEvents) return [];
  const { dp, pp } = read(role).layout;
  // Every pipeline stage has all the replicas.
  const nodesPerStage = Math.ceil(worker.shares.length / pp);
  return portsFrom(first, dp).filter(
    (_, replica) => Math.floor((replica * nodesPerStage) / dp) === rank % nodesPerStage,
  );
}

/** Whether a later worker on the node is given its KV event port from among those of this one's replicas. */
export function crowdsKvEvents(worker: PlacedWorker, role: Role, { workers }: Placement): boolean {
  const next = workers[workers.indexOf(worker) + 1];
  return Boolean(role.kvEvents) && read(role).layout.dp > 1 && next?.shares[0].node === worker.shares[0].node;
}

export function recipeSettings(role: Role, { deployment, placement }: Subject): Partial<RoleSettings> {
  if (!role.kvEvents) return {};
  const publishes = (worker?: PlacedWorker): boolean =>
    deployment.roles.some(({ name, kvEvents }) => name === worker?.role && kvEvents);
  const clashes = placement.workers.some(
    (worker, index) =>
      worker.role === role.name && crowdsKvEvents(worker, role, placement) && publishes(placement.workers[index + 1]),
  );
  if (clashes)
    throw new Unsupported(
      'srtctl gives each SGLang worker one port for KV events, though each attention replica binds its own. Use .spread().',
    );
  return {};
}
