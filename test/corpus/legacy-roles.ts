import { mapValues } from '../../dsl/data.js';
import { engines } from '../../dsl/engines/index.js';

/** A role as the 1.x layout has it. This uses none of the importer, whose own verdict rests on its upgrade to schema 2. */
function legacyRole({ resources, backend, model }, role) {
  const [engine, mode] = [backend.type ?? 'sglang', role === 'agg' ? 'aggregated' : role];
  const [nodes, workers] = [resources[`${role}_nodes`], resources[`${role}_workers`]];
  if (!workers) return undefined;
  const args = backend[`${engine}_config`][mode];
  const words = Object.entries(args)
    .filter(([, value]) => value !== false && value !== null)
    .map(([flag, value]) => [
      engines[engine].canonicalFlag(flag),
      /^\{/.test(value) ? JSON.parse(value) : String(value),
    ]);
  const env = { ...backend[`${mode}_environment`], ...backend.mooncake_kv_store?.env };
  return {
    image: model.container.replace('#', '/'),
    nodes,
    workers,
    gpus: resources[`gpus_per_${role}`] ?? Math.floor((nodes * resources.gpus_per_node) / workers),
    flags: engine === 'trtllm' ? args : Object.fromEntries(words),
    env: mapValues(env, (value) => value.replace(/([{}])\1/g, '$1')),
  };
}

export const rolesOf = (recipe) => ['prefill', 'decode', 'agg'].map((role) => legacyRole(recipe, role));
