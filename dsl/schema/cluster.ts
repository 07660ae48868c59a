import { z } from 'zod';
import { count, env, envName, jsonObject, line, mount, name, slurmOptions, timeLimit } from './values.js';

const gpu = z.strictObject({
  /** The GPU's model, in lower case: `mi355x`, `gb300`. */
  type: name,
  /** Who makes it, which decides the tools that read it. */
  vendor: z.enum(['amd', 'nvidia']),
  /** How many GPUs one node has. */
  perNode: count,
  /**
   * The memory of one, as an engine reports it, which is under the advertised size. Default: that of the type, if a
   * built-in cluster has it.
   */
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
  /**
   * Fails a job, and blames the node, if another process holds over 2 GiB of one of its GPUs. Turn it off if your site
   * keeps a process on its GPUs. Default: `true`.
   *
   * The job asks `nvidia-smi` or `amd-smi` before anything loads, and gives the process 15 seconds to exit. If the tool
   * is missing, fails or hangs, the job goes on. GPUs that Slurm grants by UUID, such as MIG slices, are not checked.
   * On Grace nodes only the memory of processes counts, since the file cache also shows as used.
   *
   * This check has run only against stand-ins for the two tools.
   */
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
       *
       * A job asks for `gpu.perNode` GPUs on each node. By default it takes the nodes' CPUs and memory too, with
       * `--exclusive` and `--mem=0`. Directives change that:
       *
       * - A directive that names memory replaces `--mem=0`.
       * - If directives name both CPUs and an amount of memory, and this option is not set, the job shares its nodes.
       * - With `false`, or a directive that asks for fewer GPUs, the job gets neither default. Name both CPUs and
       *   memory then, since Slurm may grant only one CPU.
       * - A benchmark drops either default by setting `mem` or `exclusive` to `undefined` in `.slurm({ directives })`.
       *
       * A profile's `cpus-per-task` counts the CPUs of one node. TensorRT-LLM runs a task for each GPU, so its jobs
       * divide that number among the tasks on a shared node, and leave it out on a whole node. A benchmark's own
       * `cpus-per-task` is passed as written.
       *
       * An export for InferenceX holds only the directives that you wrote.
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
  /**
   * Where the jobs of `benchsmith prepare` run. Default: in the cluster's own partition, on one shared node with no
   * GPU.
   *
   * Such a job keeps the cluster's account and directives, except those that size a job. On a cluster with GPUs it asks
   * for 8 CPUs and 32 GB.
   *
   * Its node must have the cluster's `arch` and container runtime, share its caches, and reach the registries. A mount
   * that the node lacks, such as a GPU's device, is left out.
   */
  prepare: z
    .strictObject({
      /**
       * The partition for those jobs. With it, they also drop the cluster's `constraint`, `prefer`, `reservation` and
       * `qos`.
       */
      partition: line.optional(),
      /** Other options of `sbatch` for them. */
      directives: slurmOptions.optional(),
      /** Their time limit. A benchmark's own does not apply. Default: the cluster's, or else 4 hours. */
      timeLimit: timeLimit.optional(),
    })
    .optional(),
  /**
   * What runs the images. With `none`, programs run on the node itself. Default: `pyxis`.
   *
   * | Runtime | The nodes need |
   * | --- | --- |
   * | `pyxis` | Pyxis, Enroot and `unsquashfs` |
   * | `apptainer` | Apptainer, with `squashfuse` if it is unprivileged |
   * | `none` | The engine and the client on their `PATH` |
   *
   * In a container, the run's logs are at `/logs` and the job's library is at `/benchsmith`. The user's home is not
   * mounted. The run folder is mounted, so its path has the limits of `.mount()`.
   *
   * Under Pyxis:
   *
   * - Write `nvcr.io/path` as usual. benchsmith turns it into Enroot's `nvcr.io#path`.
   * - Containers are writable, unless `srunOptions` has `container-readonly`.
   * - Each worker, frontend and client unpacks its own copy of the image, which counts against `readySeconds`.
   * - The copies go to `ENROOT_DATA_PATH` of the site's `enroot.conf`, or else to `$XDG_DATA_HOME/enroot`. The job
   *   fails if that folder is full, and warns if it looks too small.
   * - A benchmark's `ENROOT_*`, `NVIDIA_*`, `MELLANOX_*` and `AMD_VISIBLE_DEVICES` also reach Enroot and its hooks.
   *   Pyxis holds back a few, such as `ENROOT_DATA_PATH`.
   *
   * Under Apptainer:
   *
   * - An image may be any Apptainer URI.
   * - Set site options in the submitting shell, such as `APPTAINER_USERNS=1`.
   * - Setup scripts write to a temporary overlay, whose size `apptainer.conf` limits.
   */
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
  /**
   * Further variables of the submitting shell to pass on to every process, such as those that a module sets.
   *
   * A process gets the variables that its script shows, its image's, and those that Slurm sets. From the submitting
   * shell it gets only these:
   *
   * | Kind | Variables |
   * | --- | --- |
   * | The user | `HOME`, `USER`, `LOGNAME`, `SHELL`, `TZ`, `TMPDIR`, the locale, XDG's folders and `KRB5CCNAME` |
   * | Programs | `PATH`, `LD_LIBRARY_PATH`, `VIRTUAL_ENV`, `CONDA_PREFIX`, `PYENV_ROOT`, `PYENV_VERSION`, `PYTHONUSERBASE`, `CUDA_HOME` and `ROCM_PATH` |
   * | The network | Proxies, certificates, and the indexes and caches of pip and uv |
   * | The Hub | Its folders, endpoint, offline switches, timeouts and Xet settings |
   * | The container runtime | A few, such as `ENROOT_CONFIG_PATH`, `APPTAINER_BIND` and `APPTAINER_USERNS` |
   * | Named by you | Those of `.secrets()` and `passEnv` |
   *
   * **Upgrading:** the first release passed every variable on. If your site relies on one that is not listed, name it
   * here. `job.log` lists those that were withheld.
   *
   * - A variable named here wins over the image's. A benchmark's own wins over both.
   * - `status.json` records the values, without secrets or a URL's password. Comparisons ignore them, so put a value
   *   that changes results in `env` instead.
   * - Importing an image sees the whole shell, so a registry's credentials need no naming.
   * - Inherited `SLURM_*` and `SRUN_*` options are dropped unless named here, so you can submit from inside `salloc`.
   * - A recipe that runs under srtctl gets the whole shell.
   */
  passEnv: z.array(envName).optional(),
  /**
   * A Python package index to search besides pip's own. Dynamo's nightlies from before 13 August 2026 need NVIDIA's,
   * and their jobs fail at once without it. If the index needs a login, pass it with `.secrets('PIP_EXTRA_INDEX_URL')`
   * instead.
   */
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
      /**
       * Where imported container images are kept, shared by all nodes. Default: `./.cache/images`.
       *
       * The first job that needs an image imports it. Jobs may start together, and a killed import harms no later job.
       * The file is named for the image and the architecture, so delete it to refresh a tag that has moved. An image
       * that starts with `/` or `./` is a file, and is used as it is.
       *
       * Under srtctl, Pyxis imports an image again for every step and node. To avoid that, import it once and give the
       * file's path in `imageAliases`.
       */
      images: clusterPath.default('./.cache/images'),
      /**
       * Packages that jobs have downloaded or built, shared by all nodes. Default: `builds` in the images' folder.
       *
       * Dynamo gets one entry for each source, architecture, image and setup script. A killed install is never used,
       * and an entry that has lost files is made again. You may delete an entry while no job is using it.
       */
      builds: clusterPath.optional(),
      /**
       * A folder, shared by all nodes, in which jobs keep the kernels that they compile for later jobs. Default:
       * nothing is kept.
       *
       * Jobs run the code in this folder, so let only people whom you trust write to it. Setting it does not change
       * which results are comparable.
       *
       * Each role starts from a private copy on its node's own disk. The job adds its new files to the folder once the
       * servers have generated a token, after each point, and when it passes. `status.json` and `collect` say whether
       * each role started warm, and how many files it compiled.
       *
       * **Points are measured without compiling.** If the workers compile during a point, it is thrown away and
       * measured again. The point fails if they compile again, or if their prefix cache cannot be flushed for a second
       * try. `submit --resume` then starts with what was compiled. To find out, the client asks each worker node over
       * HTTP, and a node that does not answer fails the point.
       *
       * Warm-ups, evals, profiles and custom workloads are not watched. Nor is anything without this folder, under
       * `run --url` or under srtctl. There, only the warm-up keeps compiling out of a point.
       *
       * **What is kept.** The caches of SGLang, vLLM, DeepGEMM, Triton, Inductor, TileLang, FlashInfer, AITER and the
       * CUDA driver are kept, each through its own variable. The script lists those after `--caches`. If you or the
       * image set one of them, the job warns, and that cache is neither kept nor watched. ATOM's `~/.cache/atom` is not
       * kept. What the image has prebuilt is still used.
       *
       * **When a job starts cold.** Each cache is a subfolder `ENGINE-GPU-ARCH-DIGEST`. The digest covers the image
       * file, the setup script, the paths of the benchmark's mounts and the installed Dynamo. Without containers, the
       * versions of the installed Python packages stand for the image.
       *
       * - If you edit mounted or installed code in place, delete its subfolder.
       * - You may delete a subfolder at any time. Nothing removes those of images that you no longer use.
       * - A cache that is damaged, or has grown past 20 GiB, is emptied with a warning.
       * - If the folder is read-only or full, the job uses what is there and warns that it keeps nothing.
       * - The copy needs a `/tmp`, `$TMPDIR` or `/var/tmp` that lets code run and has 1 GiB to spare. Otherwise the job
       *   warns, and that role runs with no cache.
       *
       * No test has compiled a GPU kernel. The variables come from the engines' and libraries' sources.
       */
      compileCache: clusterPath.optional(),
      /**
       * The Hugging Face home folder, which keeps models under `hub/`. All nodes must share it. Default: containers
       * keep models in `paths.images`.
       *
       * One job downloads a model, and the others wait for it. `status.json` records its commit as `modelCommit`. The
       * client loads its tokenizer from the same snapshot, which must hold all of the tokenizer's files. AIPerf's logs
       * call that tokenizer `local/tokenizer`.
       *
       * Workers then run with `HF_HUB_OFFLINE=1`, unless their settings name a second Hub model, such as a draft. To
       * keep them online, add `.env({ HF_HUB_OFFLINE: 0 })`. llama.cpp fetches its own file.
       *
       * Recipes use the same folders, and srtctl makes none of them. If the cluster names no cache, make `paths.images`
       * before a plain `srtctl apply`. `submit --via srtctl` does that for you.
       */
      hubCache: absolutePath.optional(),
      /**
       * A shared folder that holds the `models--*` folders itself, with no `hub/` above them. A job that finds its
       * model directly in `hubCache` fails, and says to use this. It is not used beside a `hubCache`. With it, data
       * sets that a container downloads last only as long as the job.
       */
      bareHubCache: absolutePath.optional(),
      /** An InferenceX checkout, for its load generator, eval tasks and adapters. */
      inferencex: clusterPath.optional(),
      /**
       * A folder with etcd, nats-server and named setup scripts, such as srt-slurm's `configs/`. It is mounted at
       * `/configs`.
       */
      configs: clusterPath.optional(),
      /**
       * Local weights, by Hub id or alias. Before it loads them, a job checks on every worker node that each shard is
       * there and whole.
       */
      models: z.record(line, clusterPath).default({}),
      /**
       * Local copies of eval data sets, by task.
       *
       * Use this where nodes have no internet. A folder holds either of these:
       *
       * - A snapshot, as from `hf download --repo-type dataset openai/gsm8k --local-dir DIR`.
       * - Files named for their splits, such as `train.jsonl` and `test.jsonl`, in JSON, CSV or Parquet.
       *
       * It cannot stand in for a group of tasks.
       */
      datasets: z.record(line, clusterPath).default({}),
    })
    .prefault({}),
  /** Short names for images, as in srt-slurm's `containers`. */
  imageAliases: z.record(line, line).default({}),
  /** The recipe layout that the site's srtctl reads: `legacy` is that of srt-slurm 1.x. Default: `schema2`. */
  srtLayout: z.enum(['schema2', 'legacy']).default('schema2'),
  /** Raw fields merged over the generated `srtslurm.yaml`. */
  srt: jsonObject.default({}),
  /**
   * Fields, such as `paths.project`, whose values no public source confirms. `explain` and `doctor` show them. Check
   * them against your site. Overriding one in `cluster()` takes it off the list.
   */
  unsourced: z.array(line).default([]),
});

export type Cluster = z.infer<typeof clusterSchema>;
export type Gpu = z.infer<typeof gpu>;
