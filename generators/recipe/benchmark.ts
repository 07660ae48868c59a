import { clientSteps } from '../../dsl/clients/index.js';
import { mapValues, merge, unlessEmpty } from '../../dsl/data.js';
import { identityOf } from '../../dsl/identity.js';
import { fingerprintOf } from '../../dsl/inferencex/fingerprint.js';
import { Unsupported } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { literal } from '../../dsl/srt/values.js';
import { quote } from '../quote.js';
import { placementOf } from './frontend.js';

/** Evals run here too, since srtctl's own eval step is switched by the submitting shell and may fail unnoticed. */
export function benchmarkBlock(allocation: Allocation): object {
  const { cluster, client, stages, power } = allocation;
  const custom = stages.find((stage) => stage.kind === 'custom');
  const shared = { placement: placementOf(client.node), container_image: client.image, ...custom?.fields };
  if (custom && stages.length === 1) {
    const { type, command, conc } = custom;
    return { type, command, concurrencies: unlessEmpty(conc), ...shared, env: unlessEmpty(client.env) };
  }
  if (custom && (custom.type !== 'custom' || 'type' in shared || 'command' in shared)) {
    throw new Unsupported("srtctl runs an eval only after .custom()'s own command. Give the eval its own job.");
  }
  const steps = clientSteps(allocation);
  const env = Object.fromEntries(steps.flatMap((step) => Object.entries(step.env)));
  return {
    type: 'custom',
    command: steps.map(({ command }) => command.map((word) => quote(literal(word, cluster))).join(' ')).join(' && '),
    // Telemetry expects one measurement window for each of these.
    concurrencies: power && stages[0]!.conc,
    ...shared,
    env: { ...mapValues(env, (value) => literal(value, cluster)), ...client.env },
  };
}

/** srtctl's run folder holds no plan, so the recipe says which measurement each of our clients makes. */
export function withIdentity(recipe: JsonObject, allocation: Allocation): JsonObject {
  const ids = allocation.stages.flatMap((stage) => (stage.kind === 'custom' ? [] : identityOf(allocation, stage).id));
  if (ids.length === 0) return recipe;
  const axes = allocation.axes && { BENCHMARK_AXES: JSON.stringify(allocation.axes) };
  return merge(recipe, {
    benchmark: { env: { RECIPE_FINGERPRINT: fingerprintOf(allocation), STAGE_IDS: ids.join(' '), ...axes } },
  });
}
