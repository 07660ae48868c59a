import { Command } from 'commander';
import { outOption, recipesOption, srtLayoutOption } from '../options.js';
import type { ChangelogOptions } from '../review/changelog.js';
import { baseOption, descriptionOption, prLinkOption } from '../review/options.js';

export default new Command('changelog')
  .description('append a perf-changelog.yaml entry for the config keys that changed')
  .addOption(baseOption())
  .option('--check', 'write nothing, and fail if a changed key has no entry or history was edited')
  .addOption(descriptionOption())
  .addOption(prLinkOption())
  .option('--file <file>', 'the changelog', 'perf-changelog.yaml')
  .addOption(recipesOption())
  .addOption(outOption())
  .addOption(srtLayoutOption())
  .action(async (options: ChangelogOptions) => (await import('../review/changelog.js')).changelog(options));
