import { z } from 'zod';
import { parse } from './schema/parse.js';
import { envName, line } from './schema/values.js';

/** GitHub evaluates `${{ }}` wherever it stands in a workflow, and has no way to quote it. */
export const workflowText = line.refine((value) => !value.includes('${{'), 'must not hold ${{');

const settingsSchema = z.strictObject({
  /** The runner label of jobs that need no cluster. Default: `ubuntu-latest`. */
  runsOn: workflowText.default('ubuntu-latest'),
  /** Also writes the workflow that runs benchmarks from a runner on a login node. Default: `false`. */
  sweep: z.boolean().default(false),
  /** The repository secret that jobs receive as `HF_TOKEN`. Default: `HF_TOKEN`. */
  hubSecret: envName.default('HF_TOKEN'),
  /**
   * Asks for a runner labelled `ci-job-<priority>-<token>` and `ci-attempt-<n>`, as InferenceX does. Turn it on only if
   * a scheduler gives your runners those labels. Default: `false`.
   */
  priorityLabels: z.boolean().default(false),
  /**
   * Asks for a runner labelled `nodes:<count>`. Turn it on only if a scheduler gives your runners that label. Default:
   * `false`.
   */
  nodeLabels: z.boolean().default(false),
});

export type WorkflowSettings = z.infer<typeof settingsSchema>;
/** Which workflows are written, and where they run. */
export type WorkflowOptions = z.input<typeof settingsSchema>;

/** A request for GitHub Actions workflows. */
export class Workflows {
  constructor(readonly settings: WorkflowSettings) {}
}

/**
 * Asks for GitHub Actions workflows. Export it from one recipe module, and `generate` also writes the pull-request
 * workflow under `.github/`. `generate --check` covers those files too.
 *
 * The project must be at the root of its repository, with a `package-lock.json` that `npm ci` can install on GitHub.
 *
 * @example
 * ```ts
 * export default githubWorkflows({ runsOn: 'ubuntu-24.04' });
 * ```
 * The workflow has:
 * ```yaml
 * runs-on: ubuntu-24.04   # ...benchsmith-review.yml
 * ```
 */
export function githubWorkflows(options: WorkflowOptions = {}): Workflows {
  return new Workflows(parse(settingsSchema, options, 'githubWorkflows'));
}
