import { recipesOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('flags')
  .description("save a nightly or private image's flags, so that check knows them")
  .argument('<image>', 'the image, as the recipes name it with aliases resolved')
  .argument('[file]', "the engine's --help output from that image (default: standard input)")
  .addOption(recipesOption())
  .topic("Saving an image's flags", [
    'For SGLang, run `srun --container-image=IMAGE python3 -m sglang.launch_server --help | npx benchsmith flags ' +
      'IMAGE`.',
    "For vLLM, pipe in `vllm serve --help=all`. ATOM's help works too.",
    'The flags are saved in a file under `recipes/flags/`. Commit it.',
    'That file applies only to an image of exactly this name. ' +
      "It takes the place of the flags that benchsmith knows from the image's tag.",
    "An engine's help shows choices but no types, so fewer values can be checked. " +
      'It also leaves out the few flags that the engine hides.',
  ])
  .action(async (image: string, file: string | undefined, { recipes }: { recipes: string }, command: Subcommand) => {
    if (file === undefined && process.stdin.isTTY) command.error("error: name a file, or pipe the engine's --help in");
    await (await import('../flags/save-help.js')).saveHelp(image, file, recipes);
  });
