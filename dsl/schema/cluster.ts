import { z } from 'zod';
import { count, env, envName, jsonObject, line, mount, name, slurmOptions, timeLimit } from './values.js';

const gpu = z.strictObject({
  /** The part, in lower case: `mi355x`, `gb300`. */
  type: name,
  vendor: z.enum(['amd', 'nvidia']),
  perNode: count,
  /** The memory of one, as an engine sees it. Default: that of the type, if it is a known one. */
  memoryGib: z.number().positive().optional(),
});

/** A folder or file on the cluster. One that starts with `./` is relative to the folder that holds `generated/`. */
export const clusterPath = line.regex(/^\.?\/[^,:]*$/, 'must start with / or ./ and hold no , or :');

const absolutePath = line.regex(/^\/[^,:]*$/, 'must start with / and hold no , or :');

export const clusterSchema = z.strictObject({
  /** Names the cluster's folder under `generated/`. */
  name: name.refine(
    (value) => !/^(runtime|(plan|manifest)\.json)$/i.test(value),
    'is taken under generated/; choose another',
  ),
  /** InferenceX's runner label, which results carry as `hw`. Default: the name. */
  runner: line.optional(),
  /** Left out on a cluster without GPUs. */
  gpu: gpu.optional(),
  /** Of the compute nodes. */
  arch: z.enum(['x86_64', 'aarch64']).default('x86_64'),
  /** Host memory of one node, which KV offload is budgeted from. */
  dramMib: count.optional(),
  /** Other kinds of node, for a role that names one. Such a job is heterogeneous. */
  hardware: z
    .record(name, z.strictObject({ gpu, partition: line.optional(), directives: slurmOptions.default({}) }))
    .default({}),
  slurm: z
    .strictObject({
      account: line.optional(),
      partition: line.optional(),
      /** Default: 8 hours, or 13 for trace replay. */
      timeLimit: timeLimit.optional(),
      /** `--gpus-per-node=8`, `--gres=gpu:8`, `--gres=gpu:h100:8`, or nothing. */
      gpuRequest: z.enum(['gpus-per-node', 'gres', 'typed-gres', 'none']).default('gpus-per-node'),
      /** Default: a job that takes all of a node's GPUs takes the node, unless it names its CPUs and its share of memory. */
      exclusive: z.boolean().optional(),
      /** Ask for all nodes of a multi-node job in one NVLink domain with `--segment`. */
      segment: z.boolean().default(false),
      directives: slurmOptions.default({}),
      srunOptions: slurmOptions.default({}),
    })
    .prefault({}),
  /** Where the jobs of `prepare` run, on nodes of the same architecture. Default: as other jobs do, with no GPU. */
  prepare: z
    .strictObject({ partition: line.optional(), directives: slurmOptions.optional(), timeLimit: timeLimit.optional() })
    .optional(),
  containers: z.enum(['pyxis', 'apptainer', 'none']).default('pyxis'),
  mounts: z.array(mount).default([]),
  network: z
    .strictObject({
      /** The interface whose address stands for a node. */
      interface: name.optional(),
      rdmaDevices: z.array(name).default([]),
    })
    .prefault({}),
  /** Given to every worker. */
  env: env.default({}),
  /** The submitter's variables that reach every process, besides the ordinary ones. The job records their values. */
  passEnv: z.array(envName).optional(),
  /** A Python package index to search besides pip's own, such as NVIDIA's for older nightlies of Dynamo. */
  packageIndex: line
    .regex(
      /^(https?|file):\/\/[^@/\s]*(\/\S*)?$/,
      'must be a URL with no login. Pass one that has a login as the secret PIP_EXTRA_INDEX_URL',
    )
    .optional(),
  paths: z
    .strictObject({
      /** Where the folder that holds `generated/` is on the cluster. Recipes mount the client from it. */
      project: line.regex(/^~?\/[^,:]*$/, 'must start with / or ~/ and hold no , or :').default('~/benchsmith'),
      /** Where each job makes its folder. */
      runs: clusterPath.default('./runs'),
      /** Imported container images, shared by all nodes. */
      images: clusterPath.default('./.cache/images'),
      /** Packages that jobs have downloaded or built, shared by all nodes. Default: `builds` in the images' folder. */
      builds: clusterPath.optional(),
      /** Where what engines compile is kept for later jobs, shared by all nodes. Default: nothing is kept. */
      compileCache: clusterPath.optional(),
      /** The Hugging Face home folder, shared by all nodes. */
      hubCache: absolutePath.optional(),
      /** A shared folder that holds the `models--*` folders itself. It is not used beside a `hubCache`. */
      bareHubCache: absolutePath.optional(),
      /** An InferenceX checkout, for its load generator, eval tasks and adapters. */
      inferencex: clusterPath.optional(),
      /** A folder with etcd, nats-server and named setup scripts, such as srt-slurm's `configs/`. */
      configs: clusterPath.optional(),
      /** Local weights, by Hub id or alias. */
      models: z.record(line, clusterPath).default({}),
      /** Local copies of eval data sets, by task. */
      datasets: z.record(line, clusterPath).default({}),
    })
    .prefault({}),
  /** Short names for images, as in srt-slurm's `containers`. */
  imageAliases: z.record(line, line).default({}),
  /** The recipe layout that the site's srtctl reads. */
  srtLayout: z.enum(['schema2', 'legacy']).default('schema2'),
  /** Raw fields merged over the generated `srtslurm.yaml`. */
  srt: jsonObject.default({}),
  /** Fields, such as `paths.project`, whose values no public source confirms. Check them against the site. */
  unsourced: z.array(line).default([]),
});

export type Cluster = z.infer<typeof clusterSchema>;
export type Gpu = z.infer<typeof gpu>;
