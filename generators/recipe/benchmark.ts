import { clientSteps } from '../../dsl/clients/index.js';
import { mapValues } from '../../dsl/data.js';
import { Unsupported } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { literal, unlessEmpty } from '../../dsl/srt/values.js';
import { quote } from '../quote.js';
import { placementOf } from './frontend.js';

/** Evals run here too, since srtctl's own eval step is switched by the submitting shell and may fail unnoticed. */
export function benchmarkBlock(allocation: Allocation): object {
  const { cluster, client, stages, power } = allocation;
  const [first] = stages;
  const shared = { placement: placementOf(client.node), container_image: client.image };
  if (first?.kind === 'custom' && stages.length === 1) {
    const { type, command, conc, fields } = first;
    return { type, command, concurrencies: unlessEmpty(conc), ...fields, ...shared, env: unlessEmpty(client.env) };
  }
  if (first?.kind === 'custom' && first.type !== 'custom') {
    throw new Unsupported(`srtctl cannot follow a ${first.type} benchmark with an eval. Give the eval its own job.`);
  }
  const steps = clientSteps(allocation);
  const env = Object.fromEntries(steps.flatMap((step) => Object.entries(step.env)));
  return {
    type: 'custom',
    command: steps.map(({ command }) => command.map((word) => quote(literal(word, cluster))).join(' ')).join(' && '),
    // Telemetry expects one measurement window for each of these.
    concurrencies: power && first?.conc,
    ...shared,
    env: { ...mapValues(env, (value) => literal(value, cluster)), ...client.env },
  };
}
