/** The record of one submitted job, kept in its snapshot. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parse } from '../../dsl/schema/parse.js';
import { parseVersioned } from '../../dsl/stored-plan.js';
import { awaitedSchema } from '../../results/runs/awaited.js';
import { replaceFile } from '../replace-files.js';

/** Inside a runs folder. It is hidden so that `runs/*` names only runs. */
export const snapshotsFolder = '.submitted';
export const submissionFile = 'submission.json';
const version = 1;

export const submissionSchema = z.object({
  version: z.literal(version),
  jobId: z.string().regex(/^((\d+|url)\.)?\d+$/),
  /** The allocation's name, and the name that Slurm was given. */
  name: z.string(),
  jobName: z.string(),
  via: z.enum(['sbatch', 'srtctl', 'run']),
  /** Unix seconds. */
  submittedAt: z.number(),
  /** The run folder and the job's output, relative to the runs folder. */
  folder: z.string(),
  output: z.string().optional(),
  /** The options of `submit` that made the snapshot differ from the generated files. */
  overrides: z.record(z.string(), z.union([z.boolean(), z.number(), z.array(z.string())])),
  /** The jobs that it was made to wait for. */
  after: z.array(awaitedSchema).optional(),
  /** For `run`, the link that asked for it, relative to the runs folder. With `--url`, also the shell that runs it. */
  request: z.string().optional(),
  process: z.object({ host: z.string(), pid: z.int() }).optional(),
  /** Slurm's last word, kept because a site with no accounting soon forgets it. */
  endState: z.string().optional(),
});

export type Submission = Omit<z.infer<typeof submissionSchema>, 'version'>;
export type Via = Submission['via'];

export function readSubmission(snapshot: string): Submission {
  const file = join(snapshot, submissionFile);
  return parse(submissionSchema, parseVersioned(readFileSync(file, 'utf8'), file, version), 'submission', { file });
}

export function writeSubmission(snapshot: string, submission: Submission): void {
  replaceFile(join(snapshot, submissionFile), `${JSON.stringify({ version, ...submission }, null, 2)}\n`);
}
