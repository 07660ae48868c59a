import { containerPaths } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { saBenchEnv, saBenchFields } from '../../dsl/srt/sa-bench.js';
import { upgraded } from '../../dsl/srt/upgrade.js';
import { clientScriptOf } from '../master/client-scripts.js';
import { launched } from '../master/launched.js';
import type { Source } from '../sources.js';
import type { Imported } from '../translate/translate.js';
import { underOurScript } from './client-script.js';
import { type Meaning, meaningOf } from './meaning.js';

export interface Difference {
  readonly field: string;
  readonly before?: string;
  readonly after?: string;
}

/** What a sa-bench workload must look like once it has moved to the shared client. */
function onSharedClient(saBench: Meaning): Meaning {
  const moved = new Map(saBench);
  const options = saBenchFields.map(([field]) => field);
  const fields = ['isl', 'osl', 'concurrencies', 'custom_tokenizer', 'tokenizer_mode', ...options];
  const taken = Object.fromEntries(fields.map((field) => [field, saBench.get(`benchmark.${field}`)]));
  for (const field of fields) moved.delete(`benchmark.${field}`);
  const env = { ...saBenchEnv(taken), CONC_LIST: taken.concurrencies, MIN_PROMPTS: 1, CLIENT_BACKEND: 'openai' };
  for (const [variable, value] of Object.entries(env)) moved.set(`benchmark.env.${variable}`, String(value));
  const hasEncoder = taken.custom_tokenizer || taken.tokenizer_mode;
  if (!saBench.has('benchmark.use_chat_template')) {
    moved.set('benchmark.env.CHAT_ENCODER', hasEncoder ? 'deepseek-v4' : 'tokenizer');
  }
  return moved.set('benchmark.type', 'custom');
}

/** Whether a field that only the generated recipe has is the cluster's, the master entry's or the shared client's. */
function isSupplied(field: string, value: string, { cluster, stages }: Allocation, { entry }: Source): boolean {
  const [block, key = ''] = field.split(/\.(.*)/s);
  const isSharedClient = stages[0]?.kind !== 'custom';
  const mounted = [...Object.values(containerPaths), ...cluster.mounts.map(({ container }) => container)];
  return (
    (block === 'slurm' && (key === 'time_limit' || cluster.slurm[key as 'account' | 'partition'] === value)) ||
    /^(resources\.(gpu_type|gpus_per_node)|roles\.\w+\.nodes)$/.test(field) ||
    (block === 'sbatch_directives' && cluster.slurm.directives[key] === value) ||
    (block === 'srun_options' && cluster.slurm.srunOptions[key] === value) ||
    (block === 'mounts' && mounted.includes(value.replace(/:ro$/, ''))) ||
    (block === 'benchmark' && isSharedClient && /^(command$|concurrencies$|env\.)/.test(key)) ||
    (field === 'benchmark.concurrencies' && entry !== undefined)
  );
}

/** Every way in which the recipe that an allocation generates would run differently from the one that was imported. */
export function differencesOf(
  { source, warnings }: Pick<Imported, 'source' | 'warnings'>,
  allocation: Allocation,
  generated: JsonObject,
): Difference[] {
  const gpusPerNode = allocation.cluster.gpu?.perNode ?? 1;
  const written = meaningOf(launched(source), gpusPerNode);
  const hasMoved = written.get('benchmark.type') === 'sa-bench' && allocation.stages[0]?.kind === 'fixedSeq';
  const script = written.get('benchmark.type') === 'custom' && clientScriptOf(written.get('benchmark.command'));
  const after = meaningOf(upgraded({ ...source, recipe: generated }), gpusPerNode);
  const before = script
    ? underOurScript(written, after, script, source.entry)
    : hasMoved
      ? onSharedClient(written)
      : written;

  // --cluster and --master may each change a label, and what was left out is reported as that.
  const isRelabelled = (field: string): boolean =>
    (field === 'resources.gpu_type' && warnings.some(({ code }) => code === 'other-gpu')) ||
    warnings.some(({ code, message }) => code === 'field-dropped' && message.startsWith(`${field} `)) ||
    (field === 'model.precision' && !!source.entry);
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, before: before.get(field), after: after.get(field) }))
    .filter(({ field, before, after }) => before !== after && !isRelabelled(field))
    .filter(({ field, before, after = '' }) => before !== undefined || !isSupplied(field, after, allocation, source));
}
