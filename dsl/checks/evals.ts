import { serverOf } from '../allocation.js';
import { groupBy } from '../data.js';
import { generatingServer } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { error, type Finding, note, warning } from '../finding.js';
import { wrapperOf } from '../frontends/index.js';
import type { Allocation } from '../schema/allocation.js';

function parsesToolCalls(allocation: Subject): boolean {
  const { engine, frontend } = allocation.deployment;
  const { flags, env, role } = generatingServer(allocation);
  const settings = [flags.flags, env, frontend.flags, frontend.env].flatMap((each) => Object.entries(each));
  const names = [...settings.filter(([, value]) => value).map(([name]) => name), ...(role.extraArgs ?? [])];
  if (!names.some((name) => /tool[-_](call[-_])?parser(=|$)/i.test(name))) return false;
  const needed = wrapperOf(allocation.deployment) ? undefined : engines[engine].toolParser?.switch;
  return !needed || flags.on(needed);
}

export function* noToolParser(allocation: Subject): Iterable<Finding> {
  const engine = engines[allocation.deployment.engine];
  const remedy = wrapperOf(allocation.deployment)?.toolParserRemedy(engine) ?? engine.toolParser?.remedy;
  for (const stage of allocation.stages) {
    if (stage.kind !== 'eval' || stage.framework === 'lm-eval' || !remedy || parsesToolCalls(allocation)) continue;
    yield error(
      'no-tool-parser',
      'eval',
      `${stage.suite} scores tool calls, which this server would return as plain text.`,
      remedy,
    );
  }
}

/** The choices that send a token through different kernels. */
function decodePath(allocation: Allocation): string {
  const { layout, speculation } = serverOf(allocation, allocation.deployment.roles.at(-1)!);
  const attention = layout.dp > 1 ? 'DP attention' : 'TP attention';
  return `${attention}${layout.ep > 1 ? ' with expert parallelism' : ''}${speculation ? ' and speculation' : ''}`;
}

/** srt-slurm's own benchmark types that score answers. */
const scoredTypes = ['gsm8k', 'gpqa', 'mmlu', 'longbenchv2', 'lm-eval'];

/** The names of the evals that an allocation runs, through `.eval()` or as one of those types. */
export function suitesOf({ stages }: Allocation): string[] {
  return stages.flatMap((stage) =>
    stage.kind === 'eval' ? stage.suite : stage.kind === 'custom' && scoredTypes.includes(stage.type) ? stage.type : [],
  );
}

const hasEval = ({ stages }: Allocation): boolean => stages.some(({ kind }) => kind === 'eval');

export function* unevaluatedPaths(allocations: readonly Allocation[]): Iterable<Finding & { allocation: string }> {
  const families = groupBy(allocations, ({ source, model, cluster, labels }) =>
    JSON.stringify([source, model.id, model.precision, cluster.name, labels.framework]),
  );
  for (const family of families.values()) {
    const evaluated = new Set(family.filter(hasEval).map(decodePath));
    // Where nothing is evaluated, no score can be taken to vouch for the rest.
    const report = evaluated.size > 0 ? warning : note;
    for (const allocation of family) {
      const path = decodePath(allocation);
      if (evaluated.has(path)) continue;
      const cause = `No eval in this file runs ${allocation.model.id} under ${path}, and a path can be fast but wrong.`;
      yield {
        ...report('unevaluated-path', 'conc', cause, 'Add .eval() to one benchmark that uses it.'),
        allocation: allocation.name,
      };
    }
  }
}
