/** The rounds of `.repeat()` as one point. */
import { mapValues, median } from '../dsl/data.js';
import { roundOf } from '../dsl/schema/stage.js';
import { hasPassed, type Metrics, type Point } from './result.js';

/**
 * `rounds` holds each round's newest attempt. Every figure is their median. The files are those of the round with the
 * median throughput, or of the slower of two, so that whatever is published was measured.
 */
export function overRounds(rounds: readonly Point[]): Point {
  // Workloads that share a job may ask for one point with and without rounds.
  const wanted = ({ step }: Point): number => step.repeat?.of ?? 1;
  const newest = rounds.reduce((a, b) => ((b.run.startedAt - a.run.startedAt || wanted(b) - wanted(a)) > 0 ? b : a));
  // Rounds beyond those that were last asked for are only history.
  const asked = rounds.filter((each) => roundOf(each.step) <= wanted(newest));
  if (!newest.step.repeat) return newest;
  const repeats = asked.filter(hasPassed).sort((a, b) => roundOf(a.step) - roundOf(b.step));
  const unsound = asked.find(({ status }) => status === 'failed') ?? asked.find((each) => !hasPassed(each));
  if (unsound)
    return { ...unsound, aggregate: undefined, cause: `Round ${roundOf(unsound.step)}: ${unsound.cause}`, repeats };
  const all = repeats.map(({ metrics }) => ({ ...metrics }) as Record<string, number | undefined>);
  const middle = repeats.toSorted((a, b) => a.metrics!.throughput - b.metrics!.throughput)[(repeats.length - 1) >> 1]!;
  const metrics = mapValues(all[0]!, (_, name) => median(all.flatMap((each) => each[name] ?? [])));
  return { ...middle, metrics: metrics as unknown as Metrics, repeats };
}
