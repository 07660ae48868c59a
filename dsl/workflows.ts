import { z } from 'zod';
import { parse } from './schema/parse.js';
import { envName, line } from './schema/values.js';

/** GitHub evaluates `${{ }}` wherever it stands in a workflow, and has no way to quote it. */
export const workflowText = line.refine((value) => !value.includes('${{'), 'must not hold ${{');

const settingsSchema = z.strictObject({
  /** The runner label of jobs that need no cluster. Default: `ubuntu-latest`. */
  runsOn: workflowText.default('ubuntu-latest'),
  /** Also write the workflow that runs benchmarks from a runner on a login node. Default: false. */
  sweep: z.boolean().default(false),
  /** The repository secret that holds the Hugging Face token. Default: `HF_TOKEN`. */
  hubSecret: envName.default('HF_TOKEN'),
  /** Ask for `ci-job-<priority>-<token>` and `ci-attempt-<n>`, for a scheduler that labels runners. Default: false. */
  priorityLabels: z.boolean().default(false),
  /** Ask for `nodes:<count>`, for a scheduler that labels runners. Default: false. */
  nodeLabels: z.boolean().default(false),
});

export type WorkflowSettings = z.infer<typeof settingsSchema>;
export type WorkflowOptions = z.input<typeof settingsSchema>;

/** A request for GitHub Actions workflows. */
export class Workflows {
  constructor(readonly settings: WorkflowSettings) {}
}

/**
 * Export this from one recipe module, and `generate` also writes the pull-request workflow under `.github/`.
 *
 * @example
 * export default githubWorkflows({ sweep: true });
 */
export function githubWorkflows(options: WorkflowOptions = {}): Workflows {
  return new Workflows(parse(settingsSchema, options, 'githubWorkflows'));
}
