import { merge } from '../data.js';
import { checkFrontend } from '../frontends/check.js';
import { frontendLayer, isDirect } from '../frontends/index.js';
import { Job } from '../launch/job.js';
import type { Launch, Process } from '../launch/launch.js';
import { configsMount, mountsOf } from '../launch/paths.js';
import { place } from '../placement/place.js';
import { Unsupported } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import { serviceLayer } from '../services/index.js';
import { forSiteSrtctl } from '../srt/site-srtctl.js';
import { refuseSrtctlOnly } from '../srt/srtctl-only.js';
import { clientEnv } from './client-env.js';
import { withWeights } from './hub.js';
import { workersOf } from './workers.js';

/** Ports that are given out never clash in a job of ordinary size, but one that a flag or service names can. */
function refusePortClashes(processes: readonly Process[]): void {
  const holders = new Map<string, string>();
  for (const { name, nodes, ports } of processes) {
    for (const port of ports) {
      const key = `${nodes[0]?.node}:${port}`;
      const holder = holders.get(key);
      if (holder) throw new Unsupported(`${holder} and ${name} would both bind port ${port} on one node.`);
      holders.set(key, name);
    }
  }
}

/** All that goes into the recipe unread. A command's lengths only describe it, and Mooncake's launch reads its config. */
function rawFieldsOf({ stages: [first], deployment, srt }: Allocation): Allocation['srt'] {
  const { isl, osl, ...benchmark } = first?.kind === 'custom' && first.type === 'custom' ? first.fields : {};
  const services = deployment.services.map(({ name, options: { store_config, ...options } }) => [name, { options }]);
  return merge({ benchmark, services: Object.fromEntries(services) }, srt);
}

/** The processes that srtctl would start from the allocation's recipe. Throws `Unsupported` for what only it can do. */
export function launchOf(given: Allocation): Launch {
  const allocation = forSiteSrtctl(given);
  checkFrontend(allocation.deployment);
  refuseSrtctlOnly({ ...allocation, srt: rawFieldsOf(allocation) });
  const job = new Job(allocation, place(allocation), isDirect(allocation.deployment));
  const services = serviceLayer(job);
  const workers = workersOf(job);
  const frontend = frontendLayer(job, workers.servers);
  const phases = [
    ...services.phases,
    { name: 'workers', processes: workers.processes, ready: frontend.workersReady },
    ...frontend.phases,
  ];
  refusePortClashes(phases.flatMap((phase) => phase.processes));
  return withWeights(allocation, {
    components: job.placement.components,
    mounts: [...configsMount(allocation.cluster), ...mountsOf(allocation)],
    files: [...services.files, ...workers.files, ...frontend.files],
    groups: [...services.groups, ...workers.groups, ...frontend.groups],
    phases,
    endpoint: frontend.api,
    client: {
      node: job.placement.client,
      image: job.image(allocation.client.image),
      env: clientEnv(job, workers.servers, frontend.api),
    },
  });
}
