import { Option } from 'commander';
import type { CollectOptions } from '../results/collect.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('collect')
  .description("judge finished jobs, print their tables and write InferenceX's result files")
  .argument('<run...>', 'run folders of sbatch scripts or srtctl, or folders up to four levels above them')
  .addOption(
    new Option('--format <format>', 'how to print the results; csv and json are unrounded')
      .choices(['text', 'markdown', 'csv', 'json'])
      .default('text'),
  )
  .option('--out <dir>', 'where to write the result files (default: collected/ in each run folder)')
  .option('--runner-name <name>', "the CI runner, for InferenceX's file names (default: the cluster's runner label)")
  .option('--keep-passes', "use a point's last passed result, even if a later attempt did not pass")
  .topic('What fails', [
    '`collect` exits 1 if anything below fails. It still prints and writes the other results.',
    'A point or an eval fails if its result is missing or damaged, or if the job recorded it as failed. It also ' +
      'fails if its file is not the one that the job wrote, going by the name and SHA-256 that the job recorded.',
    'A fixed-sequence point fails if over 5% of its requests failed or ended early. ' +
      'For a trace replay the limit is 10%.',
    'A point fails if it counted no output tokens, or if its token counts do not fit the requested lengths or ' +
      'the bytes that were streamed.',
    'An eval fails if a score is under its threshold. ' +
      'Even an ungated eval fails if it could not run or scored nothing.',
    "A point or an eval fails if the workers' own counters show that they did not do the work.",
    'A point fails if power is required and its samples are not valid.',
    'A run fails if its job failed or is still running, even when its points passed. ' +
      'It also fails if it holds a result that the job was not asked for, or if it ran only a custom workload.',
  ])
  .topic('Columns', [
    '`Requests` is how many completed, of those sent. Warm-ups are not counted.',
    '`Total tok/s/GPU` is input and output tokens per second, divided by all GPUs. ' +
      'On a cluster without GPUs it is per worker.',
    '`Output tok/s/GPU` is divided as in InferenceX: by the decode GPUs for fixed sequences, and by all GPUs for ' +
      'a replay.',
    '`Tok/s/user` is the interactivity: 1 divided by the median time per output token.',
    'A replay shows `Tok/s/user (p90 E2E)` instead, which includes the wait for the first token. ' +
      "Each request's latency is divided by its output tokens, and the figure is 1 divided by the p90 of those.",
    '`TTFT` and `E2E` are the median times to the first token and to the last.',
    'With `.repeat()`, a row shows the medians of the repeats. ' +
      'A spread is the highest repeat minus the lowest, divided by the median.',
    "`Work` says whether the workers' counters proved the point. " +
      '`Uneven shares` appears when the workers of one role served very different numbers of requests.',
    'A dash means that the figure was not measured. A label that all rows share is printed once, above the table.',
  ])
  .topic('CSV and JSON', [
    'CSV and JSON have one record for each point, score, search and failed run. They add every mean and ' +
      'percentile, such as `p99_ttft`, with times in seconds. A high percentile of `intvty` (interactivity) is the ' +
      'slow tail.',
    "A replay's interactivity is `p90_e2e_norm_intvty`. `median_intvty` means the same for every workload.",
    'With `.repeat()`, the main figures also have a `_min`, a `_max` and a `_spread`, which is a fraction.',
    'The proof of work is in `proof`, `proof_reason` and `worker_requests`.',
    'The memory that each role logged is in `ROLE_weights_gib`, `ROLE_kv_pool_gib` and `ROLE_kv_pool_tokens`.',
    'With compile caches, `ROLE_compile_cache` is `warm` or `cold`. ' +
      '`remeasured` is 1 for a point that was measured again.',
    'The record of a search has `kind` set to `search`, the `conc` that it found, its `outcome` and its `probes`.',
    'Each axis of `.vary()` gets a column and a field. ' +
      'If its name is taken, as `image` is, the field is `axis_image`.',
  ])
  .topic('The same measurement', [
    'Two results are the same point if their benchmark name, concurrency and `settings_id` agree. ' +
      'The id is a hash of the settings that make up the question and the system.',
    'The question is what is measured: the model, tokenizer and chat template, the lengths and request rate, the ' +
      "load generator, a replay's traces and duration, and an eval's limit and data. Results of different " +
      'questions are never compared.',
    'The system is what serves it: images, flags, variables, layout, frontend, mounts, weights, setup script, ' +
      'cluster and partition. Seeds, prompt counts and warm-ups count here too. Results of different systems can ' +
      'be compared.',
    'If you change the question or the system and run again, the new points do not fill gaps in the old sweep. ' +
      'They form a second curve. With the same workload and hardware, its name is `NAME (variant 2)`.',
    'Time limits, the account, and the folders for runs and caches do not change the id. ' +
      "Neither does upgrading benchsmith's scripts.",
    'A trace or data set counts by its path, so give it a new path when you change its content.',
    "If you change an eval's threshold or start to require power, earlier attempts are ignored: they passed " +
      'another test.',
  ])
  .topic('Several runs', [
    'If a point was run more than once, the job that started last counts. ' +
      'So a resumed job completes the one before it.',
    'If that job crashed, was cancelled or is still running, its unfinished points are missing, even if they ' +
      'passed before. `--keep-passes` shows the earlier passes instead.',
    'A job that `submit` sent but that never started also counts, from the time it was sent. ' +
      'Its record is in `runs/.submitted/`, so name `runs` and not `runs/*`.',
    'To forget a job that has ended, delete its run folder. If it made none, delete its folder in `.submitted/`.',
  ])
  .topic('Runs of srtctl', [
    'A generated recipe lists its ids in `STAGE_IDS`, so its runs form one curve with those of the sbatch ' +
      'script. If you edit such a recipe by hand, delete that variable.',
    'For any other recipe, the labels are inferred from its resources and engine flags. ' +
      'Check them before you publish.',
    "Such a recipe's results are not checked against hashes or requested lengths. " +
      'They share a curve only with srtctl runs of the same settings.',
    'Before comparing such results, benchsmith can check only part of the question: the model, workload, load ' +
      'generator, endpoint, chat template and duration.',
  ])
  .topic('Files', [
    "The files are in InferenceX's formats. " +
      '`NAME` is its `RESULT_FILENAME`, shortened with a hash if it is over 120 bytes.',
    '`agg_NAME.json` holds one fixed-sequence point, and `NAME.json` holds one trace replay. ' +
      'For a multi-node job the name also says which point it is.',
    "`power_validation_*.json` holds a point's power figures, or the reasons why they are not valid.",
    '`agg_eval_all.json` has one row for each eval task and concurrency.',
    "A replay's file lacks some of InferenceX's fields: expected output lengths, Dynamo's frontend metrics, raw " +
      'cache hit counts and breakdowns by source. `kv_cache_pool_tokens` is known only for SGLang.',
    'A JSON or YAML input may be up to 256 MiB. ' +
      'Request records, power samples and the time slices of server metrics have no limit.',
  ])
  .topic('Power', [
    "`collect` integrates each GPU's samples in `logs/power/` over the time in which the client measured. " +
      '`W/GPU` is the mean power, and `J/output tok` is the energy of all GPUs per output token.',
    'Power is valid only if every GPU has samples from the start to the end of that time, at most 3 s apart. ' +
      "The sampled GPUs must also match the result's GPU counts.",
    'If power is not valid, a note says why. ' +
      "The result's file then has `power_valid: 0`, `power_invalid_reasons` and no energy fields.",
    "InferenceX accepts multi-node power only from srtctl's telemetry, and not from the sampler of an sbatch script.",
  ])
  .action(async (paths: string[], options: CollectOptions) =>
    (await import('../results/collect.js')).collectCommand(paths, options),
  );
