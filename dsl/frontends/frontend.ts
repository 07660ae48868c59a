import { httpUrl, type WorkerServer } from '../assembly/workers.js';
import type { Job } from '../launch/job.js';
import type { Argv, Group, LaunchFile, Probe, ReadyProbe, TextEnv } from '../launch/launch.js';
import { address, type Text, text } from '../launch/text.js';
import type { RoleName } from '../schema/deployment.js';

/** How to start one copy of a frontend, and how to tell that it has found every worker. */
export interface FrontendLaunch extends Partial<Pick<Group, 'setup' | 'root'>> {
  readonly command: Argv;
  readonly env?: TextEnv;
  /** Those that it binds besides the API's. */
  readonly ports?: readonly number[];
  readonly mpi?: boolean;
  readonly files?: readonly LaunchFile[];
  /** The workers come to it, so it does not wait for them. */
  readonly discovers?: boolean;
  /** The worker to ask for the model's name, if the frontend has no `/v1/models`. */
  readonly modelsAt?: Text;
  /** A probe with a `role` counts only that role's workers. */
  readonly ready: readonly (Omit<Probe, 'url'> & { readonly path: string; readonly role?: RoleName })[];
}

export type Frontend = (job: Job, servers: readonly WorkerServer[], port: number) => FrontendLaunch;

export function healthProbe({ name, node, port, grpc }: WorkerServer): ReadyProbe {
  const url = httpUrl(node, port, '/health');
  return { label: `${name} healthy`, url: grpc ? text`tcp://${address(node)}:${port}` : url, of: [name] };
}

/** One probe for each side that has workers. Aggregated workers count as decode. */
export function countProbes(
  servers: readonly WorkerServer[],
  probe: (side: 'prefill' | 'decode', count: number) => { readonly path: string; readonly expect: Probe['expect'] },
): FrontendLaunch['ready'] {
  return [...new Set(servers.map((server) => server.role))].map((role) => {
    const count = servers.filter((server) => server.role === role).length;
    return { label: `${count} ${role} registered`, role, ...probe(role === 'prefill' ? role : 'decode', count) };
  });
}
