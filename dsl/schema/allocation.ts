import { z } from 'zod';
import { clusterSchema } from './cluster.js';
import { deploymentSchema, nodeChoice } from './deployment.js';
import { modelSchema } from './model.js';
import { stageSchema } from './stage.js';
import { count, env, jsonObject, line, name, slurmOptions, timeLimit } from './values.js';

/** How InferenceX files a result, where that is not plain from the model and the flags. */
export const labelsSchema = z.strictObject({
  /**
   * The key of InferenceX's master config that the benchmark belongs to. By default it joins the model's prefix and
   * precision, the GPU and the framework, and adds `agentic` and `mtp` where they apply.
   */
  configKey: name,
  /** The hardware label. Default: the cluster's `runner`. */
  runner: line,
  /** The serving stack's label. Default: the engine's name, as in `sglang`, `sglang-disagg` or `dynamo-sglang`. */
  framework: line,
  specDecoding: z.enum(['none', 'mtp', 'draft_model']),
  /** Whether results take InferenceX's multi-node form. Default: `true` if the job has several workers or nodes. */
  multinode: z.boolean(),
  /** The router that results name. Default: the frontend, if its version is known. */
  router: z
    .strictObject({
      /** The router's name. */
      name: line,
      /** Its release. */
      version: line,
    })
    .optional(),
  /** The KV transfer that results name. Default: the one that the servers use. */
  kvTransfer: line.optional(),
});

export const axisName = z
  .string()
  .regex(/^[A-Za-z][\w.-]*$/, 'must start with a letter, and hold only ASCII letters, digits and . _ -');
const axisValue = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** One Slurm job, with every decision made. All generated files derive from this. */
export const allocationSchema = z.strictObject({
  /** The name of the job and of its generated files. */
  name,
  /** The benchmark that it came from. */
  benchmark: name,
  /** Its benchmark's value on each axis of `.vary()`, outermost first. */
  axes: z.record(axisName, axisValue).optional(),
  /** The recipe file, relative to the folder above the recipes. */
  source: line,
  /** The cluster's whole profile. */
  cluster: clusterSchema,
  /** The model's whole definition. */
  model: modelSchema,
  /** How InferenceX files its results. */
  labels: labelsSchema,
  /** The engine, each role's layout, image, flags and variables, the frontend, the services and the setup script. */
  deployment: deploymentSchema,
  /** Run in order against the one deployment. Only a job of `serve` or `prepare` has none. */
  stages: z.array(stageSchema),
  /** Keep the servers up, until the time is over or they lie idle: at once if there are no stages, or else if one fails. */
  hold: z.strictObject({ seconds: count, idleSeconds: count }).optional(),
  /** For a job of `prepare`, the allocations that it works for. It holds no GPU, and never starts `deployment`. */
  prepares: z.array(name).optional(),
  /** For `run --on`, the job whose servers the stages use. */
  heldBy: line.optional(),
  /** For `run --url`, the server that stands in for `deployment`, and those of the engine's drain and flush pages that it has. */
  server: z.strictObject({ url: line, pages: z.array(line) }).optional(),
  /** Where the stages run. */
  client: z.strictObject({
    /** The client's container image. Default: the workers' image. */
    image: line.optional(),
    env,
    /**
     * Where the client runs: the `head` node, or a decode worker's. `dedicated` adds a node to the job. Default:
     * `head`.
     */
    node: nodeChoice,
  }),
  /** The job's limits and Slurm options. Its directives and srun options add to the cluster's, and win over them. */
  slurm: z.strictObject({
    /** The job's time limit, such as `02:00:00`. Default: the cluster's, else 8 hours, or 13 for `.agentic()`. */
    timeLimit,
    /** The account to bill. Default: the cluster's. */
    account: line.optional(),
    /** The partition to run in. Default: the cluster's. */
    partition: line.optional(),
    directives: slurmOptions,
    srunOptions: slurmOptions,
    /** Those that the benchmark set to `undefined`, so that no default brings them back. */
    removedDirectives: z.array(line).optional(),
    /** How long the servers may take to become ready. Default: 3600. */
    readySeconds: count,
    /** How long the servers may load with no progress in any log. Default: 2700. */
    loadStallSeconds: count.optional(),
    /** How long a point may go with no request finished and no token counted. Default: 1800. */
    stallSeconds: count.optional(),
  }),
  /** How GPU power is sampled, if it is. */
  power: z
    .strictObject({
      /**
       * Fails the job before the model loads if a GPU cannot be read, and fails each point whose samples are not valid.
       * Each GPU's samples must span the whole point, with no gap over 3 seconds. Default: `false`.
       */
      required: z.boolean(),
      /** The milliseconds between samples, 3000 at most. Default: 1000. */
      intervalMs: count.max(3000),
    })
    .optional(),
  /** Raw fields merged over the schema-2 recipe. */
  srt: jsonObject,
  /** The reason for each waived warning, by code. */
  waivers: z.record(name, line),
  /** While a submission's files are written, its own copy of each `./` input. No plan stores it. */
  copies: z.record(line, line).optional(),
});

export type AxisValue = z.infer<typeof axisValue>;
export type Labels = z.infer<typeof labelsSchema>;
/** One Slurm job, with every decision made. `benchsmith explain` shows its fields. */
export type Allocation = z.infer<typeof allocationSchema>;
