import { readFileSync } from 'node:fs';
import { groupBy, sum } from '../../dsl/data.js';
import type { Import } from '../../importer/import.js';
import { plural } from '../table.js';

const linesIn = (text: string): number => text.split('\n').length - 1;

export interface Counts {
  readonly files: number;
  readonly yamlLines: number;
  readonly benchmarks: number;
  readonly modules: number;
  readonly sourceLines: number;
  /** How many benchmarks carry each srt-slurm block raw, and how many fields that comes to. */
  readonly raw: readonly { readonly block: string; readonly benchmarks: number; readonly fields: number }[];
}

export function countsOf({ benchmarks, modules }: Import): Counts {
  const files = [...new Set(benchmarks.map(({ source }) => source.file))];
  const rawFields = benchmarks.flatMap(({ name, rawFields }) => rawFields.map((field) => ({ name, field })));
  return {
    files: files.length,
    yamlLines: sum(files.map((file) => linesIn(readFileSync(file, 'utf8')))),
    benchmarks: benchmarks.length,
    modules: modules.size,
    sourceLines: sum([...modules.values()].map(linesIn)),
    raw: [...groupBy(rawFields, ({ field }) => field.replace(/\..*/s, ''))].map(([block, uses]) => ({
      block,
      benchmarks: new Set(uses.map(({ name }) => name)).size,
      fields: uses.length,
    })),
  };
}

export function summaryOf(counts: Counts, verified: number, out: string): string {
  const { files, yamlLines, benchmarks, modules, sourceLines, raw } = counts;
  const blocks = raw.map(({ block, benchmarks, fields }) => `${block} ${fields} in ${plural(benchmarks, 'benchmark')}`);
  return [
    `Imported ${plural(files, 'file')} (${plural(yamlLines, 'line')}) as ${plural(benchmarks, 'benchmark')} ` +
      `in ${plural(modules, 'module')} (${plural(sourceLines, 'line')}) under ${out}.`,
    `Verified ${verified} of ${benchmarks} to generate what their recipes say.`,
    `Raw fields: ${sum(raw.map(({ fields }) => fields))}${blocks.length > 0 ? ` (${blocks.join(', ')})` : ''}.`,
  ].join('\n');
}
