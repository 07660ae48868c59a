import { containerPaths } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { Fields } from '../../dsl/srt/fields.js';
import { upgradeLegacy } from '../../dsl/srt/upgrade.js';
import type { Source } from '../sources.js';
import type { Imported } from '../translate/translate.js';
import { type Meaning, meaningOf } from './meaning.js';

export interface Difference {
  readonly field: string;
  readonly before?: string;
  readonly after?: string;
}

/** For each sa-bench field, the shared client's variable and the value that both assume. */
const clientVariables = {
  isl: ['ISL'],
  osl: ['OSL'],
  concurrencies: ['CONC_LIST'],
  random_range_ratio: ['RANDOM_RANGE_RATIO', '0.8'],
  num_prompts_mult: ['PROMPTS_PER_CONC', '10'],
  num_warmup_mult: ['WARMUPS_PER_CONC', '2'],
  req_rate: ['REQUEST_RATE', 'inf'],
  use_chat_template: ['USE_CHAT_TEMPLATE', 'true'],
};

/** What a sa-bench workload must look like once it has moved to the shared client. */
function onSharedClient(saBench: Meaning, { isFragment }: Source): Meaning {
  const moved = new Map(saBench);
  const take = (field: string): string | undefined => {
    moved.delete(`benchmark.${field}`);
    return saBench.get(`benchmark.${field}`);
  };
  for (const [field, [variable, usual]] of Object.entries(clientVariables)) {
    moved.set(`benchmark.env.${variable}`, (take(field) ?? usual ?? '').replace(/^inf.*/i, 'inf'));
  }
  const hasEncoder = [take('custom_tokenizer'), take('tokenizer_mode')].some(Boolean);
  if (!isFragment && !saBench.has('benchmark.use_chat_template')) {
    moved.set('benchmark.env.CHAT_ENCODER', hasEncoder ? 'deepseek-v4' : 'tokenizer');
  }
  return moved
    .set('benchmark.env.MIN_PROMPTS', '1')
    .set('benchmark.env.CLIENT_BACKEND', 'openai')
    .set('benchmark.type', 'custom');
}

/** Whether a field that only the generated recipe has is the cluster's, the master entry's or the shared client's. */
function isSupplied(field: string, value: string, { cluster, stages }: Allocation, { entry }: Source): boolean {
  const [block, key = ''] = field.split(/\.(.*)/s);
  const isSharedClient = stages[0]?.kind === 'fixedSeq';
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
  const fields = new Fields(source);
  upgradeLegacy(fields);
  const gpusPerNode = allocation.cluster.gpu?.perNode ?? 1;
  const written = meaningOf(fields.rest, gpusPerNode);
  const hasMoved = written.get('benchmark.type') === 'sa-bench' && allocation.stages[0]?.kind === 'fixedSeq';
  const [before, after] = [hasMoved ? onSharedClient(written, source) : written, meaningOf(generated, gpusPerNode)];

  // --cluster and --master may each change a label.
  const isRelabelled = (field: string): boolean =>
    (field === 'resources.gpu_type' && warnings.some(({ code }) => code === 'other-gpu')) ||
    (field === 'model.precision' && !!source.entry);
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, before: before.get(field), after: after.get(field) }))
    .filter(({ field, before, after }) => before !== after && !isRelabelled(field))
    .filter(({ field, before, after = '' }) => before !== undefined || !isSupplied(field, after, allocation, source));
}
