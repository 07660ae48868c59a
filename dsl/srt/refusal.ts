import { connectorOf } from '../engines/vllm/transfer.js';
import { objectOf } from '../flags/flag-set.js';
import type { Allocation } from '../schema/allocation.js';
import { serversOf } from '../servers.js';

const telemetryTypes = ['sa-bench', 'custom', 'manual', 'agentic', 'agentx'];
const customFields =
  /^(command|container_image|env|placement|colocate_with_frontend|stream_output|concurrencies|aiperf_.*)$/;

/** What srtctl demands as it loads a recipe, each with the test that an allocation breaks it. */
const rules: Readonly<Record<string, (allocation: Allocation) => unknown>> = {
  'colocates only decode': ({ deployment }) =>
    deployment.roles.some(({ name, nodes }) => nodes === 'colocate' && name !== 'decode'),
  'takes extraArgs only for TensorRT-LLM': ({ deployment: { engine, roles } }) =>
    engine !== 'trtllm' && roles.some(({ extraArgs }) => extraArgs?.length),
  "takes no headless flag with vLLM's data parallelism": (allocation) =>
    allocation.deployment.engineOptions.dp_launch_mode !== 'per_gpu' &&
    serversOf(allocation, 'vllm').some(({ layout, flags }) => layout.dp > 1 && flags.on('headless')),
  'needs vLLM to use MoRI on both roles, behind one vllm-router on the head node': ({ deployment }) => {
    const { engine, roles, frontend } = deployment;
    const users = engine === 'vllm' ? roles.filter((role) => connectorOf(role, deployment) === 'moriio').length : 0;
    return users > 0 && (users < 2 || frontend.kind !== 'vllm-router' || frontend.nginx || frontend.node !== 'head');
  },
  'needs Dynamo and no data parallelism for failover': (allocation) =>
    allocation.deployment.engineOptions.failover &&
    (allocation.deployment.frontend.kind !== 'dynamo' || serversOf(allocation).some(({ layout }) => layout.dp > 1)),
  "needs numa_cpu_bind for numa_memory_bind 'local'": ({ deployment: { engineOptions } }) =>
    engineOptions.numa_memory_bind === 'local' && !engineOptions.numa_cpu_bind,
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
    (deployment.engine !== 'sglang' ||
      deployment.roles.length < 2 ||
      deployment.roles.some(({ nodes }) => nodes === 'colocate') ||
      [deployment.frontend.node, client.node].includes('dedicated')),
  "takes one of Dynamo's version, wheel, commit and top_of_tree": ({ deployment, srt }) => {
    const { version, wheel, commit } = deployment.frontend.dynamo ?? {};
    return [version, wheel, commit, objectOf(srt.dynamo).top_of_tree].filter(Boolean).length > 1;
  },
  "needs a fixed commit of Dynamo, not a branch's name": ({ deployment }) =>
    /^(main|master|HEAD)$/.test(deployment.frontend.dynamo?.commit ?? ''),
  'needs a role to use Mooncake when a disaggregated job has a Mooncake master': ({
    deployment: { roles, services },
  }) =>
    roles.length > 1 &&
    services.some(({ kind }) => kind === 'mooncake-master') &&
    !roles.some(({ flags }) => /mooncake/i.test(JSON.stringify(flags))),
  'samples power only without a dedicated node for etcd and NATS': ({ power, deployment }) =>
    power && deployment.frontend.dynamo?.dedicatedInfra,
  [`samples power only for listed concurrencies of the types ${telemetryTypes.join(', ')}`]: ({ power, stages }) =>
    power &&
    stages.some(
      (stage) => stage.kind === 'custom' && (stage.conc.length === 0 || !telemetryTypes.includes(stage.type)),
    ),
};

/** Why srtctl would refuse to load this allocation's recipe, if it would. An sbatch script may still run it. */
export function srtctlRefusal(allocation: Allocation): string | undefined {
  const broken = Object.keys(rules).filter((rule) => rules[rule]?.(allocation));
  return broken.length > 0 ? `srtctl ${broken.join(', and ')}.` : undefined;
}
