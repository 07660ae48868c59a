import type { Deployment } from '../../schema/deployment.js';
import { defaultDynamo, dynamoHas, isChosenRaw, usesNats } from './release.js';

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
