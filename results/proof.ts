/** What the workers' own counters showed of a result. The job judged them, and this only reports. */
import { groupBy, sum } from '../dsl/data.js';
import { plural } from '../dsl/plural.js';
import type { Proof } from '../dsl/schema/run-status.js';
import { outcomeOf, type Result } from './result.js';

/** A role is uneven where a worker's share is off its fair one by more than this part of it. */
const tolerance = 0.25;

/** Undefined where the job recorded none: its load never began, or its client was not this release's. */
export const proofOf = ({ run, step, conc }: Result): Proof | undefined => outcomeOf(run, step, conc)?.proof;

/** A worker that stopped serving says more than the failed requests that followed from it. */
export function withDisproof<T extends Result>(result: T): T {
  const outcome = outcomeOf(result.run, result.step, result.conc);
  return outcome?.proof?.verdict === 'disproven' ? { ...result, status: 'failed', cause: outcome.cause } : result;
}

/** `decode 90/10%`, for each role whose workers did not share the requests evenly. */
export function unevenShares(result: Result): string | undefined {
  const roles = groupBy(Object.entries(proofOf(result)?.requests ?? {}), ([name]) => name.split('_')[0]);
  const uneven = [...roles].flatMap(([role, workers]) => {
    const total = sum(workers.map(([, count]) => count));
    const fair = total / workers.length;
    if (workers.every(([, count]) => Math.abs(count - fair) <= Math.max(fair * tolerance, 1))) return [];
    return `${role} ${workers.map(([, count]) => Math.round((count / total) * 100)).join('/')}%`;
  });
  return uneven.join(', ') || undefined;
}

/** One note for each reason. */
export function unprovenNotes(results: readonly Result[]): string[] {
  const unproven = results.filter((result) => result.status === 'passed' && proofOf(result)?.verdict === 'not proven');
  return [...groupBy(unproven, (result) => proofOf(result)?.why)].map(([why, [{ run, conc }, ...others]]) => {
    const more = others.length > 0 ? ` and ${plural(others.length, 'more point')}` : '';
    return `The work of ${run.benchmark} at concurrency ${conc}${more} is not proven. ${why}`;
  });
}

/** One note for each server that benchsmith did not start. */
export function unverifiedNotes(results: readonly Result[]): string[] {
  return [...new Set(results.flatMap(({ run }) => run.url ?? []))].map(
    (url) =>
      `The settings of the server at ${url} are unverified. Its results take their labels and GPU count from the ` +
      'benchmark, and get no InferenceX files.',
  );
}
