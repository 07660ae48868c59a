import { type Command, Option } from 'commander';
import { projectCommand } from '../options.js';
import type { MatrixOptions } from '../review/matrix.js';

const list = (words: string, earlier: string[] = []): string[] => [...earlier, ...words.split(',')];

export default projectCommand('matrix')
  .description('print the jobs of a CI sweep as a JSON array')
  .argument('[patterns...]', 'allocations, benchmarks or config keys (default: all)')
  .addOption(
    new Option(
      '--format <format>',
      "InferenceX's rows, the inputs of its multi-node workflow, or the generated sweep's jobs",
    )
      .choices(['rows', 'inputs', 'jobs'])
      .default('rows'),
  )
  .option('--evals-only', 'print only the evals')
  .option('--with-rerun', "give each of the sweep's jobs the time to run twice")
  .addOption(
    new Option('--wave <wave>', "only the sweep's canaries, or only the rest, each with its canary's name").choices([
      'canaries',
      'rest',
    ]),
  )
  .option('--changed-since <ref>', 'only what was added or changed since a commit')
  .option('--model-prefix <list>', 'only these models, such as dsr1,dsv4', list)
  .option('--precision <list>', 'only these precisions, such as fp8,fp4', list)
  .option('--framework <list>', 'only these frameworks, such as dynamo-sglang', list)
  .option('--runner <list>', 'only these runner labels, with commas between them', list)
  .option('--scenario <list>', 'only these workloads, such as 8k1k,agentic-coding', list)
  .topic('Formats', [
    "`rows` prints the rows that InferenceX's planner would make from your export, with `recipe-fingerprint` and, " +
      'for multi-node rows, `node-count`.',
    "`inputs` prints the inputs of InferenceX's `benchmark-multinode-tmpl.yml`, for each multi-node throughput " +
      'job and eval job.',
    '`jobs` prints the jobs of the generated sweep: `name`, `runner`, `nodes`, `timeout-minutes`, `priority` and ' +
      '`queue-token`. It also says if one runner may be too few.',
  ])
  .topic('What is left out', [
    '`jobs` leaves out allocations that have no sbatch script, or only a custom workload.',
    '`rows` and `inputs` leave out searches, and lm-eval tasks other than GSM8K, because a row cannot name them.',
    'A message on standard error says what was left out.',
  ])
  .topic('Fingerprints and priorities', [
    "A row's fingerprint follows InferenceX's rule: it is a hash of the row and its recipe, as InferenceX's " +
      'launcher fills that in.',
    "Results of benchsmith's own scripts carry a different fingerprint, because another client measures them.",
    'A priority is the score that InferenceX gives a job that is started by hand, by its rules at commit `15db2c01`.',
  ])
  .action(async (patterns: string[], options: MatrixOptions, command: Command) => {
    if (options.wave && options.format !== 'jobs') command.error('error: --wave needs --format jobs');
    const { matrix } = await import('../review/matrix.js');
    console.log(JSON.stringify(await matrix(patterns, options)));
  });
