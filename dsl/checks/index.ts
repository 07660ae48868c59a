import type { Check, Topic } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import type { PlanCheck } from '../finding.js';
import { frontends } from '../frontends/index.js';
import { prefixCaching, uncachedReplay, unflushedCache } from './caching.js';
import { missingScript, shadowedMount, unexpandedVariable, writtenSecret } from './environment.js';
import { noToolParser, unevaluatedPaths } from './evals.js';
import { engineFlags, hiddenArguments, invalidJson } from './flags.js';
import { imagePlatform, mutableImage } from './images.js';
import { contextTooShort, evalContext } from './lengths.js';
import { graphSizes, lowAdmission } from './load.js';
import { hostMemory, kvPool } from './memory.js';
import { layoutAgreement, modelShape } from './parallelism.js';
import { fixedPorts, idleGpus } from './placement.js';
import { noWeights, siteBlanks } from './site.js';
import { defaultShare, directives, timeLimit } from './slurm.js';
import { acceptanceNotGolden, simulatedEval, speculationOff, speculationWithoutTemplate } from './speculation.js';
import { unknownSrtFields } from './srt-fields.js';
import { missingChatEncoder, nonstandardWorkload, servedName, unknownAlias } from './workload.js';

/** The checks that the allocation's engine, and then its frontend, have on a topic. */
function own(topic: Topic): Check {
  return function* (subject) {
    const { engine, frontend } = subject.deployment;
    for (const { checks } of [engines[engine], frontends[frontend.kind]])
      for (const check of checks?.[topic] ?? []) yield* check(subject);
  };
}

export const checks: readonly Check[] = [
  contextTooShort,
  own('context'),
  evalContext,
  lowAdmission,
  graphSizes,
  own('load'),
  layoutAgreement,
  modelShape,
  own('layout'),
  kvPool,
  hostMemory,
  idleGpus,
  fixedPorts,
  own('placement'),
  speculationOff,
  speculationWithoutTemplate,
  own('speculation'),
  simulatedEval,
  acceptanceNotGolden,
  missingChatEncoder,
  unknownAlias,
  noWeights,
  siteBlanks,
  prefixCaching,
  unflushedCache,
  uncachedReplay,
  nonstandardWorkload,
  own('names'),
  servedName,
  noToolParser,
  engineFlags,
  invalidJson,
  own('json'),
  hiddenArguments,
  own('ignored'),
  unexpandedVariable,
  writtenSecret,
  shadowedMount,
  missingScript,
  own('release'),
  mutableImage,
  imagePlatform,
  timeLimit,
  directives,
  defaultShare,
  unknownSrtFields,
];

export const planChecks: readonly PlanCheck[] = [unevaluatedPaths];
