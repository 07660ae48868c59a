/** What the general checks and those of each engine both ask. */
import { error, type Report, warning } from '../finding.js';
import { isCatalogued } from '../flags/catalogue.js';
import { numberOf } from '../flags/flag-set.js';
import { historyOf } from '../flags/history.js';
import { releasesOf } from '../flags/image-flags.js';
import { isStockBuild } from '../flags/image-version.js';
import { withAliasResolved } from '../launch/paths.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';
import type { Server, Subject } from './engine.js';

/** Whether the role runs a release as it was published. A setup script may patch or replace it. */
export function runsStockBuild(allocation: Allocation, { image }: Role): boolean {
  const { engine, setupScript } = allocation.deployment;
  return isCatalogued(engine) && !setupScript && isStockBuild(engine, withAliasResolved(allocation, image ?? ''));
}

/** The catalogued releases that the role's image may hold. */
export function releasesIn(allocation: Allocation, { image }: Role): readonly string[] {
  const { engine } = allocation.deployment;
  return isCatalogued(engine) ? releasesOf(engine, withAliasResolved(allocation, image ?? '')) : [];
}

/**
 * How to report what some releases refuse, if at all. An error cannot be waived, so it needs a known release, unpatched.
 * An image of no known release is taken to be like the newest.
 */
export function reportIfRefused(
  allocation: Allocation,
  role: Role,
  refuses: (release: string) => boolean,
): Report | undefined {
  const { engine } = allocation.deployment;
  if (!isCatalogued(engine)) return undefined;
  const releases = releasesIn(allocation, role);
  if (releases.length === 0) return refuses(historyOf(engine).releases.at(-1)!) ? warning : undefined;
  if (!releases.some(refuses)) return undefined;
  return releases.every(refuses) && runsStockBuild(allocation, role) ? error : warning;
}

export const layoutCall = ({ deployment }: Allocation): string => (deployment.roles.length > 1 ? 'disagg' : 'agg');

/** The tokens that one request puts through the model in a decode step. */
export function tokensPerStep({ speculation, flags }: Server): number {
  if (!speculation) return 1;
  return flags.number('speculative-num-draft-tokens') ?? (speculation.steps ?? 1) + 1;
}

export const contextFlag = (server: Server): string =>
  server.spelling('context-length', 'max-model-len', 'max_seq_len', 'ctx-size') ?? 'context';

export const capFlag = (server: Server): string | undefined =>
  server.spelling('max-running-requests', 'max-num-seqs', 'max_batch_size', 'parallel');

export const rankCap = ({ admission = Infinity, layout }: Server): number => Math.floor(admission / layout.dp);

export const largest = (value: Json | undefined): number =>
  Array.isArray(value)
    ? value.reduce((most: number, item: Json) => Math.max(most, largest(item)), 0)
    : (numberOf(value) ?? 0);

/** The role that writes the answer: decode, or the only one. */
export const generatingServer = ({ servers }: Subject): Server => servers.at(-1)!;

/** Whether two workers on one node would bind the same port, given the one that each worker of a role binds. */
export function sharesPort({ servers, placement }: Subject, portOf: (server: Server) => unknown): boolean {
  const ports = new Map(servers.map((server) => [server.role.name, portOf(server)]));
  const bound = placement.workers.flatMap(({ role, shares }) =>
    ports.get(role) ? `${shares[0].node}:${ports.get(role)}` : [],
  );
  return new Set(bound).size < bound.length;
}
