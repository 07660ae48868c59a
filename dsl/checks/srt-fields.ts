import { engines } from '../engines/index.js';
import { type Finding, warning } from '../finding.js';
import { didYouMean } from '../flags/suggest.js';
import type { Allocation } from '../schema/allocation.js';
import type { JsonObject } from '../schema/values.js';
import { frontendTypes } from '../srt/frontend-types.js';
import { blockOf } from '../srt/json.js';
import { clusterKeys, recipeKeys, roleKeys } from '../srt/keys.js';

function* strangers(fields: JsonObject, known: readonly string[], prefix: string, effect: string): Iterable<Finding> {
  for (const key of Object.keys(fields)) {
    if (known.includes(key)) continue;
    const remedy = didYouMean(key, known) ?? 'Remove it, unless your srtctl is a fork that has it.';
    yield warning('unknown-srt-field', 'srt', `srt-slurm 2.x has no ${prefix}${key}, so srtctl ${effect}.`, remedy);
  }
}

/** Only warnings, since sites run forks and newer releases. */
export function* unknownSrtFields({ srt, cluster, deployment, stages }: Allocation): Iterable<Finding> {
  if (cluster.srtLayout === 'legacy') return;
  const refusal = 'refuses the recipe';
  yield* strangers(cluster.srt, clusterKeys, 'cluster setting ', 'ignores all of srtslurm.yaml');
  yield* strangers(srt, recipeKeys(''), 'field ', refusal);
  const { engine, engineOptions } = deployment;
  const knobs = [...engines[engine].options, ...(engines[engine].srt?.knobs ?? [])];
  yield* strangers(engineOptions, knobs, 'field engine.', refusal);
  for (const [role, fields] of Object.entries(blockOf(srt.roles)))
    yield* strangers(blockOf(fields), roleKeys, `field roles.${role}.`, refusal);
  const { type } = blockOf(srt.frontend);
  if (type) yield* strangers({ [String(type)]: true }, [...frontendTypes.keys()], 'frontend type ', refusal);
  const custom = stages.flatMap((stage) => (stage.kind === 'custom' ? [['benchmark', stage.fields] as const] : []));
  for (const [block, fields] of [...Object.entries(srt), ...custom]) {
    const known = recipeKeys(`${block}.`);
    if (known.length > 0) yield* strangers(blockOf(fields), known, `field ${block}.`, refusal);
  }
}
