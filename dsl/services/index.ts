import { wrapperOf } from '../frontends/index.js';
import { type Job, type Layer, type PlacedService, plainProcess } from '../launch/job.js';
import type { Phase } from '../launch/launch.js';
import { address, text } from '../launch/text.js';
import { Problem } from '../problem.js';
import type { Service } from '../schema/deployment.js';
import { genericService } from './generic.js';
import { mooncakeMaster } from './mooncake.js';

const kinds: Readonly<Record<Service['kind'], (service: Service, job: Job) => PlacedService>> = {
  generic: genericService,
  'mooncake-master': mooncakeMaster,
};

const reservedName = /^(prefill|decode|agg|frontend|nginx|client|power)(_|$)/;

const impliedServices = (job: Job): PlacedService[] => wrapperOf(job.allocation.deployment)?.services(job) ?? [];

/** A declared service replaces an implied one of the same name. */
export function servicesOf(job: Job): PlacedService[] {
  const taken = job.allocation.deployment.services.find(({ name }) => reservedName.test(name));
  if (taken)
    throw new Problem(
      'service',
      `A service cannot be named ${taken.name}, like one of the job's own processes. Give it another name.`,
    );
  const declared = job.allocation.deployment.services.map((service) => kinds[service.kind](service, job));
  return [...new Map([...impliedServices(job), ...declared].map((each) => [each.name, each])).values()];
}

function phaseOf(name: string, services: readonly PlacedService[]): Phase[] {
  const processes = services.map(({ name, node, ports, command, tempFolder }) =>
    plainProcess(name, node, { ports, command, tempFolder }),
  );
  const ready = services.flatMap(({ name, node, ports }) =>
    ports.map((port) => ({
      label: `${name} listening on ${port}`,
      url: text`tcp://${address(node)}:${port}`,
      of: [name],
    })),
  );
  return services.length > 0 ? [{ name, processes, ready }] : [];
}

export function serviceLayer(job: Job): Layer {
  const services = servicesOf(job);
  const implied = impliedServices(job).length;
  return {
    groups: services.map(({ name, image, env }) => ({
      name,
      image: job.image(image),
      env: { ...job.allocation.deployment.env, ...env },
      args: [],
      setup: [],
    })),
    phases: [...phaseOf('discovery', services.slice(0, implied)), ...phaseOf('services', services.slice(implied))],
    files: services.flatMap((service) => service.files ?? []),
  };
}
