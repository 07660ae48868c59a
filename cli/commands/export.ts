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
  .action(async (patterns: string[], options: ExportOptions) => {
    const { exportInferencex } = await import('../review/export-inferencex.js');
    await exportInferencex(patterns, options);
  });

const artifacts = new Subcommand('artifacts')
  .description("print InferenceX's names for a run's artifacts, as lines for $GITHUB_OUTPUT")
  .argument('<run>', 'a run folder')
  .requiredOption('--runner-name <name>', 'the GitHub runner that submitted it')
  .option('--attempt <number>', 'the attempt of the workflow run', '1')
  .action(async (run: string, options: ArtifactOptions) => {
    const { artifactLines } = await import('../review/artifacts.js');
    console.log(artifactLines(run, options).join('\n'));
  });

export default new Subcommand('export')
  .description("write InferenceX's formats")
  .addCommand(inferencex)
  .addCommand(artifacts);
