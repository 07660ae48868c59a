import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { engineNamed } from '../../dsl/engines/index.js';
import { frameworkOf } from '../../dsl/resolve/labels.js';
import { type Allocation, allocationSchema } from '../../dsl/schema/allocation.js';
import type { RoleName } from '../../dsl/schema/deployment.js';
import type { Env } from '../../dsl/schema/values.js';
import { mapping } from '../../dsl/srt/fields.js';
import { blockOf } from '../../dsl/srt/json.js';
import { upgraded } from '../../dsl/srt/upgrade.js';
import { readYaml } from '../../dsl/srt/yaml/read-yaml.js';
import { expectShape, readJson, readText } from '../read.js';

const variables = z.record(z.string(), z.coerce.string()).catch({});

/** The parts of an upgraded recipe that say what a job measured. */
const recipeSchema = z.looseObject({
  name: z.coerce.string(),
  model: z.looseObject({ path: z.string(), container: z.string(), precision: z.string() }),
  engine: z.looseObject({ type: z.string() }),
  roles: z.record(z.string(), z.looseObject({ args: mapping.nullish() })).optional(),
  environment: variables,
  benchmark: z.looseObject({ command: z.string().nullish(), env: variables }).prefault({ env: {} }),
  telemetry: z.looseObject({ enabled: z.boolean().optional(), required: z.boolean().optional() }).optional(),
});

export type Recipe = z.infer<typeof recipeSchema>;

/** In schema 2. For a variant of a bundle, `config.yaml` is the whole bundle and `config_<variant>.yaml` is what ran. */
export function readRecipe(folder: string): Recipe {
  const file = join(folder, readdirSync(folder).find((name) => /^config_.*\.yaml$/.test(name)) ?? 'config.yaml');
  const { value, markAt } = readYaml(readText(file), file, true);
  // Some srtctl has run it, so its roles show its layout, whatever schema it names.
  const recipe = { ...blockOf(value), ...(blockOf(value).roles !== undefined && { schema: 2 }) };
  return expectShape(file, recipeSchema, 'an srt-slurm recipe', upgraded({ file, recipe, markAt }).rest);
}

export const engineOf = ({ engine }: Recipe): string => engine.type;

/** They only label a result, so a variable that was edited into something else costs no more than the labels. */
export function axesOf({ benchmark }: Recipe): Allocation['axes'] {
  try {
    return allocationSchema.shape.axes.parse(JSON.parse(benchmark.env.BENCHMARK_AXES ?? ''));
  } catch {
    return undefined;
  }
}

const size = z.int().nonnegative().catch(0);

/** The `<job id>.json` that srtctl writes at submission, with the recipe's defaults filled in. */
const submissionSchema = z.object({
  frontend_type: z.string(),
  resources: z.object({ gpu_type: z.string() }).catchall(size),
});

/** Label variables for a recipe that carries none, from its resources and engine flags. */
export function inferLabels(recipe: Recipe, submissionFile: string): Env {
  const { resources, frontend_type: frontend } = readJson(submissionFile, submissionSchema, "srtctl's job record");
  const engine = engineOf(recipe);
  const disagg = Number(resources.decode_workers) > 0;
  const pool = (role: RoleName): Record<string, string | number | boolean> => {
    const [workers, gpus] = [Number(resources[`${role}_workers`]), Number(resources[`gpus_per_${role}`])];
    const facts = engineNamed(engine)?.read({ flags: recipe.roles?.[role]?.args ?? {}, env: {}, gpus });
    const { tp = gpus, ep = 1, dp = 1, pp = 1, dcp = 1, pcp = 1, dwdp = 1 } = facts?.layout ?? {};
    const sizes = { PP_SIZE: pp, DCP_SIZE: dcp, PCP_SIZE: pcp, DWDP_SIZE: dwdp, DP_SIZE: dp };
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
    FRAMEWORK: frameworkOf({ engine, frontend: { kind: frontend }, roles: disagg ? [prefill, decode] : [prefill] }),
    SPEC_DECODING: String(decode.SPEC_DECODING ?? 'none'),
    IS_MULTINODE: 'true',
    DISAGG: String(disagg),
    ...Object.fromEntries([...variablesOf('PREFILL_', prefill), ...variablesOf('DECODE_', decode)]),
  };
}
