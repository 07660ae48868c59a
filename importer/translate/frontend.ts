import { z } from 'zod';
import type { Engine } from '../../dsl/engines/engine.js';
import { dynamoKey, dynamoRepository } from '../../dsl/frontends/dynamo/recipe.js';
import { frontends } from '../../dsl/frontends/index.js';
import { dynamoSchema, nodeChoice, serviceSchema } from '../../dsl/schema/deployment.js';
import { count, jsonObject, line, name } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { frontendTypes } from '../../dsl/srt/frontend-types.js';
import { isEmpty } from '../../dsl/srt/json.js';
import { call, keys, type Setting } from './setting.js';
import { commented, takeEnv, takeOptions } from './values.js';

function takeNginx(fields: Fields): object | undefined {
  const isWanted = fields.need('frontend.enable_multiple_frontends', z.boolean());
  const isSticky = fields.need('frontend.nginx_session_affinity', z.boolean());
  const header = fields.need('frontend.nginx_session_affinity_header', name);
  const nginx = {
    replicas: fields.need('frontend.num_additional_frontends', z.int().nonnegative()) + 1,
    image: fields.take('frontend.nginx_container', line),
    sessionAffinityHeader: isSticky ? header : undefined,
  };
  return isWanted ? nginx : undefined;
}

function takeDynamo(fields: Fields): z.infer<typeof dynamoSchema> {
  const release = z.union([line, z.number().transform(String)]);
  return {
    install: fields.take('dynamo.install', z.boolean()),
    version: fields.take('dynamo.source.pypi', release),
    wheel: fields.take('dynamo.source.wheel', release),
    commit: fields.take('dynamo.source.rev', release),
    repository: fields.takeIf(
      'dynamo.source.git',
      line.refine((url) => url !== dynamoRepository),
    ),
    requestPlane: fields.take('dynamo.request_plane', dynamoSchema.shape.requestPlane),
    eventPlane: fields.take('dynamo.event_plane', dynamoSchema.shape.eventPlane),
  };
}

const infraService = z.strictObject({
  name: z.enum(['etcd', 'nats']),
  type: z.enum(['etcd', 'nats']),
  placement: z.strictObject({ node: z.enum(['infra', 'dedicated']) }).optional(),
  options: z.strictObject({ max_payload_mb: count.optional() }).optional(),
});

const { shape } = serviceSchema;
const ownService = z
  .strictObject({
    name,
    type: z.enum(shape.kind.unwrap().options).optional(),
    command: shape.command,
    args: z.array(z.string()).nullish(),
    container: line.nullish(),
    env: shape.env.unwrap().optional(),
    readiness: z.strictObject({ port: shape.port }).optional(),
    placement: z.strictObject({ node: shape.node }).optional(),
    options: jsonObject.optional(),
    start: z.literal('before_workers').optional(),
    critical: z.literal(true).optional(),
  })
  .refine(({ type = 'generic', start, critical }) => (type === 'generic' ? start && critical : !start && !critical))
  .transform(({ name, type, command, args, container, env, readiness, placement, options }) => ({
    name,
    kind: type,
    command,
    args: args ?? undefined,
    image: container ?? undefined,
    env,
    port: readiness?.port,
    node: placement?.node,
    options: options && !isEmpty(options) ? options : undefined,
  }));

/** A raw list replaces the generated one, so the services are modelled either all or not at all. */
function takeServices(fields: Fields, hasInfra: boolean): { infra: object; settings: Setting[] } {
  const services =
    fields.takeIf('services', z.array(hasInfra ? z.union([infraService, ownService]) : ownService)) ?? [];
  const infra = services.filter((service) => 'type' in service);
  const own = services.filter((service) => 'kind' in service);
  return {
    infra: {
      nats: infra.some(({ type }) => type === 'nats') || undefined,
      natsMaxPayloadMb: infra.find(({ options }) => options?.max_payload_mb)?.options?.max_payload_mb,
      dedicatedInfra: infra.some(({ placement }) => placement?.node === 'dedicated') || undefined,
    },
    settings: own.map(({ name, ...service }) => ({ ...call('service', [service], name), isOrdered: own.length > 1 })),
  };
}

export interface FrontendFacts {
  /** Its label, if it pins a release. */
  readonly router?: string;
  /** The client's variable that keeps a conversation on one worker. */
  readonly affinitySwitch?: string;
  /** It runs etcd. */
  readonly hasInfra: boolean;
  readonly isNightly: boolean;
}

/** The frontend with Dynamo's infrastructure, and the services. */
export function translateFrontend(fields: Fields, engine: Engine): { facts: FrontendFacts; settings: Setting[] } {
  const known = frontendTypes.get(String(fields.effective('frontend.type')))?.kind;
  // A type that the builder lacks stays raw, over a router that can serve any number of workers.
  const kind = known ?? engine.defaultFrontend({ disagg: false, workers: 2 });
  if (known) fields.set('frontend.type', undefined);
  const wrapper = known && frontends[known].wrapper;
  const services = takeServices(fields, wrapper !== undefined);
  const own = {
    image: fields.take('frontend.container_image', line),
    node: fields.takeIf('frontend.placement.node', nodeChoice),
    nginx: takeNginx(fields),
  };
  // srtctl reads the dynamo block only under that frontend.
  if (!wrapper) fields.set(dynamoKey, undefined);
  const dynamo = { ...takeDynamo(fields), ...services.infra };
  const release = dynamo.version ?? dynamo.wheel ?? dynamo.commit;
  const settings = [
    call('frontend', [], kind),
    ...keys('frontend', own, [], kind),
    ...keys('frontend', dynamo, [dynamoKey], kind),
    ...commented(fields, 'frontend.args', keys('frontend', takeOptions(fields, 'frontend.args'), ['flags'], kind), 1),
    ...commented(fields, 'frontend.env', keys('frontend', takeEnv(fields, 'frontend.env'), ['env'], kind), 1),
  ];
  const facts = {
    router: release && `${wrapper?.router} ${release}`,
    affinitySwitch: frontends[kind].affinity?.clientSwitch,
    hasInfra: wrapper !== undefined,
    isNightly: dynamo.install !== false && /\.dev/.test(release ?? ''),
  };
  return { facts, settings: [...settings, ...services.settings] };
}
