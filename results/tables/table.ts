import type { Result } from '../result.js';

export interface Column<T> {
  readonly title: string;
  /**
   * A `figure` is aligned right. The other two kinds say what was run, and are shared by the rows of a curve. A `label`
   * that is the same in every row is said once, above the table.
   */
  readonly kind?: 'figure' | 'subject' | 'label';
  /** Undefined where nothing was measured. A column with no values at all is left out. */
  readonly cell: (item: T) => string | undefined;
}

/** One flat row with unrounded numbers, for CSV and JSON. What was not measured is undefined, never 0. */
export type ResultRecord = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** Plain text, for any format to escape and lay out. */
export interface Table {
  readonly title: string;
  readonly caption: string;
  readonly columns: readonly Omit<Column<unknown>, 'cell'>[];
  readonly rows: readonly { readonly cells: readonly string[]; readonly result?: Result }[];
}

/** A cause may quote a log, with its line breaks and terminal codes. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');

export function tabulate<T>(
  title: string,
  columns: readonly Column<T>[],
  items: readonly T[],
  resultOf?: (item: T) => Result | undefined,
): Table {
  const filled = columns
    .map((column) => ({ ...column, values: items.map(column.cell) }))
    .filter(({ values }) => values.some((value) => value !== undefined));
  const shared = filled.filter(({ kind, values }) => kind === 'label' && new Set(values).size === 1);
  const shown = filled.filter((column) => !shared.includes(column));
  return {
    title: oneLine(title),
    caption: oneLine(shared.map((column) => `${column.title}: ${column.values[0]}`).join(', ')),
    columns: shown.map((column) => ({ title: column.title, kind: column.kind })),
    rows: items.map((item, index) => ({
      cells: shown.map(({ values }) => oneLine(values[index] ?? '-')),
      result: resultOf?.(item),
    })),
  };
}

const formats = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

/** At least three significant digits, so that a small value never reads as zero. */
export function figure(value: number | undefined): string | undefined {
  if (value === undefined || !Number.isFinite(value)) return undefined;
  return value < 1 ? value.toPrecision(3) : formats[value < 10 ? 2 : value < 1000 ? 1 : 0]!.format(value);
}
