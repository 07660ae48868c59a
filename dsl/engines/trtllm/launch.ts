import { sum } from '../../data.js';
import { FlagSet, omit } from '../../flags/flag-set.js';
import { dynamoOf } from '../../frontends/dynamo/release.js';
import { flagLines } from '../../launch/argv.js';
import type { Job, RoleLaunch, WorkerStep } from '../../launch/job.js';
import type { Argv } from '../../launch/launch.js';
import { gpuOf, type PlacedWorker } from '../../launch/placement.js';
import { address, embed, jobId, logs, text, type Text } from '../../launch/text.js';
import { Problem, Unsupported } from '../../problem.js';
import type { Role } from '../../schema/deployment.js';
import { defaultServedName } from '../launching.js';

/** On these, memory may otherwise land on the GPUs' own NUMA nodes. */
const graceParts = ['gb200', 'gb300', 'vrnvl72'];
const fatalLogs = ['Rank[0-9]+ Task exit code: -?[1-9]', 'Failed to initialize executor'];

function numaPrefix(role: Role, { allocation }: Job): string[] {
  const byDefault = role.name !== 'agg' && graceParts.includes(gpuOf(allocation.cluster, role)?.type ?? '');
  const bind = allocation.deployment.engineOptions.numa_memory_bind ?? byDefault;
  if (typeof bind !== 'boolean') throw new Unsupported(`only srtctl applies numa_memory_bind ${JSON.stringify(bind)}.`);
  return bind ? ['numactl', '-m', '0,1'] : [];
}

/** A rank picks its GPU as its global rank modulo the GPUs that it sees, which must come out as its local rank. */
function refuseUnevenSplit({ role, shares }: PlacedWorker): void {
  const sizes = shares.map(({ gpus }) => gpus.length);
  if (sizes.every((size, index) => sum(sizes.slice(0, index)) % size === 0)) return;
  throw new Problem(
    'gpu-fit',
    `TensorRT-LLM cannot split one ${role} worker into ${sizes.join(' + ')} GPUs across nodes. Use a size that divides evenly.`,
  );
}

function stepOf(worker: PlacedWorker, role: Role, job: Job): WorkerStep {
  refuseUnevenSplit(worker);
  const [{ node }] = worker.shares;
  const port = job.httpPort(node);
  const masterPort = job.ports.take('trtllmMaster', node, worker.shares.length);
  const launcher = [...numaPrefix(role, job), 'trtllm-llmapi-launch'];
  const userEnv = { ...role.env, ...job.allocation.deployment.env };
  return {
    worker,
    shares: worker.shares,
    server: { port },
    mpi: true,
    fatalLogs,
    ports: [dynamoOf(job) ? undefined : port, masterPort],
    env: {
      TRTLLM_EPLB_SHM_NAME: text`moe_shared_${jobId}_${role.name}_${worker.index}`,
      ...omit<Text>({ MASTER_ADDR: address(node), MASTER_PORT: String(masterPort) }, (name) => name in userEnv),
    },
    command: dynamoOf(job)
      ? [launcher, ['python3', '-m', 'dynamo.trtllm']]
      : [launcher, ['trtllm-serve', job.model], ...flagLines({ host: '0.0.0.0', port })],
  };
}

function argsOf(role: Role, job: Job, config: Text): Argv {
  const options = new FlagSet(job.allocation.deployment.engineOptions);
  const name = options.text('served_model_name');
  const dynamo = dynamoOf(job);
  if (!dynamo) {
    const { tensor_parallel_size, moe_expert_parallel_size, pipeline_parallel_size } = role.flags;
    const sizes = { tensor_parallel_size, moe_expert_parallel_size, pipeline_parallel_size };
    return flagLines({ ...sizes, config: embed(config), served_model_name: name });
  }
  const events = options.on('publish_events_and_metrics');
  return flagLines({
    'model-path': embed(job.model),
    'served-model-name': name ?? defaultServedName(job),
    'disaggregation-mode': role.name !== 'agg' && role.name,
    'extra-engine-args': embed(config),
    'request-plane': dynamo.requestPlane,
    'publish-events-and-metrics': events,
    'publish-metrics': !events && options.get('publish_metrics') !== false,
  });
}

export function launch(role: Role, job: Job): RoleLaunch {
  const name = `trtllm_config_${role.name}.yaml`;
  const defaults = { enable_iter_perf_stats: false, ...(!dynamoOf(job) && { return_perf_metrics: true }) };
  return {
    steps: job.workersOf(role).map((worker) => stepOf(worker, role, job)),
    args: argsOf(role, job, text`${logs}/${name}`),
    files: [{ name, yaml: { ...defaults, ...role.flags } }],
  };
}
