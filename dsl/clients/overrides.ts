import { objectOf, omit } from '../flags/flag-set.js';
import { labelVariables } from '../inferencex/env.js';
import { clientLabels } from '../inferencex/labels.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { JsonObject } from '../schema/values.js';
import type { ClientStep } from './client.js';

/** Results are named and judged by these variables too, so only the call behind each may change it. */
const calls: readonly (readonly [RegExp, string])[] = [
  [/^CONC_LIST$/, '.conc()'],
  [/^(ISL|OSL|RANDOM_RANGE_RATIO|REQUEST_RATE|CLIENT_BACKEND|USE_CHAT_TEMPLATE)$/, '.fixedSeq() and its options'],
  [/^(SEARCH_\w+|REPEAT_ROUND|RESULT_PART)$/, '.search(), .repeat() or shareServers()'],
  [/^LOAD_GENERATOR$/, "the workload's client"],
  [/^(DURATION|AIPERF_EXPERIMENTAL_FAST|TRACE_FILE|WEKA_LOADER_OVERRIDE)$/, '.agentic() and its options'],
  [/^EVAL_(FRAMEWORK|SUITE|CONC|LIMIT|THRESHOLD)$/, '.eval() and its conc, limit or threshold'],
  [/^EVAL_DATASET$/, "the cluster's paths.datasets"],
];

/** Throws for a variable of the user's that would make a result say something other than what ran. */
export function refuseOverrides(step: ClientStep, allocation: Allocation): void {
  const { client, deployment, srt } = allocation;
  const labels = { ...labelVariables(clientLabels(allocation)), STAGE_IDS: undefined, BENCHMARK_AXES: undefined };
  const own: Readonly<Record<string, unknown>> = { ...labels, ...step.env };
  // A stage's own variables beat those of the whole job, under both launchers.
  const inherited = (env: JsonObject): JsonObject => omit(env, (name) => name in step.env);
  const given = {
    'client.env': client.env,
    jobEnv: inherited(deployment.env),
    secrets: inherited(Object.fromEntries(deployment.secrets.map((name) => [name, 'a secret']))),
    'srt.environment': inherited(objectOf(srt.environment)),
    'srt.benchmark.env': objectOf(objectOf(srt.benchmark).env),
  };
  for (const [source, env] of Object.entries(given)) {
    for (const [name, value] of Object.entries(env)) {
      const call = calls.find(([pattern]) => name in own && pattern.test(name))?.[1];
      if (String(value) === own[name] || !(call || Object.hasOwn(labels, name))) continue;
      throw new Problem(
        'client-override',
        `${source} sets ${name} to ${value}, so the results would not say what the job ran. ` +
          `Use ${call ?? 'the call that it describes or .labels(). For workers alone use .env(), and for a custom command its fields.env'}.`,
      );
    }
  }
}
