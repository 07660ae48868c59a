import { baseOption, descriptionOption, prLinkOption, projectCommand } from '../options.js';
import type { ChangelogOptions } from '../review/changelog.js';

export default projectCommand('changelog')
  .description('append a perf-changelog.yaml entry for the config keys that changed')
  .addOption(baseOption())
  .option('--check', 'write nothing, and fail if a changed key has no entry or history was edited')
  .addOption(descriptionOption())
  .addOption(prLinkOption())
  .option('--file <file>', 'the changelog, which is created at the first change', 'perf-changelog.yaml')
  .action(async (options: ChangelogOptions) => (await import('../review/changelog.js')).changelog(options));
