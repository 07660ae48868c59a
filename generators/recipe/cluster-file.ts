import { mapValues, merge, unlessEmpty } from '../../dsl/data.js';
import { hostPath } from '../../dsl/launch/text.js';
import type { Cluster } from '../../dsl/schema/cluster.js';
import { enrootReference, literal } from '../../dsl/srt/values.js';

/** srtctl's default exporter is NVIDIA's. */
const amdExporter = {
  kind: 'custom',
  container_image: 'docker://rocm/device-metrics-exporter:v1.5.2',
  command: '/home/amd/tools/entrypoint.sh',
  port: 5000,
  gpu_labels: { index: 'gpu_id', identity: 'serial_number' },
  gpu_metrics: {
    power: { metric: 'gpu_power_usage', scope: 'amd_device_metrics_exporter_gpu_power_usage' },
    gpu_util: { metric: 'gpu_gfx_activity' },
    temperature: { metric: 'gpu_junction_temperature' },
  },
};

/** The cluster's `srtslurm.yaml`. One key that its srtctl does not know makes it ignore the whole file. */
export function clusterFileOf(cluster: Cluster): object {
  const { gpu, slurm, paths } = cluster;
  const gres = gpu && { gres: `gpu:${gpu.perNode}`, 'typed-gres': `gpu:${gpu.type}:${gpu.perNode}` };
  const file = {
    cluster: cluster.name,
    default_account: slurm.account,
    default_partition: slurm.partition,
    gpus_per_node: gpu?.perNode,
    network_interface: cluster.network.interface,
    use_gpus_per_node_directive: slurm.gpuRequest === 'gpus-per-node',
    use_segment_sbatch_directive: slurm.segment,
    use_exclusive_sbatch_directive: slurm.exclusive ?? false,
    default_sbatch_directives: unlessEmpty({ gres: gres?.[slurm.gpuRequest as keyof typeof gres] }),
    model_paths: unlessEmpty(mapValues(paths.models, (path) => literal(hostPath(path), cluster))),
    containers: unlessEmpty(mapValues(cluster.imageAliases, enrootReference)),
    ...(gpu?.vendor === 'amd' &&
      cluster.srtLayout === 'schema2' && {
        visible_devices_env: 'ROCR_VISIBLE_DEVICES',
        default_gpu_exporter: amdExporter,
      }),
  };
  return merge(file, cluster.srt);
}
