import { baseOption, descriptionOption, prLinkOption, projectCommand } from '../options.js';
import type { ChangelogOptions } from '../review/changelog.js';

export default projectCommand('changelog')
  .description('append a perf-changelog.yaml entry for the config keys that changed')
  .addOption(baseOption())
  .option('--check', 'write nothing, and fail if a changed key has no entry or history was edited')
  .addOption(descriptionOption())
  .addOption(prLinkOption())
  .option('--file <file>', 'the changelog, which is created at the first change', 'perf-changelog.yaml')
  .topic('The entry', [
    'The entry names each config key that has changed since `--base` and has no new entry yet. ' +
      'Running the command twice adds nothing.',
    'Once your change is committed, set `--base` to the branch that you merge into.',
    'A key that no longer exists is left out.',
    'Without `--description`, the entry describes the first ten changes. ' +
      'If there are more, or allocations were added or removed, it starts with the images that changed.',
    "`XXX` is InferenceX's placeholder for a pull request that has no address yet.",
    'Give `--recipes`, `--out` and `--srt-layout` as you give them to `generate`.',
  ])
  .topic('Checking', [
    '`--check` fails if a changed key has no new entry. Entries that you wrote count too, and may use `*` patterns.',
    'An entry does not count for a change that its `scenario-type` or `evals-only` excludes.',
    '`--check` also fails if you changed what the file held at `--base`. ' +
      'The one exception is a change that only mends `pr-link` lines.',
  ])
  .action(async (options: ChangelogOptions) => (await import('../review/changelog.js')).changelog(options));
