import type { Demands, Engine, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { objectOf } from '../flags/flag-set.js';
import { dedicatesInfra } from '../frontends/dynamo/recipe.js';
import type { Frontend } from '../frontends/frontend.js';
import { frontends } from '../frontends/index.js';
import { isMeasured, searchOf } from '../schema/stage.js';

const telemetryTypes = ['sa-bench', 'custom', 'manual', 'agentic', 'agentx'];
const customFields =
  /^(command|container_image|env|placement|colocate_with_frontend|stream_output|concurrencies|aiperf_.*)$/;

/** Those of every engine or frontend, since srtctl reads their fields whichever of them a recipe names. */
const demandsOf = (table: Readonly<Record<string, Engine | Frontend>>): Demands =>
  Object.fromEntries(Object.values(table).flatMap(({ srt }) => Object.entries(srt?.demands ?? {})));

const rules: Demands = {
  'colocates only decode': ({ deployment }) =>
    deployment.roles.some(({ name, nodes }) => nodes === 'colocate' && name !== 'decode'),
  'takes extraArgs only for TensorRT-LLM': ({ deployment: { engine, roles } }) =>
    engines[engine].flagStyle === 'command' && roles.some(({ extraArgs }) => extraArgs?.length),
  ...demandsOf(engines),
  'takes no field of another benchmark type, such as isl, in a custom one': ({ stages }) =>
    stages.some(
      (stage) =>
        stage.kind === 'custom' &&
        stage.type === 'custom' &&
        Object.keys(stage.fields).some((key) => !customFields.test(key)),
    ),
  'runs heterogeneous jobs only for disaggregated SGLang with no colocated role or dedicated node': ({
    srt,
    deployment,
    client,
  }) =>
    objectOf(srt.resources).het_jobs === true &&
    (!engines[deployment.engine].srt?.hetJobs ||
      deployment.roles.length < 2 ||
      deployment.roles.some(({ nodes }) => nodes === 'colocate') ||
      [deployment.frontend.node, client.node].includes('dedicated')),
  ...demandsOf(frontends),
  'needs a role to use Mooncake when a disaggregated job has a Mooncake master': ({
    deployment: { roles, services },
  }) =>
    roles.length > 1 &&
    services.some(({ kind }) => kind === 'mooncake-master') &&
    !roles.some(({ flags }) => /mooncake/i.test(JSON.stringify(flags))),
  'samples power only without a dedicated node for etcd and NATS': ({ power, deployment }) =>
    power && dedicatesInfra(deployment.frontend),
  'samples power only for one list of concurrencies, with no search, repeat or second workload': ({ power, stages }) =>
    power && (stages.filter(isMeasured).length > 1 || stages.some(searchOf)),
  [`samples power only for listed concurrencies of the types ${telemetryTypes.join(', ')}`]: ({ power, stages }) =>
    power &&
    stages.some(
      (stage) => stage.kind === 'custom' && (stage.conc.length === 0 || !telemetryTypes.includes(stage.type)),
    ),
};

/** Why srtctl would refuse to load this allocation's recipe, if it would. An sbatch script may still run it. */
export function srtctlRefusal(allocation: Subject): string | undefined {
  const broken = Object.keys(rules).filter((rule) => rules[rule]?.(allocation));
  return broken.length > 0 ? `srtctl ${broken.join(', and ')}.` : undefined;
}
