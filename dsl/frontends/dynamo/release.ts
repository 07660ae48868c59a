/** What Dynamo's releases differ in, as read from their published packages. */
import { byNumbers, isObject } from '../../data.js';
import type { Job } from '../../launch/job.js';
import type { Deployment, FrontendSettings } from '../../schema/deployment.js';

type Dynamo = NonNullable<FrontendSettings['dynamo']>;

/** What srtctl installs when a recipe names no version. */
const srtctlDefault = '0.8.0';
/** What a benchmark gets when it names none. srtctl's default cannot run its own worker commands. */
const defaultDynamo = '1.3.1';

const firstWith = {
  vllmModeFlag: '1.0.0',
  vllmMooncake: '1.3.0',
  eventsWithoutNats: '1.3.0',
  publishMetricsFlag: '1.6.0',
};

/** The release that is installed. The image's own, and a commit, are unknown. */
export function dynamoRelease({ install, commit, wheel, version }: Dynamo = {}): string | undefined {
  return install === false || commit ? undefined : (wheel ?? version ?? srtctlDefault);
}

/** Whether `.srt()` chooses what is installed, so that the typed settings do not tell. */
export function isChosenRaw({ dynamo }: Readonly<Record<string, unknown>> = {}): boolean {
  return isObject(dynamo) && Boolean(dynamo.source || dynamo.top_of_tree || dynamo.install === false);
}

/** Undefined where that cannot be told, as for a nightly on the way to the first release with it. */
export function dynamoHas(dynamo: Dynamo | undefined, feature: keyof typeof firstWith): boolean | undefined {
  const [, release, suffix] = /^(\d+\.\d+\.\d+)(.*)/.exec(dynamoRelease(dynamo) ?? '') ?? [];
  const order = release === undefined ? undefined : byNumbers(release, firstWith[feature]);
  return order === undefined || (order === 0 && /dev|rc/.test(suffix!)) ? undefined : order >= 0;
}

/** Whether the recipe names NATS among its services. */
export function declaresNats({ nats, dedicatedInfra, natsMaxPayloadMb }: Dynamo): boolean {
  return nats === true || dedicatedInfra === true || natsMaxPayloadMb !== undefined;
}

export function usesNats({ frontend: { dynamo = {} } }: Deployment): boolean {
  return declaresNats(dynamo) || [dynamo.requestPlane, dynamo.eventPlane].includes('nats');
}

/** Its settings, if the job's workers run under it. */
export function dynamoOf({ allocation }: Job): (Dynamo & { readonly requestPlane: string }) | undefined {
  const { kind, dynamo } = allocation.deployment.frontend;
  return kind === 'dynamo' ? { ...dynamo, requestPlane: dynamo?.requestPlane ?? 'tcp' } : undefined;
}

/** Writes out what a Dynamo release needs in order to start, where srtctl's defaults suit only the newest. */
export function withDynamoDefaults(deployment: Deployment, srt?: Readonly<Record<string, unknown>>): Deployment {
  const { engine, engineOptions, frontend } = deployment;
  if (isChosenRaw(srt)) return deployment;
  const given = frontend.dynamo ?? {};
  const isChosen = given.install === false || (given.version ?? given.wheel ?? given.commit) !== undefined;
  const dynamo = isChosen ? given : { ...given, version: defaultDynamo };
  const needsNats = !usesNats(deployment) && dynamo.eventPlane !== 'zmq' && !dynamoHas(dynamo, 'eventsWithoutNats');
  const isQuiet = engine === 'trtllm' && !dynamoHas(dynamo, 'publishMetricsFlag');
  return {
    ...deployment,
    engineOptions: isQuiet ? { publish_metrics: false, ...engineOptions } : engineOptions,
    frontend: { ...frontend, dynamo: needsNats ? { nats: true, ...dynamo } : dynamo },
  };
}
