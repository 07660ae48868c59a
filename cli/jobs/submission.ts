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
  /** Slurm's id for the job. A run on held servers, or on a URL, has an id of its own. */
  jobId: z.string().regex(/^((\d+|url)\.)?\d+$/),
  /** The allocation's name. */
  name: z.string(),
  /** The name that Slurm was given. */
  jobName: z.string(),
  /** What started the job. */
  via: z.enum(['sbatch', 'srtctl', 'run']),
  /** When it was submitted. */
  submittedAt: z.number(),
  /** The run folder, relative to the runs folder. */
  folder: z.string(),
  /** The job's output, relative to the runs folder. */
  output: z.string().optional(),
  /**
   * The options that were given, of `resume`, `evalOnly`, `evalLimit`, `agentxFast` and `requirePower`. `set` lists each
   * `PATH=VALUE` as typed, `rerunOf` lists the names of the folders of `--rerun-of`, and `fitTime` is the margin of
   * `--fit-time`.
   */
  overrides: z.record(z.string(), z.union([z.boolean(), z.number(), z.array(z.string())])),
  /** The jobs that it was made to wait for. */
  after: z.array(awaitedSchema).optional(),
  /** For `run`, the link that asked for it, relative to the runs folder. */
  request: z.string().optional(),
  /** For `run --url`, the shell that runs it. */
  process: z
    .object({
      /** The machine that the shell is on. */
      host: z.string(),
      /** Its process id. */
      pid: z.int(),
    })
    .optional(),
  /** Slurm's last state for the job, once a command has seen it. A site with no accounting soon forgets it. */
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
