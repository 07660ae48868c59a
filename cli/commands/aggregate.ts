import { Subcommand } from '../subcommand.js';

export default new Subcommand('aggregate')
  .description("print one raw result as InferenceX's aggregated JSON, labelled by its environment variables")
  .argument('<raw.json>', "the load generator's result")
  .topic('Variables', [
    'Every result needs `RUNNER_TYPE`, `FRAMEWORK`, `PRECISION`, `SPEC_DECODING`, `DISAGG`, `MODEL_PREFIX`, ' +
      '`IMAGE`, `ISL` and `OSL`.',
    'A single-node result also needs `TP`, `EP_SIZE` and `DP_ATTENTION`. ' +
      'It may have `PP_SIZE`, `DCP_SIZE`, `PCP_SIZE`, `DWDP_SIZE` and `DP_SIZE`.',
    'With `IS_MULTINODE=true`, set `GPUS`, `NUM_WORKERS`, `TP`, `EP` and `DP_ATTN` instead, each with the ' +
      'prefixes `PREFILL_` and `DECODE_`. The optional sizes and `HARDWARE` take the same prefixes.',
    '`RECIPE_FINGERPRINT`, `ROUTER_METADATA` and `KV_P2P_TRANSFER` are optional.',
  ])
  .topic('Power', [
    'For a single node, `GPU_METRICS_CSV` names the CSV output of `nvidia-smi` or `amd-smi`. ' +
      'The default is `gpu_metrics.csv` beside the result, or else in the current folder.',
    "Times without a zone are read as local, so set `TZ` to the node's zone.",
    "Otherwise `POWER_ARTIFACT_DIR` names a job's power folder. " +
      "The default is `../power` from the result's folder, or else `LOGS/power`.",
  ])
  .topic('What fails', [
    '`aggregate` exits 1 if over 5% of the requests failed or ended early, if no output tokens were counted, or ' +
      'if the client marked the point as failed. It still prints the JSON.',
    'With `REQUIRE_POWER=true`, it also exits 1 if power is missing or not valid.',
  ])
  .action(async (file: string) => (await import('../results/aggregate.js')).aggregateCommand(file));
