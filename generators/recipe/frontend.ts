/** The recipe's frontend, Dynamo and services blocks. */
import { declaresNats } from '../../dsl/frontends/dynamo/release.js';
import type { Deployment, FrontendSettings, Service } from '../../dsl/schema/deployment.js';
import { srtFrontendType } from '../../dsl/srt/frontend-types.js';
import { dynamoRepository } from '../../dsl/srt/keys.js';
import { commandLineFlags, unlessEmpty } from '../../dsl/srt/values.js';

export const placementOf = (node: string | undefined): object | undefined =>
  node === undefined || node === 'head' ? undefined : { node };

export function frontendBlock(deployment: Deployment): object {
  const { image, flags, env, node, nginx } = deployment.frontend;
  return {
    type: srtFrontendType(deployment),
    container_image: image,
    enable_multiple_frontends: nginx !== undefined,
    num_additional_frontends: nginx && nginx.replicas - 1,
    nginx_container: nginx?.image,
    nginx_session_affinity: nginx?.sessionAffinityHeader && true,
    nginx_session_affinity_header: nginx?.sessionAffinityHeader,
    placement: placementOf(node),
    args: unlessEmpty(commandLineFlags(flags)),
    env: unlessEmpty(env),
  };
}

export function dynamoBlock({ dynamo = {} }: FrontendSettings): object | undefined {
  const { install, version, wheel, commit, requestPlane, eventPlane } = dynamo;
  const git = commit && dynamoRepository;
  const source = unlessEmpty({ pypi: version, wheel, git, rev: commit });
  return unlessEmpty({ install, source, request_plane: requestPlane, event_plane: eventPlane });
}

/** Dynamo implies etcd, and NATS where a plane names it. */
function infraServices({ dynamo = {} }: FrontendSettings): object[] {
  const { dedicatedInfra, natsMaxPayloadMb } = dynamo;
  if (!declaresNats(dynamo)) return [];
  const placement = { node: dedicatedInfra ? 'dedicated' : 'infra' };
  return [
    { name: 'etcd', type: 'etcd', placement },
    { name: 'nats', type: 'nats', placement, options: unlessEmpty({ max_payload_mb: natsMaxPayloadMb }) },
  ];
}

function serviceBlock({ name, kind, command, args, image, env, port, node, options }: Service): object {
  return {
    name,
    type: kind,
    command,
    args: unlessEmpty(args),
    container: image,
    env: unlessEmpty(env),
    placement: node && { node },
    ...(kind === 'generic' && { start: 'before_workers', critical: true }),
    readiness: port && { port },
    options: unlessEmpty(options),
  };
}

export function servicesBlock({ frontend, services }: Deployment): object[] | undefined {
  return unlessEmpty([...infraServices(frontend), ...services.map(serviceBlock)]);
}
