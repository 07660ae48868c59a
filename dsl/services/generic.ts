import { wrapperOf } from '../frontends/index.js';
import type { Job, PlacedService } from '../launch/job.js';
import { fixedPorts } from '../launch/ports.js';
import { address, host, joinText, type Text } from '../launch/text.js';
import { Problem } from '../problem.js';
import type { Service } from '../schema/deployment.js';

/** srt-slurm's placeholders, which are a service's only way to learn an address. */
function placeholders({ placement }: Job, node: number): Map<string, Text> {
  return new Map<string, Text>([
    ['{node}', host(node)],
    ['{node_ip}', address(node)],
    ['{head_node}', host(placement.head)],
    ['{head_ip}', address(placement.head)],
    ['{infra_node}', host(placement.infra)],
    ['{infra_ip}', address(placement.infra)],
    ['{master_port}', String(fixedPorts.mooncake)],
    ['{metadata_port}', String(fixedPorts.mooncakeMetadata)],
  ]);
}

export function genericService(service: Service, job: Job): PlacedService {
  if (!service.command?.length)
    throw new Problem('service', `Service ${service.name} has nothing to run. Give it a command.`);
  const node = (service.node ?? 'head') === 'head' ? job.placement.head : job.placement.infra;
  const known = placeholders(job, node);
  const fill = (word: string): Text =>
    joinText(
      word.split(/(\{\w+\})/).map((part) => known.get(part) ?? part),
      '',
    );
  return {
    ...service,
    node,
    command: [service.command.map(fill), ...service.args.map((word) => [fill(word)])],
    env: {
      ...wrapperOf(job.allocation.deployment)?.discoveryEnv(job),
      ...Object.fromEntries(Object.entries(service.env).map(([name, value]) => [name, fill(value)])),
    },
    ports: service.port === undefined ? [] : [service.port],
  };
}
