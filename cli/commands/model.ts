import type { Naming } from '../../importer/model/describe.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('model')
  .description('print the defineModel() call for a model, from its config.json')
  .argument('<config>', 'the config.json, or the folder that holds it')
  .option('--id <id>', "its Hugging Face id (default: from the Hub cache's path, or else the folder's name)")
  .option('--prefix <name>', 'its short name in results (default: from the id)')
  .option('--precision <name>', 'its label in results (default: from its quantisation)')
  .topic('Using the result', [
    'Save the output under `recipes/`, in a file whose name starts with `_`: `benchsmith model /data/Qwen3-32B > recipes/_qwen3.ts`.',
    'Import `model` from that file, and pass it to `.model()`. Recipes never read the config themselves.',
  ])
  .topic('What it reads', [
    'It reads `config.json`, and `hf_quant_config.json` if that is in the same folder. It needs no weights and no network.',
    "Sizes are computed from the model's shape, and come out slightly low.",
    'If it cannot size the model, as with Mamba layers or an unknown quantisation, it leaves out `weights` or `cache` and says why. Write those fields yourself to get the memory checks.',
  ])
  .action(async (config: string, naming: Partial<Naming>) => (await import('../setup/model.js')).model(config, naming));
