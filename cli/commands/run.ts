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
  .topic('Runs', [
    'Patterns, `--set` and `--resume` work as for `submit`. The allocations run one after another. ' +
      'The command waits, and exits 1 unless every run passes.',
    'Each run has an ordinary run folder, and an id that `status`, `logs` and `cancel` take: `4211.2` on job ' +
      '4211, or `url.2` with `--url`.',
    'A run waits while another run of the project is using the servers.',
    'Ctrl-C or `cancel` stops the run and keeps its finished points. ' +
      'The servers stay up, as they do when a run fails.',
  ])
  .topic('On held servers', [
    'If the job is still queued or loading, `run` waits for it.',
    'The benchmark must ask for the servers that the job holds. ' +
      'If not, `run` lists each difference and runs nothing. The workload, the client and the thresholds may differ.',
    'A replay turns prefix caching on and a fixed sequence turns it off, so by default they need different servers.',
    'The held context may be wider than the benchmark needs. ' +
      'The result is then another measurement than its own job would give, and `submit --resume` does not count it.',
    'If the held context is too narrow, a workload is refused. ' +
      'An eval runs within it and says so, unless `.eval()` gave a `context`.',
    'Workers are drained and flushed before every point. If they cache prefixes and cannot be flushed, only the ' +
      'first run may measure, unless the benchmark waives `no-cache-flush`. Evals always run.',
    'A run gets its secrets and passed variables from the shell that submitted the job, not from yours. ' +
      "Its server logs are links into the job's folder.",
    "If a server dies or the job is cancelled, the run ends with the job's cause. " +
      "If the hold's time runs out, the run ends as `timeout`, and `--resume` can finish it.",
  ])
  .topic('On your own server', [
    '`--url` needs no Slurm and no containers. This machine needs Linux, Bash 4.4 and Python. ' +
      'benchsmith itself takes Python 3.10 or later, but AIPerf needs 3.11 to 3.13.',
    'A workload needs `aiperf` on the `PATH`, and an eval needs `lm-eval`. ' +
      'If that is not the pinned version, each run installs the pinned one for itself.',
    'The server must speak the OpenAI API over plain HTTP, with no key. ' +
      "Requests name the benchmark's model if `/v1/models` lists it, and otherwise the first model there.",
    'A benchmark written for a cluster usually runs unchanged. ' +
      'If the weights are not on this machine, the tokenizer comes from the Hub. ' +
      "If the cluster's Hub cache is not, your own is used.",
    'If the InferenceX checkout is not on this machine, fixed sequences are measured with AIPerf. ' +
      'A benchmark that needs the checkout is refused, as is one whose tokenizer folder, trace file or data set is ' +
      'missing.',
    "`run` drains and flushes the server if it has the endpoints of the benchmark's engine for that. " +
      'If it cannot flush, as behind most routers, it warns you: cached prompts make results look too fast. ' +
      "For fixed sequences, turn the server's prefix cache off.",
    'Power is not sampled, and a benchmark that requires power is refused.',
    'benchsmith cannot see how your server was started. So results take their labels and GPU count from the ' +
      'benchmark, and are marked "unverified" (`server_settings` in CSV and JSON). ' +
      'Their work is never "proven", and no InferenceX file is written.',
    'A point measured at a URL never completes or replaces a point measured on a cluster.',
  ])
  .action(async (patterns: string[], options: RunOptions, command: Command) => {
    if (options.on === undefined && options.url === undefined)
      command.error('error: say where the servers are, with --on JOB or --url URL');
    const { run } = await import('../jobs/holding/run.js');
    if (!(await run(patterns, options))) process.exitCode = 1;
  });
