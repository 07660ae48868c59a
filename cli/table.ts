const isNumeric = (cell: string | number): boolean => /^([-+]?[\d,.]+%?|-?)$/.test(String(cell));

/** Columns padded for a terminal, under a heading row. Columns of numbers are aligned right. */
export function textTable(headings: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  // A control character in someone's text could break the row, or drive the terminal.
  const cells = [headings, ...rows].map((row) => row.map((cell) => String(cell).replace(/\p{Cc}/gu, ' ')));
  const widths = headings.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const right = headings.map((_, column) => rows.every((row) => isNumeric(row[column] ?? '')));
  const pad = (cell: string, column: number): string =>
    right[column] ? cell.padStart(widths[column]!) : cell.padEnd(widths[column]!);
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

export { plural } from '../dsl/plural.js';

/** The first few, and how many more there are. */
export function abridged(items: readonly string[], most: number): string[] {
  return [...items.slice(0, most), ...(items.length > most ? [`and ${items.length - most} more`] : [])];
}
