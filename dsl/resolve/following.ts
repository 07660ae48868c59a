/** The evals that follow throughput in its own job. */
import type { EvalRequest } from '../builder/spec.js';
import { canonicalJson } from '../data.js';
import { engines } from '../engines/index.js';
import { Problem } from '../problem.js';
import type { EvalStage, Stage } from '../schema/stage.js';
import type { Complete } from './complete.js';
import { concOf, type Draft } from './draft.js';
import { evalStage } from './workload.js';

/** A suite has one folder of results in a job, so its concurrencies must be one stage. */
function withEval(stages: readonly Stage[], added: EvalStage): Stage[] {
  const twin = stages.find((stage) => stage.kind === 'eval' && stage.suite === added.suite);
  if (!twin) return [...stages, added];
  if (canonicalJson({ ...twin, conc: added.conc }) !== canonicalJson(added)) {
    const message = `${added.suite} would follow one job twice, with different options. Give .eval() and selectEvals() the same.`;
    throw new Problem('invalid-value', message);
  }
  return stages.map((stage) => (stage === twin ? { ...added, conc: [...twin.conc, ...added.conc] } : stage));
}

/** An eval that follows throughput takes the servers as they are, so its context is theirs. */
export function followedBy(spec: Complete, drafts: readonly Draft[], request: EvalRequest): Draft[] {
  const stage = evalStage(spec, request);
  const conc = Math.max(...stage.conc);
  const host = drafts.length === 1 ? drafts[0] : drafts.find((draft) => concOf(draft).includes(conc));
  if (!host) {
    throw new Problem(
      'eval-without-server',
      `No throughput job runs concurrency ${conc}, so ${stage.suite} has none to follow. Give it one of the benchmark's concurrencies.`,
    );
  }
  const { engine, roles } = host.deployment;
  const context = Math.min(stage.context, engines[engine].read(roles.at(-1)!).context ?? Infinity);
  if (request.context !== undefined && context < request.context) {
    throw new Problem(
      'invalid-value',
      `${stage.suite} asks for a context of ${request.context}, and follows servers that have ${context}. Raise .context(), or drop afterThroughput.`,
    );
  }
  return drafts.map((draft) =>
    draft === host ? { ...draft, stages: withEval(draft.stages, { ...stage, context }) } : draft,
  );
}
