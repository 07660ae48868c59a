import { z } from 'zod';
import { count, env, envName, jsonObject, line, mount, name, slurmOptions, timeLimit } from './values.js';

const gpu = z.strictObject({
  /** The part, in lower case: `mi355x`, `gb300`. */
  type: name,
  /** Who makes it, which decides the tools that read it. */
  vendor: z.enum(['amd', 'nvidia']),
  /** How many GPUs one node has. */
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
  /** The GPUs of one compute node. Leave it out on a cluster without any. */
  gpu: gpu.optional(),
  /** The compute nodes' CPU architecture. Default: `x86_64`. */
  arch: z.enum(['x86_64', 'aarch64']).default('x86_64'),
  /** Whether a job fails, and blames the node, when another process holds over 2 GiB of one of its GPUs. Default: on. */
  requireIdleGpus: z.boolean().optional(),
  /** The host memory of one node, in MiB. `.offload()` needs it. */
  dramMib: count.optional(),
  /** Other kinds of node, by the names that `.role(role, { hardware })` takes. Such a job is heterogeneous. */
  hardware: z
    .record(
      name,
      z.strictObject({
        /** The GPUs of one such node. */
        gpu,
        /** The partition that has these nodes. Default: the job's. */
        partition: line.optional(),
        /** Other options of `sbatch` for these nodes. */
        directives: slurmOptions.default({}),
      }),
    )
    .default({}),
  /** What every job asks of Slurm. A benchmark's `.slurm()` wins over it. */
  slurm: z
    .strictObject({
      /** The account to bill. Default: Slurm's choice. */
      account: line.optional(),
      /** The partition to run in. Default: Slurm's choice. */
      partition: line.optional(),
      /** Each job's time limit, such as `02:00:00`. Default: 8 hours, or 13 for `.agentic()`. */
      timeLimit: timeLimit.optional(),
      /**
       * How GPUs are asked for: `--gpus-per-node=8`, `--gres=gpu:8`, `--gres=gpu:h100:8`, or not at all. Default:
       * `gpus-per-node`.
       */
      gpuRequest: z.enum(['gpus-per-node', 'gres', 'typed-gres', 'none']).default('gpus-per-node'),
      /**
       * `true` takes whole nodes, and `false` shares them. By default a job that takes all of a node's GPUs takes the
       * node, unless it names its CPUs and its share of memory.
       */
      exclusive: z.boolean().optional(),
      /**
       * Keeps a job of several nodes in one NVLink domain, with `--segment`. It needs Slurm 24.05. srtctl asks for a
       * segment even for one node. Default: `false`.
       */
      segment: z.boolean().default(false),
      /** Other options of `sbatch`, by their long names. An empty value is an option with no value. */
      directives: slurmOptions.default({}),
      /** Other options of `srun`, written as `directives` are. */
      srunOptions: slurmOptions.default({}),
    })
    .prefault({}),
  /** Where the jobs of `prepare` run, on nodes of the same architecture. Default: as other jobs do, with no GPU. */
  prepare: z
    .strictObject({
      /** The partition for those jobs. */
      partition: line.optional(),
      /** Other options of `sbatch` for them. */
      directives: slurmOptions.optional(),
      /** Their time limit. */
      timeLimit: timeLimit.optional(),
    })
    .optional(),
  /** What runs the images. With `none`, programs run on the node itself. Default: `pyxis`. */
  containers: z.enum(['pyxis', 'apptainer', 'none']).default('pyxis'),
  /** Host paths to mount in every container. */
  mounts: z.array(mount).default([]),
  /** The fabric between nodes. */
  network: z
    .strictObject({
      /** The interface whose address stands for a node. Default: that of the default route. */
      interface: name.optional(),
      /** The devices that KV transfer uses, such as `mlx5_0`. Default: the engine's choice. */
      rdmaDevices: z.array(name).default([]),
    })
    .prefault({}),
  /** Variables for every worker. A benchmark's `.env()` wins over them. */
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
  /** Where things are on the cluster. */
  paths: z
    .strictObject({
      /**
       * Where the folder that holds `generated/` is on the cluster. Recipes mount the client from it. Default:
       * `~/benchsmith`.
       */
      project: line.regex(/^~?\/[^,:]*$/, 'must start with / or ~/ and hold no , or :').default('~/benchsmith'),
      /** Where each job makes its folder. Default: `./runs`. */
      runs: clusterPath.default('./runs'),
      /** Where imported container images are kept, shared by all nodes. Default: `./.cache/images`. */
      images: clusterPath.default('./.cache/images'),
      /** Packages that jobs have downloaded or built, shared by all nodes. Default: `builds` in the images' folder. */
      builds: clusterPath.optional(),
      /** Where what engines compile is kept for later jobs, shared by all nodes. Default: nothing is kept. */
      compileCache: clusterPath.optional(),
      /** The Hugging Face home folder, which keeps models under `hub/`. All nodes must share it. */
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
  /** The recipe layout that the site's srtctl reads: `legacy` is that of srt-slurm 1.x. Default: `schema2`. */
  srtLayout: z.enum(['schema2', 'legacy']).default('schema2'),
  /** Raw fields merged over the generated `srtslurm.yaml`. */
  srt: jsonObject.default({}),
  /** Fields, such as `paths.project`, whose values no public source confirms. Check them against the site. */
  unsourced: z.array(line).default([]),
});

export type Cluster = z.infer<typeof clusterSchema>;
export type Gpu = z.infer<typeof gpu>;
