import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { ClientStep } from './client.js';

/** Results are named, labelled and judged by the plan, so only the option behind each of these may change it. */
const options: Readonly<Record<string, string>> = {
  ISL: '.fixedSeq()',
  OSL: '.fixedSeq()',
  CONC_LIST: '.conc()',
  RANDOM_RANGE_RATIO: "fixedSeq's rangeRatio",
  REQUEST_RATE: "fixedSeq's requestRate",
  CLIENT_BACKEND: "fixedSeq's backend",
  USE_CHAT_TEMPLATE: "fixedSeq's chatTemplate",
  LOAD_GENERATOR: "the workload's client",
  DURATION: "agentic's durationSeconds",
  TRACE_FILE: "agentic's traces",
  WEKA_LOADER_OVERRIDE: "agentic's traces",
  EVAL_FRAMEWORK: '.eval()',
  EVAL_SUITE: '.eval()',
  EVAL_CONC: "eval's conc",
  EVAL_LIMIT: "eval's limit",
  EVAL_THRESHOLD: "eval's threshold",
  EVAL_DATASET: "the cluster's paths.datasets",
};

export function refuseOverrides({ env }: ClientStep, { client }: Allocation): void {
  for (const [name, option] of Object.entries(options)) {
    const value = client.env[name];
    if (value === undefined || !(name in env) || value === env[name]) continue;
    throw new Problem(
      'client-override',
      `client.env sets ${name} to ${value}, so the job would not run what its plan and results say. Use ${option}.`,
    );
  }
}
