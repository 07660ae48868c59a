import { Option } from 'commander';
import type { ServeOptions } from '../jobs/holding/serve.js';
import { duration, projectCommand, setOption } from '../options.js';

const time = (flags: string, meaning: string, usual: string): Option =>
  new Option(flags, meaning).argParser(duration).default(duration(usual), usual);

export default projectCommand('serve')
  .description("start an allocation's servers, print their endpoint, and hold them for `run --on`")
  .argument('<pattern...>', 'an allocation, or several that the same servers can run')
  .addOption(time('--for <time>', 'how long to hold them once they are ready, such as 90m or 1h30m', '2h'))
  .addOption(time('--idle <time>', 'end sooner if they get no request for this long', '30m'))
  .addOption(setOption())
  .action(async (patterns: string[], options: ServeOptions) =>
    (await import('../jobs/holding/serve.js')).serve(patterns, options),
  );
