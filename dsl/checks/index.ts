import {
  connectorMismatch,
  mooncakeReplicasUnderDynamo,
  nixlRole,
  placedVariable,
} from '../engines/vllm/transfer-checks.js';
import type { Check, PlanCheck } from '../finding.js';
import { dynamoTooOld } from '../frontends/dynamo/checks.js';
import { offloadWithoutCache, prefixCaching, uncachedReplay, unflushedCache } from './caching.js';
import { missingScript, shadowedMount, unexpandedVariable, writtenSecret } from './environment.js';
import { noToolParser, unevaluatedPaths } from './evals.js';
import { engineFlags, hiddenArguments, ignoredModelPath, invalidJson, lostJson } from './flags.js';
import { imagePlatform, mutableImage } from './images.js';
import { contextTooShort, evalContext, prefillContext, tightContext } from './lengths.js';
import { dispatchBuffer, graphSizes, lowAdmission, noRequestPerRank, tokenBudget } from './load.js';
import { denseModel, indivisibleLayout, kvMismatch, layoutAgreement, modelShape } from './parallelism.js';
import { placementUse, sharedIdentity } from './placement.js';
import { directives, timeLimit } from './slurm.js';
import {
  acceptanceNotGolden,
  decodeOnlySpeculation,
  simulatedEval,
  speculationLayout,
  speculationOff,
  speculationWithoutTemplate,
} from './speculation.js';
import { unknownSrtFields } from './srt-fields.js';
import { missingChatEncoder, nonstandardWorkload, servedName, unknownAlias } from './workload.js';

export const checks: readonly Check[] = [
  contextTooShort,
  tightContext,
  prefillContext,
  evalContext,
  noRequestPerRank,
  lowAdmission,
  graphSizes,
  dispatchBuffer,
  tokenBudget,
  layoutAgreement,
  indivisibleLayout,
  modelShape,
  denseModel,
  kvMismatch,
  connectorMismatch,
  nixlRole,
  mooncakeReplicasUnderDynamo,
  placementUse,
  sharedIdentity,
  speculationOff,
  speculationWithoutTemplate,
  decodeOnlySpeculation,
  speculationLayout,
  simulatedEval,
  acceptanceNotGolden,
  missingChatEncoder,
  unknownAlias,
  prefixCaching,
  unflushedCache,
  uncachedReplay,
  nonstandardWorkload,
  servedName,
  noToolParser,
  engineFlags,
  invalidJson,
  lostJson,
  hiddenArguments,
  offloadWithoutCache,
  ignoredModelPath,
  placedVariable,
  unexpandedVariable,
  writtenSecret,
  shadowedMount,
  missingScript,
  dynamoTooOld,
  mutableImage,
  imagePlatform,
  timeLimit,
  directives,
  unknownSrtFields,
];

export const planChecks: readonly PlanCheck[] = [unevaluatedPaths];
