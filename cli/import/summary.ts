import { readFileSync } from 'node:fs';
import { groupBy, sum } from '../../dsl/data.js';
import type { Import } from '../../importer/import.js';
import { plural } from '../table.js';

const linesIn = (texts: readonly string[]): string =>
  plural(sum(texts.map((text) => text.split('\n').length - 1)), 'line');

export function summaryOf({ benchmarks, modules }: Import, verified: number, out: string): string {
  const files = [...new Set(benchmarks.map(({ source }) => source.file))].map((file) => readFileSync(file, 'utf8'));
  const raw = benchmarks.flatMap(({ name, rawFields }) => rawFields.map((field) => ({ name, field })));
  const blocks = [...groupBy(raw, ({ field }) => field.replace(/\..*/s, ''))].map(
    ([block, uses]) => `${block} ${uses.length} in ${plural(new Set(uses.map(({ name }) => name)).size, 'benchmark')}`,
  );
  return [
    `Imported ${plural(files.length, 'file')} (${linesIn(files)}) as ${plural(benchmarks.length, 'benchmark')} ` +
      `in ${plural(new Set(benchmarks.map(({ family }) => family)).size, 'module')} (${linesIn([...modules.values()])}) under ${out}.`,
    `Verified ${verified} of ${benchmarks.length} to generate what their recipes say.`,
    `Raw fields: ${raw.length}${blocks.length > 0 ? ` (${blocks.join(', ')})` : ''}.`,
  ].join('\n');
}
