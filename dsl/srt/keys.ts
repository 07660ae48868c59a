/** The keys of srt-slurm 2.x's schemas, and what srtctl assumes for those that a recipe leaves out. */
import { memoize } from '../flags/memoize.js';
import { dynamoKey, dynamoRepository } from '../frontends/dynamo/recipe.js';
import type { Json } from '../schema/values.js';
import { plainScalar } from './yaml/scalar.js';

export const words = (text: string): string[] => text.trim().split(/\s+/);

/** The keys of each block that is not free-form. `key=value` gives what srtctl assumes when a recipe leaves it out. */
const blocks = {
  model: 'path container precision stage_dir',
  resources: 'gpu_type gpus_per_node spread_workers=false het_jobs=false',
  slurm: 'account partition time_limit',
  roles: 'prefill decode agg',
  frontend: `type=dynamo placement.node=head args env container_image numa_bind worker_selection epp_config
    enable_multiple_frontends=true num_additional_frontends=9 ctx_router gen_router server_config_extra
    nginx_container=nginx:1.27.4 nginx_raise_ulimit nginx_keepalive_timeout
    nginx_session_affinity=false nginx_session_affinity_header=X-Dynamo-Session-ID`,
  [dynamoKey]: `install=true top_of_tree=false source.git=${dynamoRepository} request_plane=tcp event_plane
    sidecar sidecar_port sidecar_binary sidecar_startup_timeout sidecar_context_length sidecar_args`,
  benchmark: `type=manual placement.node=head colocate_with_frontend=true stream_output command container_image env
    isl osl concurrencies req_rate=inf random_range_ratio=0.8 num_prompts_mult=10 num_warmup_mult=2
    dataset_name=random dataset_path custom_tokenizer use_chat_template=true reuse_http_connections=false
    sweep num_examples max_tokens repeat num_threads max_context_length categories num_shots temperature top_p top_k
    num_requests concurrency prefix_ratios mooncake_workload ttft_threshold_ms itl_threshold_ms trace_file
    agentperf_client_dir agentperf_config aiperf_package aiperf_args slow_down_sleep_time slow_down_wait_time`,
  profiling: `type=none extra_nsys_args nsys_trace trace_fork_before_exec capture_range_end nsys_library_paths
    prefill decode aggregated delay_secs duration_secs benchmark_duration_secs`,
  output: 'log_dir record_launch_plan',
  health_check: 'max_attempts=180 interval_seconds=10 fatal_log_markers extra_fatal_log_patterns',
  observability: 'enabled=false enable_otel otel_endpoint tachometer.enabled=true nsys',
  telemetry: `enabled=false required=false collect_interval_ms=1000 storage_subdir=power dcgm_exporter clock_sync_check
    request_timeout_seconds=2 startup_timeout_seconds collector_join_timeout_seconds cpu_power_exporter cpu_power`,
  host_setup: 'commands teardown nodes ignore_failure timeout_seconds',
  post_eval: 'passthrough_env command',
  identity: 'model container frameworks',
  reporting: 'status ai_analysis s3',
};

const fields = [
  ...Object.entries(blocks).flatMap(([block, keys]) => words(keys).map((key) => `${block}.${key}`)),
  ...words(`name schema engine environment container_mounts extra_mount srun_options sbatch_directives
    enable_config_dump=true setup_script services sweep`),
].map((text) => text.split('=') as [field: string, assumed?: string]);

/** The keys of the recipe itself (the prefix `''`), or of a block (`frontend.`). A free-form block has none. */
export const recipeKeys = memoize((prefix: string): readonly string[] => {
  const inside = fields.filter(([field]) => field.startsWith(prefix));
  return [...new Set(inside.map(([field]) => field.slice(prefix.length).replace(/\..*/, '')))];
});

/** By dotted field. Spelling one of these out changes nothing. */
export const srtctlDefaults: Readonly<Record<string, Json>> = Object.fromEntries(
  fields.flatMap(([field, assumed]) => (assumed ? [[field, plainScalar(assumed)]] : [])),
);

export const clusterKeys = words(`cluster default_account default_partition default_time_limit gpus_per_node
  default_gpu_type network_interface visible_devices_env default_gpu_exporter use_gpus_per_node_directive
  use_segment_sbatch_directive use_exclusive_sbatch_directive use_het_jobs default_sbatch_directives default_health_check
  srtctl_root output_dir model_paths containers cloud default_mounts default_bash_preamble default_host_setup reporting
  telemetry nginx_raise_ulimit git_http_version preflight`);

export const roleKeys = words(
  'nodes workers gpus srun_options env args extra_args engine container kv_events sidecar critical restart',
);
