/** States a plan's diagnostics briefly: one line for each cause, with a count. */
import { groupBy } from '../dsl/data.js';
import { type Diagnostic, formatInFull, headlineOf, isError } from '../dsl/diagnostic.js';
import { formatPlace } from '../dsl/problem.js';
import { errorsLast } from './diagnostics.js';
import { plural } from './table.js';

type Cause = readonly [Diagnostic, ...Diagnostic[]];

const wordingOf = ({ message, waived }: Diagnostic): string => [message, waived].join('\n');

/** A message without its numbers, roles and names. */
const patternOf = ({ message }: Diagnostic): string =>
  message.replace(/\S*([\d_/]|\w-\w)\S*|\b(prefill|decode|agg)\b/g, '*');

/** Ways to group one code's diagnostics, the finest first, each with the most lines that it may take. */
const groupings = {
  // Each error must be mended where it is.
  error: [
    [(one: Diagnostic) => one, 10],
    [wordingOf, 10],
    [patternOf, 10],
  ],
  other: [
    [wordingOf, 3],
    [patternOf, 5],
  ],
} as const;

function causesIn(alike: Cause): Cause[] {
  for (const [keyOf, most] of groupings[isError(alike[0]) ? 'error' : 'other']) {
    const groups = groupBy<Diagnostic, unknown>(alike, keyOf);
    if (groups.size <= most) return [...groups.values()];
  }
  return [alike];
}

function lineOf(cause: Cause): string {
  const [first] = cause;
  const allocations = new Set(cause.flatMap((one) => one.allocations)).size;
  const places = new Set(cause.map(({ place }) => formatPlace(place))).size;
  const wordings = new Set(cause.map(wordingOf)).size;
  const [example] = first.allocations;
  const facts = [
    allocations > 1
      ? `${plural(allocations, 'allocation')}${example ? `, such as ${example}` : ''}`
      : example && `in ${example}`,
    places > 1 && `${places} places`,
    wordings > 1 && `${wordings} messages like this`,
    first.waived && `because ${first.waived}`,
  ].filter(Boolean);
  return headlineOf(first) + (facts.length > 0 ? ` (${facts.join('; ')})` : '');
}

/** `verbose` gives each diagnostic its own lines, and names all of its allocations. */
export function describeCauses(diagnostics: readonly Diagnostic[], verbose = false): string[] {
  if (verbose) return errorsLast(diagnostics).map(formatInFull);
  const byCode = groupBy(errorsLast(diagnostics), ({ severity, code, waived }) => [severity, code, !waived].join());
  const causes = [...byCode.values()].flatMap(causesIn);
  const hint = `Alike messages share a line. --verbose shows all ${diagnostics.length}, with their places and allocations.`;
  return [...causes.map(lineOf), ...(causes.length < diagnostics.length ? [hint] : [])];
}
