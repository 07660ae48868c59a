import { Option } from 'commander';
import { baseOption, projectCommand } from '../options.js';
import type { DiffOptions } from '../review/diff.js';

export default projectCommand('diff')
  .description('show what will change on the cluster, against the plan of a commit')
  .addOption(baseOption())
  .addOption(new Option('--format <format>', 'how to print it').choices(['text', 'markdown', 'json']).default('text'))
  .topic('What is compared', [
    '`diff` compares your recipes as they are now with the `plan.json` that was committed at `--base`. ' +
      'If that commit has no plan, every allocation counts as added.',
    'Give `--recipes`, `--out` and `--srt-layout` as you give them to `generate`.',
    'Only what changes a job counts. ' +
      'Moving a recipe, reordering keys, restating a default or moving a value into the cluster profile does not.',
    'An edit to a `./` setup script shows as a change of `setupSha256`. ' +
      '`diff` does not read other files that a setting names, such as traces or data sets.',
    'The exit status is 0 whether or not anything changed.',
    '`git diff` hides the lines of `plan.json`, because of `.gitattributes`. `git diff --text` shows them.',
  ])
  .topic('Reading the output', [
    'The "at most" GPU-hours assume that every added and changed job runs until its time limit. ' +
      'If you have run similar jobs, an estimate follows.',
    'A change is marked `incomparable` if new results cannot be compared with old ones, and the mark says why. ' +
      'Examples are another model, client, request length, request rate, chat template, trace or eval limit.',
    '"Images" lists the images that each config key starts and stops using.',
    '"Renamed" lists allocations whose name alone changed. They add nothing to the cost.',
    '"Runtime" and "Rewritten" list files that differ only because you upgraded benchsmith. ' +
      'They add nothing to the cost, and need no changelog entry.',
  ])
  .topic('Formats', [
    'Text and Markdown name at most 20 allocations for each change. ' +
      'Markdown also stops at 60,000 characters, to fit a pull-request comment.',
    'JSON is complete, and has `version: 1`. ' +
      '`added`, `removed` and `changed` list allocation names, and `renamed` lists `{ old, new }`.',
    '`changes` lists `{ setting, old, new, allocations, incomparable }`. `old` or `new` is absent where the ' +
      'setting is unset, and `incomparable` is absent where results stay comparable.',
    '`images` lists `{ configKey, added, removed }`. `configKeys` lists the keys that changed and still exist.',
    '`gpuHours` is the ceiling, and `estimate` is the expected cost, if there is one. ' +
      '`runtime` and `rewritten` list paths.',
  ])
  .action(async (options: DiffOptions) => (await import('../review/diff.js')).diff(options));
