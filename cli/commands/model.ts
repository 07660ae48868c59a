import type { Naming } from '../../importer/model/describe.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('model')
  .description('print the defineModel() call for a model, from its config.json')
  .argument('<config>', 'the config.json, or the folder that holds it')
  .option('--id <id>', "its Hugging Face id (default: from the Hub cache's path, or else the folder's name)")
  .option('--prefix <name>', 'its short name in results (default: from the id)')
  .option('--precision <name>', 'its label in results (default: from its quantisation)')
  .action(async (config: string, naming: Partial<Naming>) => (await import('../setup/model.js')).model(config, naming));
