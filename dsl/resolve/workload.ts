/** The stages of an allocation, with InferenceX's defaults written out. */
import { jobOptions, type JobValues } from '../builder/options.js';
import type { EvalRequest } from '../builder/spec.js';
import { defaultThreshold } from '../builder/suites.js';
import { engines } from '../engines/index.js';
import { defined, objectOf, omit } from '../flags/flag-set.js';
import { nodeChoice } from '../schema/deployment.js';
import { parse } from '../schema/parse.js';
import type { EvalStage, FixedSeqStage, Stage } from '../schema/stage.js';
import type { JsonObject } from '../schema/values.js';
import { contextMargin } from '../sweeps.js';
import type { Complete } from './complete.js';

/** InferenceX's eval context, which keeps scores comparable whatever the benchmark's lengths. */
const usualEvalContext = 8192 + 1024 + contextMargin;
const longContextPrefixes = /^(dsv4|glm5\.2|glm5\.3|minimaxm3|kimik3)/;

/** What InferenceX's client always does. */
export const fixedSeqDefaults = {
  rangeRatio: 0.8,
  promptsPerConc: 10,
  minPrompts: 1,
  warmupsPerConc: 2,
  requestRate: 'inf',
  trustRemoteCode: true,
  percentileMetrics: ['ttft', 'tpot', 'itl', 'e2el'],
  percentiles: [90, 99, 99.9],
  seed: 0,
} satisfies Partial<FixedSeqStage>;

export function lengthsOf({ workload }: Complete): { isl: number; osl: number } {
  return workload.kind === 'fixedSeq' ? { isl: workload.isl, osl: workload.osl } : { isl: 0, osl: 0 };
}

/** Parts a custom workload's fields into those that `.client()` also sets, and the rest. */
export function splitFields({ workload, cluster }: Complete): { client: object; fields: JsonObject } {
  const given = (workload.kind === 'custom' && workload.fields) || {};
  const node = nodeChoice.safeParse(objectOf(given.placement).node).data;
  const image = cluster.containers === 'none' ? undefined : given.container_image;
  const client = parse(jobOptions.shape.client.unwrap(), defined({ env: given.env, image, node }), 'custom.fields');
  const taken = defined({ env: given.env, container_image: image, placement: node });
  return { client, fields: omit(given, (field) => Object.hasOwn(taken, field)) };
}

/** The stage without its concurrencies, which are filled in once points are grouped. */
export function workloadStage(spec: Complete, job: JobValues): Stage {
  const { workload, cluster, model, engine } = spec;
  const client = cluster.paths.inferencex ? 'inferencex' : 'aiperf';
  if (workload.kind === 'custom') return { type: 'custom', ...workload, fields: splitFields(spec).fields, conc: [] };
  if (workload.kind === 'agentic') {
    const { fast = false, traces } = job.agentic ?? {};
    return {
      kind: 'agentic',
      conc: [],
      ...agenticPace(fast),
      thinking: true,
      sessionAffinity: true,
      client: traces && 'file' in traces ? 'aiperf' : 'inferencex',
      ...job.agentic,
      traces: traces ?? {
        corpus: `semianalysis_cc_traces_weka_062126${longContextPrefixes.test(model.prefix) ? '' : '_256k'}`,
      },
    };
  }
  const backend = job.fixedSeq?.backend ?? engines[engine].backend;
  // On the chat endpoint, the server applies the template.
  return {
    ...workload,
    conc: [],
    ...fixedSeqDefaults,
    chatTemplate: backend === 'openai',
    backend,
    client,
    ...job.fixedSeq,
  };
}

export function agenticPace(fast: boolean): { fast: boolean; durationSeconds: number; warmupsPerLane: number } {
  return { fast, durationSeconds: fast ? 1200 : 3600, warmupsPerLane: fast ? 1 : 10 };
}

export function evalStage(spec: Complete, request: EvalRequest): EvalStage {
  const { framework, suite, backend, limit, conc = [Math.max(1, ...spec.conc)] } = request;
  const { threshold = spec.model.thresholds[suite] ?? defaultThreshold(framework, suite) } = request;
  const { isl, osl } = lengthsOf(spec);
  const { maxContext } = spec.model;
  const wanted = isl > 0 ? Math.max(isl + osl + contextMargin, usualEvalContext) : (maxContext ?? 16_384);
  const context = request.context ?? Math.min(wanted, maxContext ?? wanted);
  return {
    kind: 'eval',
    framework,
    suite,
    conc,
    backend,
    limit,
    threshold: threshold === 'ungated' ? null : threshold,
    context,
    isl,
    osl,
  };
}
