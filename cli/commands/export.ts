import { descriptionOption, prLinkOption, recipesOption } from '../options.js';
import type { ArtifactOptions } from '../review/artifacts.js';
import type { ExportOptions } from '../review/export-inferencex.js';
import { Subcommand } from '../subcommand.js';

const inferencex = new Subcommand('inferencex')
  .description('write master-config entries, recipe fragments and a changelog entry')
  .argument('[patterns...]', 'allocations, benchmarks or config keys (default: all)')
  .requiredOption('--out <dir>', 'an InferenceX checkout, or a new folder')
  .addOption(descriptionOption())
  .addOption(prLinkOption())
  .addOption(recipesOption())
  .topic('Files', [
    "A pattern chooses whole config keys. `.labels({ configKey })` sets a benchmark's key.",
    "Each key's entry is added to `inferencex-e2e/configs/amd-master.yaml` or `nvidia-master.yaml`. " +
      'An entry that is already there is replaced whole.',
    'Each allocation gets a recipe fragment under `inferencex-e2e/benchmarks/`, and a second one if its eval ' +
      'needs other servers.',
    "Fragments leave out what InferenceX's launcher fills in: the model, image, precision, client command, " +
      'labels, telemetry switch and simulated acceptance.',
    '`perf-changelog.yaml` gets one entry for the keys that changed. ' +
      'Exporting again with the same `--pr-link` adds no second entry for those keys.',
    'A fragment from an earlier export is removed once its key stops using it. ' +
      'A fragment that no export wrote is never replaced.',
    'A key for which `check` reports an error is left out, and the exit status is 1.',
  ])
  .action(async (patterns: string[], options: ExportOptions) => {
    const { exportInferencex } = await import('../review/export-inferencex.js');
    await exportInferencex(patterns, options);
  });

const artifacts = new Subcommand('artifacts')
  .description("print InferenceX's names for a run's artifacts, as lines for $GITHUB_OUTPUT")
  .argument('<run>', 'a run folder')
  .requiredOption('--runner-name <name>', 'the GitHub runner that submitted it')
  .option('--attempt <number>', 'the attempt of the workflow run', '1')
  .topic('Names', [
    'The names leave out Slurm settings, so the generated sweep refuses two allocations that differ in nothing else.',
    'If a later round of a `.repeat()` has a job of its own, that job publishes no result. ' +
      'The names of its logs and power samples end in the round, such as `_repeat-2`.',
  ])
  .action(async (run: string, options: ArtifactOptions) => {
    const { artifactLines } = await import('../review/artifacts.js');
    console.log(artifactLines(run, options).join('\n'));
  });

export default new Subcommand('export')
  .description("write InferenceX's formats")
  .addCommand(inferencex)
  .addCommand(artifacts);
