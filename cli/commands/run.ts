import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunOptions } from '../jobs/holding/run.js';
import { choosingCommand, rerunOption } from '../options.js';

function origin(value: string): string {
  if (/^http:\/\/([\w.-]+|\[[\da-f:.]+\])(:\d+)?(\/v1)?\/?$/i.test(value) && URL.canParse(value))
    return new URL(value).origin;
  throw new InvalidArgumentError('Give http://HOST:PORT. The clients take no https, password or path other than /v1.');
}

export default choosingCommand('run')
  .description("run allocations' stages on servers that are already up, and print their run folders")
  .argument('<pattern...>', 'allocations, benchmarks or recipe files')
  .addOption(new Option('--on <job>', 'the job that holds the servers: its id, name or run folder').conflicts('url'))
  .option('--url <url>', 'a server that you started, as http://HOST:PORT; the client runs on this machine', origin)
  .option('--resume', 'run only the points that have no passed result for the same settings')
  .addOption(rerunOption())
  .action(async (patterns: string[], options: RunOptions, command: Command) => {
    if (options.on === undefined && options.url === undefined)
      command.error('error: say where the servers are, with --on JOB or --url URL');
    const { run } = await import('../jobs/holding/run.js');
    if (!(await run(patterns, options))) process.exitCode = 1;
  });
