import { closest, distance } from 'fastest-levenshtein';

/** The edits within which an unheard-of name is taken for a misspelling. */
export const slip = 2;

/** A question that offers the closest of `known`, if it is within `edits` and most of the word is right. */
export function didYouMean(word: string, known: readonly string[], edits = 3): string | undefined {
  const nearest = known.length > 0 ? closest(word, known) : undefined;
  return nearest && distance(word, nearest) <= Math.min(edits, word.length / 3)
    ? `Did you mean ${nearest}?`
    : undefined;
}
