import type { WorkerServer } from '../launch/job.js';
import type { Argv } from '../launch/launch.js';
import { address, text, type Text } from '../launch/text.js';
import { countProbes, type FrontendLaunch } from './frontend.js';

const urlOf = ({ node, port, grpc }: WorkerServer): Text => text`${grpc ? 'grpc' : 'http'}://${address(node)}:${port}`;

/** The workers, as SGLang's router and the two routers forked from it are told of them. */
export function targetLines(servers: readonly WorkerServer[], disaggregation = '--pd-disaggregation'): Argv {
  if (servers.every((server) => server.role === 'agg')) return [['--worker-urls', ...servers.map(urlOf)]];
  return [
    [disaggregation],
    ...servers.map((server) => [
      `--${server.role}`,
      urlOf(server),
      ...(server.peerPort ? [String(server.peerPort)] : []),
    ]),
  ];
}

const countFields = { prefill: ['stats.prefill_count'], decode: ['stats.decode_count', 'stats.regular_count'] };

export function registeredWorkers(servers: readonly WorkerServer[]): FrontendLaunch['ready'] {
  return countProbes(servers, (side, atLeast) => ({
    path: '/workers',
    expect: { fields: countFields[side], atLeast },
  }));
}

/** What those three have in common. */
export const staticRouter = { onlyDisagg: false, replicates: true, wrapper: undefined };
