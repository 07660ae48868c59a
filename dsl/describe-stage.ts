import { plural } from './plural.js';
import { lengthsName } from './resolve/labels.js';
import { isLoad, isProfile, type Stage } from './schema/stage.js';

function describePoints(stage: Stage): string {
  const { search, repeat } = isLoad(stage) ? stage : {};
  const resumed = search?.known ? ` after ${plural(search.known.length, 'probe')}` : '';
  if (search) return ` searched from ${search.from} to ${stage.conc[0]}${resumed}`;
  return stage.conc.length > 0
    ? ` at ${stage.conc.join(' ')}${repeat ? ` (round ${repeat.round} of ${repeat.of})` : ''}`
    : '';
}

export function describeStage(stage: Stage): string {
  const at = describePoints(stage);
  if (isProfile(stage)) return `profile${at}`;
  if (stage.kind === 'fixedSeq') return lengthsName(stage.isl, stage.osl) + at;
  if (stage.kind === 'eval')
    return `${stage.suite}${at} (${stage.threshold === null ? 'ungated' : `>= ${stage.threshold}`})`;
  return (stage.kind === 'custom' ? stage.type : stage.kind) + at;
}
