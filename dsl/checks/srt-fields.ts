import { objectOf } from '../engines/flag-set.js';
import { engines } from '../engines/index.js';
import { didYouMean } from '../flags/suggest.js';
import type { Allocation } from '../schema/allocation.js';
import type { EngineName } from '../schema/deployment.js';
import type { JsonObject } from '../schema/values.js';
import { type Finding, warning } from './check.js';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** The keys of srt-slurm 2.x's recipe schema: those of its fixed blocks, then the free-form ones. */
const blocks: Readonly<Record<string, readonly string[]>> = {
  model: words('path container precision stage_dir'),
  resources: words('gpu_type gpus_per_node spread_workers het_jobs'),
  slurm: words('account partition time_limit'),
  roles: words('prefill decode agg'),
  frontend: words(`type enable_multiple_frontends num_additional_frontends nginx_container nginx_raise_ulimit
    nginx_session_affinity nginx_session_affinity_header nginx_keepalive_timeout worker_selection epp_config args env
    container_image numa_bind ctx_router gen_router server_config_extra placement`),
  dynamo: words(`install top_of_tree source request_plane event_plane sidecar sidecar_port sidecar_binary
    sidecar_startup_timeout sidecar_context_length sidecar_args`),
  benchmark:
    words(`type stream_output isl osl concurrencies req_rate placement colocate_with_frontend sweep num_examples
    max_tokens repeat num_threads max_context_length categories num_shots temperature top_p top_k num_requests concurrency
    prefix_ratios mooncake_workload ttft_threshold_ms itl_threshold_ms random_range_ratio num_prompts_mult num_warmup_mult
    dataset_name dataset_path agentperf_client_dir agentperf_config trace_file custom_tokenizer use_chat_template
    reuse_http_connections command container_image env aiperf_package aiperf_args slow_down_sleep_time slow_down_wait_time`),
  profiling: words(`type extra_nsys_args nsys_trace trace_fork_before_exec capture_range_end nsys_library_paths prefill
    decode aggregated delay_secs duration_secs benchmark_duration_secs`),
  output: words('log_dir record_launch_plan'),
  health_check: words('max_attempts interval_seconds fatal_log_markers extra_fatal_log_patterns'),
  observability: words('enabled enable_otel otel_endpoint tachometer nsys'),
  telemetry: words(`enabled dcgm_exporter collect_interval_ms storage_subdir required clock_sync_check
    startup_timeout_seconds request_timeout_seconds collector_join_timeout_seconds cpu_power_exporter cpu_power`),
  host_setup: words('commands teardown nodes ignore_failure timeout_seconds'),
  post_eval: words('passthrough_env command'),
  identity: words('model container frameworks'),
  reporting: words('status ai_analysis s3'),
};
const recipeKeys = [
  ...Object.keys(blocks),
  ...words(`name schema engine environment container_mounts extra_mount srun_options sbatch_directives enable_config_dump
    setup_script services sweep`),
];

const clusterKeys = words(`cluster default_account default_partition default_time_limit gpus_per_node default_gpu_type
  network_interface visible_devices_env default_gpu_exporter use_gpus_per_node_directive use_segment_sbatch_directive
  use_exclusive_sbatch_directive use_het_jobs default_sbatch_directives default_health_check srtctl_root output_dir
  model_paths containers cloud default_mounts default_bash_preamble default_host_setup reporting telemetry
  nginx_raise_ulimit git_http_version preflight`);

const roleKeys = words(
  'nodes workers gpus srun_options env args extra_args engine container kv_events sidecar critical restart',
);

/** srtctl's engine-wide knobs, beside those in each engine's `options`. */
const srtctlKnobs: Partial<Record<EngineName, readonly string[]>> = {
  sglang: ['gpu_type'],
  vllm: ['failover'],
  trtllm: ['sequential_node_start', 'numa_cpu_bind'],
};

const frontendTypes = words(
  'dynamo sglang sglang-router vllm vllm-router trtllm_serve atomesh smg llm-d tilert-router none',
);

function* strangers(fields: JsonObject, known: readonly string[], prefix: string, effect: string): Iterable<Finding> {
  for (const key of Object.keys(fields)) {
    if (known.includes(key)) continue;
    const remedy = didYouMean(key, known) ?? 'Remove it, unless your srtctl is a fork that has it.';
    yield warning('unknown-srt-field', 'srt', `srt-slurm 2.x has no ${prefix}${key}, so srtctl ${effect}.`, remedy);
  }
}

/** Only warnings, since sites run forks and newer releases. */
export function* unknownSrtFields({ srt, cluster, deployment, stages }: Allocation): Iterable<Finding> {
  if (cluster.srtLayout === 'legacy') return;
  const refusal = 'refuses the recipe';
  yield* strangers(cluster.srt, clusterKeys, 'cluster setting ', 'ignores all of srtslurm.yaml');
  yield* strangers(srt, recipeKeys, 'field ', refusal);
  const { engine, engineOptions } = deployment;
  const knobs = [...engines[engine].options, ...(srtctlKnobs[engine] ?? [])];
  yield* strangers(engineOptions, knobs, 'field engine.', refusal);
  for (const [role, fields] of Object.entries(objectOf(srt.roles)))
    yield* strangers(objectOf(fields), roleKeys, `field roles.${role}.`, refusal);
  const { type } = objectOf(srt.frontend);
  if (type) yield* strangers({ [String(type)]: true }, frontendTypes, 'frontend type ', refusal);
  const given = [
    ...Object.entries(srt),
    ...stages.flatMap((stage) => (stage.kind === 'custom' ? [['benchmark', stage.fields] as const] : [])),
  ];
  for (const [block, fields] of given) {
    if (Object.hasOwn(blocks, block)) yield* strangers(objectOf(fields), blocks[block]!, `field ${block}.`, refusal);
  }
}
