import { z } from 'zod';
import { count, env, envName, flags, jsonObject, line, mount, name, text } from './values.js';

export const engineName = z.enum(['sglang', 'vllm', 'trtllm', 'atom', 'llamacpp']);
export const roleName = z.enum(['prefill', 'decode', 'agg']);
export const transferName = z.enum(['nixl', 'mooncake', 'mori', 'ucx']);
export const frontendName = z.enum(['none', 'sglang-router', 'vllm-router', 'dynamo', 'trtllm-serve', 'atomesh']);

/**
 * One worker's parallelism, in InferenceX's terms. `tp` counts the ranks of a pipeline stage, and `dp` above 1 splits
 * those same ranks into that many attention replicas. A worker has tp x pp x pcp x dwdp GPUs.
 */
export const parallelismSchema = z.strictObject({
  tp: count,
  ep: count,
  dp: count,
  pp: count,
  dcp: count,
  pcp: count,
  dwdp: count,
});

export const speculationSchema = z.strictObject({
  /** `mtp` uses the model's own draft layers, and `dspark` may. The others name a `draftModel`. */
  method: z.enum(['mtp', 'eagle', 'eagle3', 'dspark', 'draft']),
  /** How many tokens are drafted for each step of the target model. */
  steps: count,
  /** The draft model's Hub id or path. */
  draftModel: line.optional(),
  /** The roles that speculate. Default: every role. */
  roles: z.array(roleName).min(1).optional(),
  /**
   * Accepts the number of drafts in the model's `acceptance`, instead of verifying them. An eval's own job never does.
   * Default: `false`.
   */
  simulateAcceptance: z.boolean().optional(),
});

export const offloadSchema = z.strictObject({
  /**
   * What keeps the cache. SGLang has `hicache`. vLLM has all the others. ATOM has `lmcache`, and TensorRT-LLM `native`.
   */
  backend: z.enum(['hicache', 'vllm-simple', 'mooncake', 'native', 'lmcache']),
  /** The backend's release, as a label for results. It installs nothing. */
  version: line.optional(),
  /**
   * The share of a node's memory that the KV cache may take, above 0 and at most 1. A worker on part of a node gets its
   * GPUs' part of that.
   */
  utilization: z.number().gt(0).max(1),
  /** One worker's budget on one node, derived from the cluster. */
  dramGb: z.int().nonnegative(),
});

export const roleSchema = z.strictObject({
  name: roleName,
  /** As declared. Labels and checks read the flags instead, since those are what the engine obeys. */
  layout: parallelismSchema,
  workers: count,
  /** The GPUs that one worker is given. Default: those of its layout. */
  gpus: count,
  /** Nodes set aside for the role. Default: the fewest that fit. `colocate` puts decode on the prefill nodes. */
  nodes: z.union([count, z.literal('colocate')]).optional(),
  /** The kind of node, as a key of the cluster's `hardware`. Default: the cluster's usual nodes. */
  hardware: name.optional(),
  /** This role's container image. Default: the benchmark's. */
  image: line.optional(),
  flags,
  env,
  /** Words added to TensorRT-LLM's command as they are, since its flags are a file's keys. */
  extraArgs: z.array(text).optional(),
  /**
   * Publishes KV cache events for a KV-aware router. An object adds to the engine's `kv-events-config`. Default:
   * `false`.
   */
  kvEvents: z.union([z.boolean(), jsonObject]).optional(),
});

export const nodeChoice = z.enum(['head', 'first_decode', 'last_decode', 'dedicated']);

export const dynamoSchema = z.strictObject({
  /** `false` uses the image's own Dynamo. Default: it is installed once, into the cluster's `paths.builds`. */
  install: z.boolean().optional(),
  /**
   * The release or nightly to install, with whatever it needs that the image lacks or has in an unfit version. The
   * engine then gets those packages too. A nightly from before 13 August 2026 needs the cluster's `packageIndex`.
   * Default: 1.3.1.
   */
  version: line.optional(),
  /** A release of which to install only Dynamo's own two packages. */
  wheel: line.optional(),
  /**
   * A commit to build from source.
   *
   * The build runs as root in the workers' image, while the job holds its GPUs. `benchsmith prepare` does it without
   * GPUs. It adds git, protoc and libclang with apt if they are missing. Under Apptainer the image must have them
   * already. The build suits any server of the architecture, whereas srtctl compiles for the node's own CPU.
   *
   * A branch or tag is looked up when each job starts, as is `.srt({ dynamo: { top_of_tree: true } })`. Results cannot
   * tell such commits apart, so pin one before you compare or resume.
   */
  commit: line.optional(),
  /** The git repository that has the commit. Mount a local one at its own path. Default: Dynamo's own. */
  repository: line.optional(),
  /** How requests reach the workers. Default: `tcp`. */
  requestPlane: z.enum(['tcp', 'nats', 'http']).optional(),
  /** How events travel. Default: Dynamo's own choice. */
  eventPlane: z.enum(['zmq', 'nats']).optional(),
  /**
   * Starts NATS even if neither `requestPlane` nor `eventPlane` is `nats`. Default: on, unless the release is known to
   * be 1.3 or later, or `eventPlane` is `zmq`.
   */
  nats: z.boolean().optional(),
  /** The largest message that NATS takes, in MB. Setting it starts NATS. Default: 1. */
  natsMaxPayloadMb: count.optional(),
  /** Gives etcd and NATS a node of their own. Default: `false`. */
  dedicatedInfra: z.boolean().optional(),
});

export const frontendSchema = z.strictObject({
  kind: frontendName,
  /** A label for results, such as the router's release. */
  version: line.optional(),
  /** The frontend's container image. Default: the workers' image. */
  image: line.optional(),
  flags: flags.default({}),
  env: env.default({}),
  node: nodeChoice.default('head'),
  /**
   * Puts several frontends behind nginx, one on each worker node but the first. Default: one frontend, and no nginx.
   */
  nginx: z
    .strictObject({
      /** The most frontends to run. */
      replicas: count,
      /** The image of nginx. Default: `nginx:1.27.4`. */
      image: line.optional(),
      /**
       * Requests with the same value in this header go to the same frontend. Default: `X-Correlation-ID` for a replay
       * with `sessionAffinity`, and otherwise none.
       */
      sessionAffinityHeader: name.optional(),
    })
    .optional(),
  /**
   * For the `dynamo` frontend: which Dynamo to install, and how its parts talk.
   *
   * The first job installs Dynamo into the cluster's `paths.builds`, and other jobs wait for it. Workers and frontends
   * find it first on `PYTHONPATH`, so later jobs need no network. Each run lists the versions that it got in
   * `logs/installed-*.json`.
   *
   * etcd and NATS come from the cluster's `paths.configs`. Without that folder, they must be in the workers' image.
   * NATS runs if a plane is `nats`, or with `nats`, `natsMaxPayloadMb` or `dedicatedInfra`. Releases before 1.3 cannot
   * start without it.
   */
  dynamo: dynamoSchema.optional(),
});

export const serviceSchema = z.strictObject({
  name,
  /** A `generic` service runs your `command`, and `mooncake-master` runs Mooncake's. Default: `generic`. */
  kind: z.enum(['generic', 'mooncake-master']).default('generic'),
  /** The program and its arguments, one word to an item. A generic service needs it. */
  command: z.array(text).optional(),
  /** Further words for the command. */
  args: z.array(text).default([]),
  /** The service's container image. Default: the workers' image. */
  image: line.optional(),
  env: env.default({}),
  /** The service is ready when this port accepts connections. Default: no port is waited for. */
  port: count.max(65535).optional(),
  /**
   * Where it runs. `infra` is the node of etcd and NATS, and `dedicated` adds a node to the job. Default: `head`, or
   * `infra` for `mooncake-master`.
   */
  node: z.enum(['head', 'infra', 'dedicated']).optional(),
  /** srt-slurm's options for this kind, such as `store_config`. */
  options: jsonObject.default({}),
});

export const deploymentSchema = z.strictObject({
  engine: engineName,
  /** srt-slurm's engine-wide knobs, such as vLLM's `connector`. */
  engineOptions: jsonObject,
  /** Either `agg` alone, or `prefill` then `decode`. */
  roles: z.array(roleSchema).min(1).max(2),
  frontend: frontendSchema,
  services: z.array(serviceSchema),
  /** These three record what was asked for. They are already lowered into each role's flags and env. */
  speculation: speculationSchema.optional(),
  transfer: transferName.optional(),
  offload: offloadSchema.optional(),
  /** One worker to a node, even where more would fit. */
  spread: z.boolean(),
  /** The steps that `.profile()` traces, where the servers must be told at launch. */
  profiledSteps: count.optional(),
  /** For every process, the client included. As in srt-slurm, it beats a role's env. */
  env,
  /** Variables passed on from the submitting shell by name. */
  secrets: z.array(envName),
  /** Besides the cluster's. */
  mounts: z.array(mount),
  /** Run in each worker's container first: a `./` path in the project, or the name of one of srtctl's own. */
  setupScript: line.optional(),
  /** Of a script in the project, when the plan was made. */
  setupSha256: line.optional(),
});

export type EngineName = z.infer<typeof engineName>;
export type RoleName = z.infer<typeof roleName>;
export type Transfer = z.infer<typeof transferName>;
export type FrontendName = z.infer<typeof frontendName>;
export type Parallelism = z.infer<typeof parallelismSchema>;
export type Speculation = z.infer<typeof speculationSchema>;
export type Offload = z.infer<typeof offloadSchema>;
/** The workers of one role, with their final flags and variables. */
export type Role = z.infer<typeof roleSchema>;
export type FrontendSettings = z.infer<typeof frontendSchema>;
export type Service = z.infer<typeof serviceSchema>;
/** An allocation's servers: its roles, frontend and services. */
export type Deployment = z.infer<typeof deploymentSchema>;
