import { appendFileSync } from 'node:fs';
import { diffPlans, type PlanDiff } from '../../dsl/diff/diff.js';
import { isAgentic } from '../../dsl/inferencex/row.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { ProjectOptions } from '../options.js';
import { type ChangelogEntry, countEntries, entriesOf, names, readIfPresent, withEntry } from './changelog-file.js';
import { currentPlan } from './current-plan.js';
import { committedFile, committedPlan } from './git.js';
import { imageSentence, sectionsOf, sentenceOf } from './statements.js';

export interface ChangelogOptions extends ProjectOptions {
  readonly file: string;
  readonly base: string;
  readonly check?: boolean;
  readonly description?: readonly string[];
  readonly prLink: string;
}

const describedChanges = 10;

/** History may only grow, except that a change that adds nothing may mend links. */
function checkHistory(old: Buffer, current: Buffer, { file, base }: ChangelogOptions): void {
  // An indented line would continue the last old entry.
  const [, indent] = /^([ \t]*)[^\s#]/m.exec(current.toString('latin1', old.length)) ?? [];
  if (current.subarray(0, old.length).equals(old) && !indent) return;
  const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').split('\n');
  const withoutLinks = (bytes: Buffer): string => bytes.toString('latin1').replace(/^( +pr-link:).*/gm, '$1');
  if (withoutLinks(old) === withoutLinks(current)) return;
  const now = linesOf(current);
  const line = linesOf(old).findIndex((each, index) => each !== now[index]) + 1;
  const message = `History differs from ${base} here. Restore the file from there, and only append to it.`;
  throw new Problem('changelog-edited', message, { file, line });
}

/** An entry that is narrowed to evals or to a scenario sweeps only those. */
function covers(entry: ChangelogEntry, { labels, stages }: Allocation): boolean {
  const swept = stages.every(
    (stage) =>
      (stage.kind === 'eval' || !entry['evals-only']) &&
      (entry['scenario-type']?.includes(isAgentic(stage) ? 'agentic-coding' : 'fixed-seq-len') ?? true),
  );
  return swept && names(entry, labels.configKey);
}

function describe(diff: PlanDiff): string[] {
  const all = [
    ...sectionsOf(diff).flatMap(({ statements }) => statements.map((each) => `Change ${sentenceOf(each)}`)),
    ...diff.added.map((name) => `Add ${name}`),
    ...diff.removed.map((name) => `Remove ${name}`),
  ];
  const more = all.length - describedChanges;
  // A whole list of changed settings already names every image.
  if (more <= 0 && diff.added.length + diff.removed.length === 0) return all;
  const images = diff.images.map((each) => `Change the images of ${imageSentence(each)}`);
  return [...images, ...all.slice(0, describedChanges), ...(more > 0 ? [`Make ${more} more changes`] : [])];
}

/** Appends an entry for the changed keys that have none since the base, or with `check` fails for want of one. */
export async function changelog(options: ChangelogOptions): Promise<void> {
  const { out, file, base, check, description, prLink } = options;
  const [old = Buffer.alloc(0), current] = [await committedFile(file, base), readIfPresent(file)];
  checkHistory(old, current, options);
  const entries = entriesOf(current, file, countEntries(old, `${base}:${file}`));

  const [before, after] = [await committedPlan(out, base), await currentPlan(options)];
  const { configKeys, added, changed } = diffPlans(before, after);
  const rerun = new Set([...added, ...changed]);
  const unswept = after.filter((each) => rerun.has(each.name) && !entries.some((entry) => covers(entry, each)));
  const missing = configKeys.filter(
    (key) => !entries.some((entry) => names(entry, key)) || unswept.some(({ labels }) => labels.configKey === key),
  );
  if (missing.length === 0) {
    console.error(
      configKeys.length > 0 ? 'Every changed config key has an entry.' : `No config key changed since ${base}.`,
    );
    return;
  }
  if (check) {
    const message = `No new entry covers the changes to ${missing.join(', ')}. Add one with \`benchsmith changelog --base REF\`, where REF is the branch that you merge into.`;
    throw new Problem('changelog-missing', message, { file });
  }
  const isMissing = ({ labels }: Allocation): boolean => missing.includes(labels.configKey);
  const said = description ?? describe(diffPlans(before.filter(isMissing), after.filter(isMissing)));
  const entry = { 'config-keys': missing, description: [...said], 'pr-link': prLink };
  const addition = withEntry(current, file, entry).subarray(current.length);
  appendFileSync(file, addition);
  console.log(addition.toString().trim());
  console.error(`Appended this entry to ${file}.`);
}
