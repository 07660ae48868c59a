/** Whether a result file is the one that its job made. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import type { Work } from './power/energy.js';
import { outcomeOf, type Result } from './result.js';
import { clientNamed } from './runs/logs.js';
import type { Step } from './runs/run.js';

/** What a result says of where it came from. */
export interface Origin extends Partial<Pick<Work, 'start' | 'end'>> {
  readonly model?: string;
}

/** A copy may gain carriage returns, so none count. */
async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file, 'latin1'))
    hash.update((chunk as string).replaceAll('\r', ''), 'latin1');
  return hash.digest('hex');
}

/** The job puts stars in place of a secret's value, wherever it occurs. */
const isBlotted = (text: string): boolean => text.includes('***');

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_.-]+/gu) ?? [];

/** A server goes by a name from its settings, or by the folder of its weights: a mount, or a revision in the Hub's cache. */
function couldServe({ labels, settings }: Step, model: string): boolean {
  const known = new Set(['model', ...[labels.model, ...Object.values(settings.values)].flatMap(wordsIn)]);
  return isBlotted(model) || wordsIn(basename(model)).every((word) => known.has(word) || /^[0-9a-f]{40}$/.test(word));
}

const dateOf = (seconds: number): string => new Date(seconds * 1000).toUTCString();

/** Why the file cannot be the job's own, or undefined. A job whose client recorded nothing gives nothing to go by. */
export async function foreignCause(
  { run, step, conc }: Pick<Result, 'run' | 'step' | 'conc'>,
  file: string,
  { model, start, end }: Origin = {},
): Promise<string | undefined> {
  const outcome = outcomeOf(run, step, conc);
  // A point that the job failed has its cause already.
  if (!outcome || outcome.status === 'failed') return undefined;
  const foreign = (why: string): string =>
    `${file} is not the result of job ${run.jobId}: ${why}. Copy it again from the cluster, or rerun the point.`;
  // A replay's outcome names its summary, and its records have only one name.
  const recorded = step.kind === 'agentic' ? undefined : outcome.file;
  if (recorded && !isBlotted(recorded) && basename(recorded) !== basename(file)) {
    return foreign(`the job recorded logs/${recorded}`);
  }
  if (outcome.sha256) {
    return outcome.sha256 === (await hashOf(file)) ? undefined : foreign('the job recorded another SHA-256');
  }
  // A folder with no hashes can only be checked for results that do not fit its job.
  if (model !== undefined && !couldServe(step, model) && !clientNamed(run.folder, model)) {
    return foreign(`it is for the model ${model}`);
  }
  const [earliest, latest] = run.span ?? [-Infinity, Infinity];
  const outside = [start, end].find((time) => time !== undefined && (time < earliest || time > latest));
  return outside === undefined ? undefined : foreign(`the job was not running on ${dateOf(outside)}`);
}
