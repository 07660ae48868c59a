import { recipesOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('flags')
  .description("save a nightly or private image's flags, so that check knows them")
  .argument('<image>', 'the image, as the recipes name it with aliases resolved')
  .argument('[file]', "the engine's --help output from that image (default: standard input)")
  .addOption(recipesOption())
  .action(async (image: string, file: string | undefined, { recipes }: { recipes: string }, command: Subcommand) => {
    if (file === undefined && process.stdin.isTTY) command.error("error: name a file, or pipe the engine's --help in");
    await (await import('../flags/save-help.js')).saveHelp(image, file, recipes);
  });
