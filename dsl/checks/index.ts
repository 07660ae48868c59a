import type { Check, Topic } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import type { PlanCheck } from '../finding.js';
import { frontends } from '../frontends/index.js';
import { prefixCaching, uncachedReplay, unflushedCache } from './caching.js';
import { missingScript, shadowedMount, unexpandedVariable, writtenSecret } from './environment.js';
import { noToolParser, unevaluatedPaths } from './evals.js';
import { engineFlags, frontendFlags, hiddenArguments, invalidJson } from './flags.js';
import { imageGeneration, imagePlatform, malformedImage, mutableImage, otherEnginesImage } from './images.js';
import { contextTooShort, evalContext } from './lengths.js';
import { graphSizes, lowAdmission } from './load.js';
import { hostMemory, kvPool } from './memory.js';
import { layoutAgreement, modelShape } from './parallelism.js';
import { fixedPorts, idleGpus } from './placement.js';
import { outOfRange } from './ranges.js';
import { rawOverride } from './raw-labels.js';
import { servedName } from './served-name.js';
import { noWeights, siteBlanks } from './site.js';
import { defaultShare, directives, timeLimit } from './slurm.js';
import { acceptanceNotGolden, simulatedEval, speculationOff, speculationWithoutTemplate } from './speculation.js';
import { unknownSrtFields } from './srt-fields.js';
import { coldReplay, missingChatEncoder, nonstandardWorkload, unknownAlias } from './workload.js';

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
  coldReplay,
  own('names'),
  servedName,
  noToolParser,
  engineFlags,
  outOfRange,
  frontendFlags,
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
  malformedImage,
  otherEnginesImage,
  imagePlatform,
  imageGeneration,
  timeLimit,
  directives,
  defaultShare,
  unknownSrtFields,
  rawOverride,
];

export const planChecks: readonly PlanCheck[] = [unevaluatedPaths];
