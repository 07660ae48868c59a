import { containerPaths } from '../../dsl/launch/paths.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import { isObject, valueAt, withValue } from '../../dsl/srt/json.js';
import type { MasterEntry } from './entries.js';

/** InferenceX's later recipes leave out what their master entry says, starting with the model. */
export function isFragment(recipe: JsonObject): boolean {
  return recipe.roles !== undefined && valueAt(recipe, ['model', 'path']) === undefined;
}

/** The client that the launcher calls where the fragment names none. The entry says the rest. */
function commandOf({ config, scenario }: MasterEntry): string {
  const sweep = config.multinode
    ? 'multi_node/srt_fixed_sequence.sh'
    : 'single_node/srt_fixed_sequence.sh --trust-remote-code';
  return `bash ${containerPaths.inferencex}/benchmarks/${scenario.isl === undefined ? 'srt_agentic.sh' : sweep}`;
}

/** Fills a fragment in from its master entry, as InferenceX's launcher does before it calls srtctl. */
export function completeFragment(fragment: JsonObject, entry: MasterEntry): JsonObject {
  const { model, image, precision } = entry.config;
  const has = (...path: string[]): boolean => isObject(valueAt(fragment, path));
  const bound: Record<string, Json> = {
    'model.path': `hf:${model}`,
    'model.container': image,
    'model.precision': precision,
    ...(has('identity', 'model') && { 'identity.model.repo': model }),
    ...(has('identity', 'container') && { 'identity.container.image': image.replace('#', '/') }),
    ...(valueAt(fragment, ['benchmark', 'type']) === undefined && {
      'benchmark.type': 'custom',
      'benchmark.command': valueAt(fragment, ['benchmark', 'command']) ?? commandOf(entry),
    }),
  };
  return Object.entries(bound).reduce((recipe, [field, value]) => withValue(recipe, field.split('.'), value), fragment);
}

/** InferenceX's launchers make an alias such as `dynamo-sglang` stand for the entry's image. */
export function resolveImageAlias(recipe: JsonObject, { config }: MasterEntry): JsonObject {
  const image = valueAt(recipe, ['model', 'container']);
  return typeof image === 'string' && !/[:/]/.test(image)
    ? withValue(recipe, ['model', 'container'], config.image)
    : recipe;
}
