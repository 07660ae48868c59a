import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { unreadable } from '../read.js';
import { inOrder, type Sample } from './integrate.js';

/** These match the headers of srt-slurm's samples, our sampler's, and the CSV of nvidia-smi and amd-smi. */
const columnPatterns = {
  time: /time/i,
  power: /^(?!.*(limit|cap|max|min)).*power/i,
  GPU: /^(index|gpu|gpu_id|gpu_index|card|device)$/i,
};

export const deviceName = (host: string | undefined, index: string | number): string =>
  host ? `GPU ${index} of ${host}` : `GPU ${index}`;

/** Unix seconds or milliseconds, or a date with the year first. As in InferenceX, a date with no zone is local. */
function secondsOf(cell: string): number {
  if (/^\d+(\.\d+)?$/.test(cell)) return Number(cell) / (Number(cell) > 1e12 ? 1000 : 1);
  const match = /^(\d{4})[/-](\d\d)[/-](\d\d)[ T](\d\d:\d\d:\d\d(?:\.\d+)?) ?(Z|[+-]\d\d:?\d\d)?$/.exec(cell);
  return match ? Date.parse(`${match.slice(1, 4).join('-')}T${match[4]}${match[5] ?? ''}`) / 1000 : NaN;
}

function wattsOf(cell: string): number {
  return Number(/^(.+?)\s*W?$/i.exec(cell)?.[1]);
}

/** Where the time, power, GPU and host columns are, if this row is a header. */
function columnsIn(row: readonly string[]): number[] | undefined {
  if (/^\d/.test(row[0] ?? '')) return undefined;
  const at = (pattern: RegExp): number => row.findIndex((cell) => pattern.test(cell));
  const found = Object.values(columnPatterns).map(at);
  return found.includes(-1) ? undefined : [...found, at(/^hostname$/i)];
}

/** A spreadsheet may have saved the file with semicolons or tabs. */
async function delimiterOf(file: string): Promise<string> {
  const opening = await text(createReadStream(file, { end: 4095 }));
  return /[,;\t]/.exec(/^.*power.*$/im.exec(opening)?.[0] ?? '')?.[0] ?? ',';
}

/** Reads a CSV file row by row, since hours of samples from a rack run to hundreds of megabytes. */
async function readInto(readings: Map<string, Sample[]>, file: string): Promise<void> {
  const parser = parse({
    bom: true,
    delimiter: await delimiterOf(file),
    recordDelimiter: ['\r\n', '\n', '\r'],
    relaxColumnCount: true,
    relaxQuotes: true,
  });
  await pipeline(createReadStream(file), parser, async (rows: AsyncIterable<string[]>) => {
    let columns: number[] | undefined;
    for await (const cells of rows) {
      const row = cells.map((cell) => cell.trim());
      // amd-smi prints a notice above its header, and repeats the header as it goes.
      columns = columnsIn(row) ?? columns;
      const [time, watts, index, host] = columns?.map((column) => row[column]) ?? [];
      // A row that cannot be placed, such as the last of a killed sampler, counts as a gap.
      const seconds = secondsOf(time ?? '');
      if (Number.isNaN(seconds) || watts === undefined || !index) continue;
      const name = deviceName(host, index);
      if (!readings.has(name)) readings.set(name, []);
      readings.get(name)?.push({ time: seconds, watts: wattsOf(watts) });
    }
    if (!columns) throw new Error('no header names a time, a GPU index and a power column');
    if (readings.size === 0) throw new Error('no row has a time in Unix seconds or as 2026/01/31 23:59:59');
  });
}

/** Each GPU's samples in order of time, by `deviceName`. */
export async function readSamples(files: readonly string[]): Promise<Map<string, Sample[]>> {
  const readings = new Map<string, Sample[]>();
  for (const file of files) {
    await readInto(readings, file).catch((error: Error) => {
      throw unreadable(file, `Not power samples: ${error.message}.`);
    });
  }
  return new Map([...readings].map(([name, samples]) => [name, inOrder(samples)]));
}
