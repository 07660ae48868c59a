import { Subcommand } from '../subcommand.js';

export default new Subcommand('aggregate')
  .description("print one raw result as InferenceX's aggregated JSON, labelled by its environment variables")
  .argument('<raw.json>', "the load generator's result")
  .action(async (file: string) => (await import('../results/aggregate.js')).aggregateCommand(file));
