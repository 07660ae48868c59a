import { z } from 'zod';
import { doubling } from '../../dsl/builder/ranges.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { limits } from '../../dsl/limits.js';
import { type Place, Problem } from '../../dsl/problem.js';
import { parse } from '../../dsl/schema/parse.js';
import { count, line, name as fileName } from '../../dsl/schema/values.js';
import { blockOf } from '../../dsl/srt/json.js';
import type { YamlFile } from '../../dsl/srt/yaml/read-yaml.js';
import { attempt } from '../attempt.js';
import { warning } from '../diagnostics.js';

const worker = z.looseObject({
  'num-worker': z.int().nonnegative().default(1),
  tp: count,
  ep: count.default(1),
  pp: count.default(1),
  'dcp-size': count.default(1),
  'pcp-size': count.default(1),
  'dwdp-size': count.default(1),
  'dp-attn': z.boolean().default(false),
  'additional-settings': z.array(z.string()).nullish(),
});

const level = count.max(limits.concurrency);

const sharedLabels = {
  router: z.object({ name: line, version: line }).optional(),
  'kv-p2p-transfer': line.optional(),
};

const point = z.looseObject({
  ...sharedLabels,
  'conc-list': z.array(level).min(1).max(limits.pointsPerBenchmark).optional(),
  'conc-start': level.optional(),
  'conc-end': level.optional(),
  'spec-decoding': z.enum(['none', 'mtp', 'draft_model']).default('none'),
  prefill: worker.optional(),
  decode: worker.optional(),
  worker: worker.optional(),
  'srt-recipe': line.optional(),
  'eval-srt-recipe': line.optional(),
  'kv-offload-backend': z.object({ name: line, version: line.optional() }).optional(),
  power: z.boolean().optional(),
});

const scenario = z.looseObject({
  isl: count.optional(),
  osl: count.optional(),
  'dram-utilization': z.number().optional(),
  'require-power': z.boolean().optional(),
  'search-space': z.array(point),
});

const config = z.looseObject({
  ...sharedLabels,
  image: line,
  model: line,
  'model-prefix': fileName,
  precision: fileName,
  framework: line,
  runner: line,
  multinode: z.boolean(),
  'srt-recipe-dir': line.optional(),
  scenarios: z.record(line, z.array(scenario).nullable()),
});

export type WorkerLabel = z.infer<typeof worker>;
type Point = z.infer<typeof point>;

/** A recipe as a master config names it. `path` is relative to a recipes folder whose place is not known. */
export interface Reference {
  readonly path: string;
  readonly selector?: string;
}

/** One search-space entry of an InferenceX master config, with all that the levels above it say. */
export interface MasterEntry {
  readonly key: string;
  readonly place: Place;
  readonly recipe: Reference;
  readonly evalRecipe?: Reference;
  readonly config: z.infer<typeof config>;
  readonly scenario: z.infer<typeof scenario> & { readonly name: string };
  readonly point: Point;
  readonly conc: readonly number[];
  readonly workers: Readonly<Record<string, WorkerLabel>>;
  /** Its `additional-settings`, which make one environment for the whole job. */
  readonly settings: Readonly<Record<string, string>>;
}

export interface MasterKey {
  readonly key: string;
  /** Those that name a recipe. Undefined if the key cannot be read. */
  readonly entries?: readonly MasterEntry[];
  /** How many name none. */
  readonly unnamed: number;
  readonly isMultinode?: boolean;
}

function settingsOf({ prefill, worker, decode }: Point): MasterEntry['settings'] {
  const settings = [prefill, worker, decode].flatMap((role) => role?.['additional-settings'] ?? []);
  return Object.fromEntries(
    settings.map((text) => text.split(/=(.*)/s)).map(([name = '', value = '']) => [name.trim(), value.trim()]),
  );
}

/** The settings that the import applies, and those that only repeat what a recipe says. */
const knownSettings =
  /^((EVAL_)?CONFIG_FILE|SYNTHETIC_ACCEPTANCE(_LENGTH)?|SLURM_PARTITION|GPUS_PER_NODE|(PREFILL|DECODE)_(NODES|WORKERS)|DECODE_MTP_SIZE)$/;
const knownFields = new Set([
  ...Object.keys({ ...config.shape, ...scenario.shape, ...point.shape, ...worker.shape }),
  ...['disagg', 'name', 'kv-offloading', 'num-nodes'],
]);

/** What an entry says that the import does not understand. */
export function unknownsOf({ settings, config, scenario, point, workers }: MasterEntry): string[] {
  const fields = [config, scenario, point, ...Object.values(workers)].flatMap((block) => Object.entries(block));
  const unknown = [
    ...Object.entries(settings).flatMap(([name, value]) => (knownSettings.test(name) ? [] : `${name}=${value}`)),
    ...fields.flatMap(([name, value]) => (knownFields.has(name) ? [] : `${name}: ${JSON.stringify(value)}`)),
  ];
  return [...new Set(unknown)];
}

function concurrencies(point: Point): readonly number[] {
  const { 'conc-list': list, 'conc-start': start = 1, 'conc-end': end = start } = point;
  return list ? [...new Set(list)] : doubling(Math.min(start, end), end);
}

function workersOf(point: Point, place: Place): MasterEntry['workers'] {
  const { prefill, decode } = point;
  if (prefill && decode?.['num-worker']) return { prefill, decode };
  return { agg: prefill ?? point.worker ?? parse(worker, point, 'search-space', place) };
}

export function withinRecipes(path: string): string {
  return path.replace(/^(.*\/)?(srt-slurm-)?recipes\//, '');
}

/** Later master configs name a recipe in a field, and earlier ones in an additional setting. */
function reference(point: Point, field: 'srt-recipe' | 'eval-srt-recipe', folder?: string): Reference | undefined {
  const variable = field === 'srt-recipe' ? 'CONFIG_FILE' : 'EVAL_CONFIG_FILE';
  const named = point[field] && [folder, point[field]].filter(Boolean).join('/');
  const text = named ?? settingsOf(point)[variable];
  if (!text) return undefined;
  const [path = '', selector] = text.split(':');
  return { path: withinRecipes(path), selector };
}

function keyOf(key: string, value: unknown, file: string, yaml: YamlFile): MasterKey {
  const parsed = parse(config, value, key, { file, line: yaml.markAt([key])?.line });
  const entries = Object.entries(parsed.scenarios).flatMap(([name, scenarios]) =>
    (scenarios ?? []).flatMap((scenario, index) =>
      scenario['search-space'].flatMap((point, at) => {
        const recipe = reference(point, 'srt-recipe', parsed['srt-recipe-dir']);
        if (!recipe) return [];
        const place = { file, line: yaml.markAt([key, 'scenarios', name, index, 'search-space', at])?.line };
        const evalRecipe = reference(point, 'eval-srt-recipe', parsed['srt-recipe-dir']);
        const labels = { config: parsed, scenario: { ...scenario, name }, point, settings: settingsOf(point) };
        return [
          { key, place, recipe, evalRecipe, ...labels, conc: concurrencies(point), workers: workersOf(point, place) },
        ];
      }),
    ),
  );
  const points = Object.values(parsed.scenarios)
    .flatMap((all) => all ?? [])
    .flatMap((one) => one['search-space']);
  return { key, entries, unnamed: points.length - entries.length, isMultinode: parsed.multinode };
}

/** A config key that cannot be read is reported, and the others are still used. */
export function masterKeys(file: string, yaml: YamlFile, diagnostics: Diagnostic[]): MasterKey[] {
  const configs = Object.entries(blockOf(yaml.value));
  if (!configs.some(([, value]) => blockOf(value).scenarios)) {
    throw new Problem('invalid-master', 'No entry has scenarios. Give --master an InferenceX master config.', { file });
  }
  diagnostics.push(...yaml.warnings.map(warning));
  return configs.map(
    ([key, value]) => attempt(diagnostics, () => keyOf(key, value, file, yaml)) ?? { key, unnamed: 0 },
  );
}
