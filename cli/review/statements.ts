import { groupBy } from '../../dsl/data.js';
import { isUnchanged, type PlanDiff, type SharedChange } from '../../dsl/diff/diff.js';
import type { ImageChange } from '../../dsl/diff/images.js';
import type { Json } from '../../dsl/schema/values.js';
import { describeForecast, type Forecast } from '../../results/cost/forecast.js';
import { plural } from '../table.js';

/** A change in words, on one line whatever its values hold. */
export interface Statement {
  readonly setting: string;
  readonly old: string;
  readonly new: string;
  readonly incomparable?: string;
}

export interface Section {
  readonly allocations: readonly string[];
  readonly statements: readonly Statement[];
}

const isRun = (values: readonly Json[]): boolean =>
  values.length > 4 && values.every((value, index) => value === Number(values[0]) + index);

function show(value: Json | undefined, other?: Json): string {
  if (value === undefined) return '(unset)';
  if (Array.isArray(value) && isRun(value)) return `[${value[0]}..${value.at(-1)}]`;
  const isPlain = typeof value === 'string' && /^[\w./:@#+=,{}-]+$/.test(value);
  // Without quotes, "8" to 8 would read as no change.
  return isPlain && value !== JSON.stringify(other) ? value : JSON.stringify(value);
}

/** A change that both roles share is stated once, as `{prefill,decode}.image`. */
function statementsOf(changes: readonly SharedChange[]): Statement[] {
  const bothRoles = (setting: string): string => setting.replace(/^(prefill|decode)\./, '{prefill,decode}.');
  const twins = groupBy(changes, (change) => JSON.stringify({ ...change, setting: bothRoles(change.setting) }));
  return [...twins.values()].map((group) => {
    const { setting, old, new: now, incomparable } = group[0];
    const name = group.length > 1 ? bothRoles(setting) : setting;
    return { setting: show(name), old: show(old, now), new: show(now, old), incomparable };
  });
}

/** The changes, gathered under the allocations that share them, the most widely shared first. */
export function sectionsOf({ changes }: PlanDiff): Section[] {
  return [...groupBy(changes, ({ allocations }) => allocations.join()).values()]
    .map((group) => ({ allocations: group[0].allocations, statements: statementsOf(group) }))
    .sort((a, b) => b.allocations.length - a.allocations.length);
}

export const sentenceOf = ({ setting, old, new: now }: Statement): string => `${setting}: ${old} -> ${now}`;

export function imageSentence({ configKey, added, removed }: ImageChange): string {
  const [came, went] = [added, removed].map((images) => images.map((image) => show(image)).join(', '));
  if (came && went) return `${configKey}: ${went} -> ${came}`;
  return came ? `${configKey}: adds ${came}` : `${configKey}: drops ${went}`;
}

function upgradeSummary({ runtime = [], rewritten = [] }: PlanDiff): string[] {
  const isClient = runtime.some((path) => /^runtime\/(srt_|client\/)/.test(path));
  return [
    ...(runtime.length > 0 ? [`${plural(runtime.length, 'runtime script')} changed, which all jobs share.`] : []),
    ...(isClient ? ['The client changed, so read how before comparing results.'] : []),
    ...(rewritten.length > 0
      ? [`This benchsmith writes ${plural(rewritten.length, 'file')} differently for the same settings.`]
      : []),
  ];
}

export function summaryOf(diff: PlanDiff, estimate?: Forecast): string[] {
  const upgrade = upgradeSummary(diff);
  if (isUnchanged(diff)) return upgrade.length > 0 ? upgrade : ['This makes no change to what runs on the cluster.'];
  const { added, removed, changed, changes, gpuHours } = diff;
  const affected = [...new Set(changes.flatMap((change) => (change.incomparable ? change.allocations : [])))];
  const hours = Math.ceil(gpuHours).toLocaleString('en-US');
  return [
    `Allocations: ${added.length} added, ${removed.length} removed, ${changed.length} changed.`,
    `Running the added and changed ones takes at most ${hours} GPU-hours.`,
    ...(estimate ? describeForecast(estimate) : []),
    ...(affected.length > 0
      ? [`Results of ${plural(affected.length, 'allocation')} will be incomparable with earlier ones.`]
      : []),
    ...upgrade,
  ];
}
