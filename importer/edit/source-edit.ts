import { check, format, resolveConfig } from 'prettier';

/** Replaces `start` to `end` of a source file. Positions are the compiler's, which do not count a byte-order mark. */
export interface SourceEdit {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Touches nothing but the edited spans, so comments, line ends and a byte-order mark all stay. */
export function applyEdits(source: string, edits: readonly SourceEdit[]): string {
  const mark = source.startsWith('\uFEFF') ? 1 : 0;
  return edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((text, edit) => text.slice(0, edit.start + mark) + edit.text + text.slice(edit.end + mark), source);
}

/** A file that was as Prettier writes it stays so. Any other keeps its own layout. */
export async function keepFormatted(file: string, before: string, after: string): Promise<string> {
  const options = { ...(await resolveConfig(file)), filepath: file };
  return (await check(before, options)) ? format(after, options) : after;
}
