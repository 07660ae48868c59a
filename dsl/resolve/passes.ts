/** How a workload is put to the servers: as a search, in rounds, or after other workloads. */
import { Problem } from '../problem.js';
import { isLoad, type LoadStage, type Stage } from '../schema/stage.js';
import { maxFailedPercent } from '../sweeps.js';
import type { Complete } from './complete.js';
import { lengthsName } from './labels.js';

function refuse(message: string): never {
  throw new Problem('invalid-value', message);
}

export function withSearch({ search, repeat = 1 }: Complete, stage: Stage): Stage {
  if (!search && repeat === 1) return stage;
  if (!isLoad(stage))
    refuse(`.${search ? 'search' : 'repeat'}() needs results that benchsmith can read. Use .fixedSeq() or .agentic().`);
  if (!search) return stage;
  if (repeat > 1) refuse('A search cannot be repeated. Run it once, then give what it finds to .conc() and .repeat().');
  const gate = maxFailedPercent[stage.kind];
  if (search.meet.some(({ failedPercent = 0 }) => failedPercent > gate))
    refuse(`A point that loses over ${gate}% of its requests is no result. Give a failedPercent of ${gate} or less.`);
  if (stage.kind === 'fixedSeq' && stage.osl < 2 && search.meet.some(({ tokensPerUser }) => tokensPerUser))
    refuse('An answer of one token has no speed, so tokensPerUser cannot be met. Raise the OSL, or use ttftMs.');
  return { ...stage, search };
}

/** Whole rounds, so that a server which drifts weighs on every point alike. */
export function roundsOf({ repeat: of = 1 }: Complete, stage: Stage): Stage[] {
  if (of === 1 || !isLoad(stage)) return [stage];
  return Array.from({ length: of }, (_, index) => {
    const part = [stage.part, index > 0 && `repeat-${index + 1}`].filter(Boolean).join('-') || undefined;
    return { ...stage, part, repeat: { round: index + 1, of } };
  });
}

/** Each workload after the first gets a folder of its own. */
export function inParts(stages: readonly LoadStage[]): LoadStage[] {
  const stems = stages.map((stage) => (stage.kind === 'fixedSeq' ? lengthsName(stage.isl, stage.osl) : stage.kind));
  return stages.map((stage, index) => {
    const nth = stems.slice(0, index + 1).filter((stem) => stem === stems[index]).length;
    return index === 0 ? stage : { ...stage, part: stems[index] + (nth > 1 ? `-${nth}` : '') };
  });
}
