import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, sum } from '../../dsl/data.js';
import { quote } from '../../generators/quote.js';
import type { Import } from '../../importer/import.js';
import { siteFile } from '../../importer/site/site-file.js';
import { plural } from '../table.js';

const linesIn = (texts: readonly string[]): number => sum(texts.map((text) => text.split('\n').length - 1));

export function countsOf({ benchmarks, modules }: Import): Record<'files' | 'yamlLines' | 'sourceLines', number> {
  const texts = [...new Set(benchmarks.map(({ source }) => source.file))].map((file) => readFileSync(file, 'utf8'));
  return { files: texts.length, yamlLines: linesIn(texts), sourceLines: linesIn([...modules.values()]) };
}

function coverageLines(keys: Import['keys']): string[] {
  if (keys.length === 0) return [];
  const [imported, left] = [true, false].map((side) => keys.filter(({ isImported }) => isImported === side));
  const partial = imported!.filter(({ cause }) => cause).length;
  const causes = [...groupBy(left!, ({ cause }) => cause?.[0] ?? 'have no points')];
  return [
    `Master keys: ${imported!.length} of ${keys.length} imported${partial > 0 ? `, ${partial} of them in part` : ''}.${causes.length > 0 ? ' Not imported:' : ''}`,
    ...causes.map(([cause, all]) => `  ${all.length} ${cause}`),
  ];
}

export function summaryOf(imported: Import, verified: number, out: string): string {
  const { benchmarks, keys, sites } = imported;
  const { files, yamlLines, sourceLines } = countsOf(imported);
  const raw = benchmarks.flatMap(({ name, rawFields }) => rawFields.map((field) => ({ name, field })));
  const blocks = [...groupBy(raw, ({ field }) => field.replace(/\..*/s, ''))].map(
    ([block, uses]) => `${block} ${uses.length} in ${plural(new Set(uses.map(({ name }) => name)).size, 'benchmark')}`,
  );
  return [
    `Imported ${plural(files, 'file')} (${plural(yamlLines, 'line')}) as ${plural(benchmarks.length, 'benchmark')} ` +
      `in ${plural(new Set(benchmarks.map(({ family }) => family)).size, 'module')} (${plural(sourceLines, 'line')}) under ${out}.`,
    `Verified ${verified} of ${benchmarks.length} to generate what their recipes say, with nothing left out.`,
    `Raw fields: ${raw.length}${blocks.length > 0 ? ` (${blocks.join(', ')})` : ''}.`,
    ...coverageLines(keys),
    ...(sites.some(({ needs }) => needs.length > 0)
      ? [
          `Before you submit, fill in ${join(out, siteFile)}. \`benchsmith doctor --recipes ${quote(out)}\` lists its blanks.`,
        ]
      : []),
  ].join('\n');
}
