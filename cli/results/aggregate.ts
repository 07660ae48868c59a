import { Problem } from '../../dsl/problem.js';
import type { Env } from '../../dsl/schema/values.js';
import { aggregateRawFile } from '../../results/aggregate-file.js';

export async function aggregateCommand(file: string): Promise<void> {
  const { fields, failure, warning } = await aggregateRawFile(file, process.env as Env);
  console.log(JSON.stringify(fields, null, 2));
  if (warning) console.error(`note ${warning}`);
  if (failure) throw new Problem('failed-point', failure, { file });
}
