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
  /** Tokens drafted per step of the target model. */
  steps: count,
  draftModel: line.optional(),
  /** Default: every role. */
  roles: z.array(roleName).min(1).optional(),
  /** Accept the model's golden number of drafts instead of verifying them. Never reaches an eval. */
  simulateAcceptance: z.boolean().optional(),
});

export const offloadSchema = z.strictObject({
  backend: z.enum(['hicache', 'vllm-simple', 'mooncake', 'native', 'lmcache']),
  version: line.optional(),
  /** The share of host memory that the KV cache may take. */
  utilization: z.number().gt(0).max(1),
  /** One worker's budget on one node, derived from the cluster. */
  dramGb: z.int().nonnegative(),
});

export const roleSchema = z.strictObject({
  name: roleName,
  /** As declared. Labels and checks read the flags instead, since those are what the engine obeys. */
  layout: parallelismSchema,
  workers: count,
  /** Of one worker. */
  gpus: count,
  /** Nodes set aside for the role. Default: the fewest that fit. `colocate` puts decode on the prefill nodes. */
  nodes: z.union([count, z.literal('colocate')]).optional(),
  /** A key of the cluster's `hardware`. */
  hardware: name.optional(),
  /** Left out on a cluster without containers. */
  image: line.optional(),
  flags,
  env,
  /** Words added to TensorRT-LLM's command as they are, since its flags are a file's keys. */
  extraArgs: z.array(text).optional(),
  /** Publish KV cache events for a KV-aware router. */
  kvEvents: z.union([z.boolean(), jsonObject]).optional(),
});

export const nodeChoice = z.enum(['head', 'first_decode', 'last_decode', 'dedicated']);

export const dynamoSchema = z.strictObject({
  /** What to install in each container. `false` uses the image's own. */
  install: z.boolean().optional(),
  /** Default: 1.3.1. */
  version: line.optional(),
  wheel: line.optional(),
  /** Built from source. A branch or tag is looked up when the job starts. */
  commit: line.optional(),
  /** The git repository that has the commit. Default: Dynamo's own. */
  repository: line.optional(),
  requestPlane: z.enum(['tcp', 'nats', 'http']).optional(),
  eventPlane: z.enum(['zmq', 'nats']).optional(),
  /** Start NATS though no plane names it. Default: on, unless the release is known to do without. */
  nats: z.boolean().optional(),
  natsMaxPayloadMb: count.optional(),
  /** Give etcd and NATS a node of their own. */
  dedicatedInfra: z.boolean().optional(),
});

export const frontendSchema = z.strictObject({
  kind: frontendName,
  /** A label for results, such as the router's release. */
  version: line.optional(),
  /** Default: the workers' image. */
  image: line.optional(),
  flags: flags.default({}),
  env: env.default({}),
  node: nodeChoice.default('head'),
  /** Put up to `replicas` frontends behind nginx, one on each worker node but the first. */
  nginx: z.strictObject({ replicas: count, image: line.optional(), sessionAffinityHeader: name.optional() }).optional(),
  dynamo: dynamoSchema.optional(),
});

export const serviceSchema = z.strictObject({
  name,
  kind: z.enum(['generic', 'mooncake-master']).default('generic'),
  /** Required for a generic service. */
  command: z.array(text).optional(),
  args: z.array(text).default([]),
  image: line.optional(),
  env: env.default({}),
  /** The service is ready when this port accepts connections. */
  port: count.max(65535).optional(),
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
export type Role = z.infer<typeof roleSchema>;
export type FrontendSettings = z.infer<typeof frontendSchema>;
export type Service = z.infer<typeof serviceSchema>;
export type Deployment = z.infer<typeof deploymentSchema>;
