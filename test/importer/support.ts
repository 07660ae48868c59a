import { join } from 'node:path';
import { stringify } from 'yaml';
import { resolveModules, verdictOn } from '../../cli/import/verify.js';
import { merge } from '../../dsl/data.js';
import { importRecipes } from '../../importer/import.js';
import { sandbox } from '../support/sandbox.js';

const shared = { 'served-model-name': 'deepseek-ai/DeepSeek-R1-0528', 'kv-cache-dtype': 'fp8_e4m3' };

/** A recipe in the 1.x layout: TP8 prefill and DEP8 decode on SGLang. */
export function legacy(changes = {}) {
  const wide = { 'tp-size': 8, 'dp-size': 8, 'ep-size': 8, 'enable-dp-attention': true };
  const recipe = {
    name: 'pd',
    model: { path: 'dsr1', container: 'lmsysorg/sglang:v0.5.12', precision: 'fp8' },
    resources: {
      gpu_type: 'h200',
      gpus_per_node: 8,
      prefill_nodes: 1,
      prefill_workers: 1,
      decode_nodes: 2,
      decode_workers: 2,
    },
    backend: {
      prefill_environment: { NCCL_DEBUG: 'WARN' },
      decode_environment: { NCCL_DEBUG: 'WARN' },
      sglang_config: { prefill: { ...shared, 'tensor-parallel-size': 8 }, decode: { ...shared, ...wide } },
    },
    benchmark: { type: 'sa-bench', isl: 8192, osl: 1024, concurrencies: '4x8' },
  };
  return merge(recipe, changes);
}

/** A recipe in schema 2: one TP8 vLLM worker. */
export function schema2(changes = {}) {
  const recipe = {
    schema: 2,
    name: 'single',
    model: { path: 'hf:Qwen/Qwen3-32B', container: 'vllm/vllm-openai:v0.25.1', precision: 'bf16' },
    resources: { gpu_type: 'h200', gpus_per_node: 8 },
    engine: 'vllm',
    roles: { agg: { nodes: 1, workers: 1, args: { 'tensor-parallel-size': 8 } } },
    frontend: { type: 'vllm', enable_multiple_frontends: false },
    observability: { tachometer: { enabled: false } },
    benchmark: { type: 'sa-bench', isl: 1024, osl: 1024, concurrencies: [4] },
  };
  return merge(recipe, changes);
}

export const yaml = (content) => (typeof content === 'string' ? content : stringify(content, { version: '1.1' }));

/** Runs modules and compares what they generate with the recipes. The command line's tests cover type-checking. */
export async function verify({ benchmarks, modules }) {
  const recipes = sandbox(Object.fromEntries(modules));
  return verdictOn(benchmarks, await resolveModules(recipes));
}

/** Imports the folder `recipes`, or `paths`, from a project that holds the given files. */
export async function importFiles(
  files,
  { paths = [''], master = undefined, cluster = undefined, onlyNamed = false } = {},
) {
  const entries = Object.entries(files).map(([name, content]) => [`recipes/${name}`, yaml(content)]);
  const folder = sandbox({ ...Object.fromEntries(entries), 'master.yaml': yaml(master ?? {}) });
  const inputs = paths.map((path) => join(folder, 'recipes', path));
  const imported = await importRecipes(inputs, { cluster, onlyNamed, master: master && [join(folder, 'master.yaml')] });
  const verdict =
    imported.modules.size > 0 ? await verify(imported) : { allocations: [], verified: [], diagnostics: [] };
  const source = [...imported.modules].flatMap(([name, text]) => (name === '_site.ts' ? [] : text)).join('\n');
  return {
    imported,
    source,
    site: imported.modules.get('_site.ts'),
    /** With its layout taken out, for matching a call wherever its lines break. */
    calls: source.replace(/\s+/g, ' ').replace(/, ([}\]])/g, ' $1'),
    allocations: verdict.allocations,
    verified: verdict.verified,
    diagnostics: [...imported.diagnostics, ...verdict.diagnostics],
  };
}
