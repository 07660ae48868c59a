import type { Topic } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import type { Check, PlanCheck } from '../finding.js';
import { frontends } from '../frontends/index.js';
import { subjectOf } from '../servers.js';
import { offloadWithoutCache, prefixCaching, uncachedReplay, unflushedCache } from './caching.js';
import { missingScript, shadowedMount, unexpandedVariable, writtenSecret } from './environment.js';
import { noToolParser, unevaluatedPaths } from './evals.js';
import { engineFlags, hiddenArguments, invalidJson } from './flags.js';
import { imagePlatform, mutableImage } from './images.js';
import { contextTooShort, evalContext } from './lengths.js';
import { graphSizes, lowAdmission } from './load.js';
import { indivisibleLayout, layoutAgreement, modelShape } from './parallelism.js';
import { placementUse } from './placement.js';
import { directives, timeLimit } from './slurm.js';
import { acceptanceNotGolden, simulatedEval, speculationOff, speculationWithoutTemplate } from './speculation.js';
import { unknownSrtFields } from './srt-fields.js';
import { missingChatEncoder, nonstandardWorkload, servedName, unknownAlias } from './workload.js';

/** The checks that the allocation's engine, and then its frontend, have on a topic. */
function own(topic: Topic): Check {
  return (allocation) => {
    const { engine, frontend } = allocation.deployment;
    const checks = [engines[engine], frontends[frontend.kind]].flatMap((each) => each.checks?.[topic] ?? []);
    return checks.flatMap((check) => [...check(subjectOf(allocation))]);
  };
}

export const checks: readonly Check[] = [
  contextTooShort,
  own('context'),
  evalContext,
  own('admission'),
  lowAdmission,
  graphSizes,
  own('buffers'),
  layoutAgreement,
  indivisibleLayout,
  modelShape,
  own('layout'),
  placementUse,
  own('placement'),
  speculationOff,
  speculationWithoutTemplate,
  own('speculation'),
  simulatedEval,
  acceptanceNotGolden,
  missingChatEncoder,
  unknownAlias,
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
  offloadWithoutCache,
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
  unknownSrtFields,
];

export const planChecks: readonly PlanCheck[] = [unevaluatedPaths];
