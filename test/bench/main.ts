// Runs every *.bench.ts, or those named, and prints each figure beside its target. See docs/performance.md.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { textTable } from '../../cli/table.js';
import type { Measurement } from './measurement.js';

const { values, positionals } = parseArgs({ options: { srtctl: { type: 'string' } }, allowPositionals: true });
const names = readdirSync(new URL('.', import.meta.url)).flatMap((file) => /^(.*)\.bench\.ts$/.exec(file)?.[1] ?? []);

function rowOf({ name, value, unit, atMost, atLeast }: Measurement) {
  const target = atMost === undefined ? (atLeast === undefined ? '' : `at least ${atLeast}`) : `at most ${atMost}`;
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  if (!met) process.exitCode = 1;
  return [name, Number(value.toPrecision(3)), unit, target, target && (met ? 'met' : 'MISSED')];
}

console.log(`Node.js ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : names) {
  const { default: measure } = await import(`./${name}.bench.ts`);
  console.log(`\n${textTable([name, 'value', 'unit', 'target', ''], (await measure(values)).map(rowOf))}`);
}
