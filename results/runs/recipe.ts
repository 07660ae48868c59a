import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { engines } from '../../dsl/engines/index.js';
import { engineName, type RoleName } from '../../dsl/schema/deployment.js';
import type { Env, Flags } from '../../dsl/schema/values.js';
import { readJson, readYaml } from '../read.js';

const variables = z.record(z.string(), z.coerce.string()).catch({});
const flags = z.record(z.string(), z.json()).catch({});
const scalar = z.union([z.string(), z.number(), z.boolean()]).nullish();

/** The parts of an srt-slurm recipe, in either layout, that say what a job measured. */
const recipeSchema = z.looseObject({
  name: z.coerce.string(),
  model: z.looseObject({ path: z.string(), container: z.string(), precision: z.string() }),
  engine: z.union([z.string(), z.looseObject({ type: z.string() })]).optional(),
  roles: z.record(z.string(), z.looseObject({ args: flags })).optional(),
  backend: z.looseObject({ type: z.string().optional() }).optional(),
  environment: variables,
  benchmark: z
    .looseObject({
      type: z.string().optional(),
      command: z.string().nullish(),
      env: variables,
      concurrencies: z.union([z.string(), z.number(), z.array(z.number())]).nullish(),
      random_range_ratio: scalar,
      req_rate: scalar,
      use_chat_template: scalar,
      isl: scalar,
      osl: scalar,
    })
    .prefault({ env: {} }),
  telemetry: z.looseObject({ enabled: z.boolean().optional(), required: z.boolean().optional() }).optional(),
});

export type Recipe = z.infer<typeof recipeSchema>;

/** For a variant of a bundle, `config.yaml` is the whole bundle and `config_<variant>.yaml` is what ran. */
export function readRecipe(folder: string): Recipe {
  const file = readdirSync(folder).find((name) => /^config_.*\.yaml$/.test(name)) ?? 'config.yaml';
  return readYaml(join(folder, file), recipeSchema, 'an srt-slurm recipe');
}

export function engineOf({ engine, backend }: Recipe): string {
  return (typeof engine === 'string' ? engine : engine?.type) ?? backend?.type ?? 'sglang';
}

const size = z.int().nonnegative().catch(0);

/** The `<job id>.json` that srtctl writes at submission, with the recipe's defaults filled in. */
const submissionSchema = z.object({
  frontend_type: z.string(),
  resources: z.object({ gpu_type: z.string() }).catchall(size),
});

function flagsOf(recipe: Recipe, role: RoleName): Flags {
  const legacy = z
    .record(z.string(), flags)
    .catch({})
    .parse(recipe.backend?.[`${engineOf(recipe)}_config`]);
  return recipe.roles?.[role]?.args ?? legacy[role === 'agg' ? 'aggregated' : role] ?? {};
}

/** Label variables for a recipe that carries none, from its resources and engine flags. */
export function inferLabels(recipe: Recipe, submissionFile: string): Env {
  const { resources, frontend_type: frontend } = readJson(submissionFile, submissionSchema, "srtctl's job record");
  const engine = engineOf(recipe);
  const known = engineName.safeParse(engine).data;
  const disagg = Number(resources.decode_workers) > 0;
  const pool = (role: RoleName): Record<string, string | number | boolean> => {
    const [workers, gpus] = [Number(resources[`${role}_workers`]), Number(resources[`gpus_per_${role}`])];
    const facts = known && engines[known].read({ flags: flagsOf(recipe, role), env: {}, gpus });
    const { tp = gpus, ep = 1, dp = 1, pp = 1, dcp = 1, pcp = 1, dwdp = 1 } = facts?.layout ?? {};
    const sizes = { PP_SIZE: pp, DCP_SIZE: dcp, PCP_SIZE: pcp, DWDP_SIZE: dwdp };
    const speculation = facts?.speculation && { SPEC_DECODING: facts.speculation.label };
    return { NUM_WORKERS: workers, GPUS: workers * gpus, TP: tp, EP: ep, DP_ATTN: dp > 1, ...sizes, ...speculation };
  };
  const prefill = pool(disagg ? 'prefill' : 'agg');
  const decode = disagg ? pool('decode') : { ...prefill, NUM_WORKERS: 0, GPUS: 0 };
  const model = recipe.model.path.replace(/^hf:/, '');
  const variablesOf = (prefix: string, values: object): [string, string][] =>
    Object.entries(values).map(([name, value]) => [prefix + name, String(value)]);
  return {
    EXP_NAME: basename(model),
    MODEL: model,
    MODEL_PREFIX: basename(model),
    PRECISION: recipe.model.precision,
    IMAGE: recipe.model.container,
    RUNNER_TYPE: resources.gpu_type,
    FRAMEWORK: frontend === 'dynamo' ? `dynamo-${engine.replace('trtllm', 'trt')}` : engine,
    SPEC_DECODING: String(decode.SPEC_DECODING ?? 'none'),
    IS_MULTINODE: 'true',
    DISAGG: String(disagg),
    ...Object.fromEntries([...variablesOf('PREFILL_', prefill), ...variablesOf('DECODE_', decode)]),
  };
}
