/** Stages alone, for servers that a job holds or that the user started. The library sources it. */
import { launchOf } from '../../dsl/assembly/launch-of.js';
import { workerProbes } from '../../dsl/assembly/worker-probes.js';
import { engines } from '../../dsl/engines/index.js';
import { omit } from '../../dsl/flags/flag-set.js';
import type { TextEnv } from '../../dsl/launch/launch.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { isProfile } from '../../dsl/schema/stage.js';
import { powerLines } from './power.js';
import { containerLines, openFilesFor } from './preparation.js';
import { call, words } from './shell.js';
import { stageLines } from './stages.js';

function onHeldServers(allocation: Allocation): string[][] {
  const launch = launchOf(allocation);
  const containers = containerLines(allocation, { ...launch, groups: [] });
  const used = { SERVERS_USED: 'true', WORKER_PROBES: JSON.stringify(workerProbes(allocation.deployment)) };
  return [
    containers.length > 0 ? [...containers, 'import_images'] : [],
    allocation.stages.some(isProfile) ? ['reach_traces'] : [],
    powerLines(allocation, launch),
    stageLines(allocation, launch.client, (variables) => ({ ...variables, ...used })),
  ];
}

function onUsersServer(allocation: Allocation, { url, pages }: NonNullable<Allocation['server']>): string[][] {
  const { deployment } = allocation;
  const { hostname, port } = new URL(url);
  const probes = engines[deployment.engine].workerProbes(deployment).filter(({ path }) => pages.includes(path));
  const unflushed = probes.some(({ body }) => body) ? '' : ', and its cache was not flushed';
  const adapt = (variables: TextEnv): TextEnv => ({
    ...omit(variables, (name) => name.startsWith('PROOF_')),
    WANTED_MODEL: allocation.model.id,
    SRT_FRONTEND_HOST: hostname,
    SRT_FRONTEND_PORT: port || '80',
    WORKER_SERVERS: `server=${hostname}:${port || 80}`,
    SERVERS_USED: 'true',
    WORKER_PROBES: JSON.stringify(probes),
    PROOF_GAP: `The workers behind ${url} cannot be seen${unflushed}.`,
  });
  return [stageLines(allocation, { node: 0, env: deployment.env }, adapt)];
}

export function runScript(allocation: Allocation): string {
  const { name, source, cluster, deployment, server } = allocation;
  const begin = call(
    words('begin_run', '--name', name, '--containers', cluster.containers, '--open-files', openFilesFor(allocation)),
    // A job has sorted its variables already.
    ...(server ? deployment.secrets.map((secret) => words('--secret', secret)) : []),
    ...(server ? (cluster.passEnv ?? []).map((variable) => words('--pass', variable)) : []),
  );
  const paragraphs = [
    ['# shellcheck shell=bash', `# Generated from ${source} by \`benchsmith run\`.`, begin],
    ...(server ? onUsersServer(allocation, server) : onHeldServers(allocation)),
    ['end_job'],
  ];
  return `${paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}
