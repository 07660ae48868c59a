/** The recipe's frontend and services blocks. */
import { unlessEmpty } from '../../dsl/data.js';
import { infraServices } from '../../dsl/frontends/dynamo/recipe.js';
import type { Deployment, Service } from '../../dsl/schema/deployment.js';
import { srtFrontendType } from '../../dsl/srt/frontend-types.js';
import { commandLineFlags } from '../../dsl/srt/values.js';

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
