import { type Options, stringify } from 'csv-stringify/sync';
import { markdownTable } from 'markdown-table';
import type { ResultRecord, Table } from '../../results/tables/table.js';
import { textTable } from '../table.js';

function text({ title, caption, columns, rows }: Table): string {
  const body = textTable(
    columns.map((column) => column.title),
    rows.map(({ cells }) => cells),
  );
  return [title, caption, body].filter(Boolean).join('\n');
}

/** Besides markup, this disarms what GitHub would turn into a mention, a reference, a formula or a link. */
function escapeMarkdown(value: string): string {
  return value.replace(/[\\`*_[\]<>|~&$]|:(?=\S)|(?<=www)\./gi, '\\$&').replace(/[@#]/g, '$&&#8203;');
}

function markdown({ title, caption, columns, rows }: Table): string {
  const cells = [columns.map((column) => column.title), ...rows.map((row) => row.cells)];
  const align = columns.map(({ kind }) => (kind === 'figure' ? 'r' : 'l'));
  const body = markdownTable(
    cells.map((row) => row.map(escapeMarkdown)),
    { align },
  );
  return [`### ${escapeMarkdown(title)}`, escapeMarkdown(caption), body].filter(Boolean).join('\n\n');
}

export function formatTables(tables: readonly Table[], format: 'text' | 'markdown'): string {
  return `${tables.map({ text, markdown }[format]).join('\n\n')}\n`;
}

export function formatRecords(records: readonly ResultRecord[], format: 'csv' | 'json'): string {
  if (format === 'json') return `${JSON.stringify(records, null, 2)}\n`;
  const columns = [...new Set(records.flatMap(Object.keys))];
  // By position, since the library would read a dot in a column's name as a path.
  const rows = records.map((record) => columns.map((name) => (Object.hasOwn(record, name) ? record[name] : undefined)));
  // A spreadsheet would run a name that starts with = + - or @ as a formula. A negative number is no such name.
  const number = (value: number): { value: string } & Options => ({ value: String(value), escape_formulas: false });
  return stringify(rows, { header: true, columns, escape_formulas: true, cast: { boolean: String, number } });
}
