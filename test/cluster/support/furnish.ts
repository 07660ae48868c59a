import { join } from 'node:path';
import { localWeights } from '../../../dsl/launch/paths.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { Slurm } from './slurm.js';

const weights = { 'config.json': '{}', 'tokenizer_config.json': '{}', 'pytorch_model.bin': 'stand-in' };
const revision = '0'.repeat(40);

// Existing things are left alone, so a test can set up its own first. Concurrent tests take turns.
const script = `
exec 9>/slurm/furnish.lock && flock 9
make_file() { [[ -e $1 ]] || { mkdir -p "\${1%/*}" && printf %s "$2" >"$1"; }; }
make_folder() { [[ -e $1 || $1 =~ ^/(etc|sys|usr)/ ]] || mkdir -p "$1"; }
make_partition() { scontrol show partition "$1" >/dev/null || scontrol create PartitionName="$1" Nodes=ALL; }
make_interface() {
  [[ ! -e /sys/class/net/$1 ]] || return 0
  for host in /slurm/node*.host; do
    printf '%s\\n' "link add $1 up type bridge" "address add 10.77.0.\${host//[^0-9]/}/32 dev $1" |
      nsenter --target "$(<"$host")" --net ip -batch -
  done
  make_file "/sys/class/net/$1/operstate" up
}
while (($#)); do "make_$1" "$2" "$3" || exit; shift 3; done`;

/** Gives the cluster what an allocation's profile says that its site has: partitions, devices, folders and weights. */
export async function furnish(slurm: Slurm, allocations: readonly Allocation[], project: string): Promise<void> {
  const needs = new Map(allocations.flatMap(needsOf).map((need) => [need.join(' '), need]));
  const args = [...needs.values()].flatMap(([kind, name, content = '']) => [kind, name, content]);
  await slurm.run('bash', ['-c', script, 'furnish', ...args], { cwd: project });
}

type Need = [kind: 'file' | 'folder' | 'partition' | 'interface', name: string, content?: string];

function needsOf(allocation: Allocation): Need[] {
  const { cluster, deployment, slurm } = allocation;
  const { network, paths } = cluster;
  const partitions = [slurm, cluster.slurm, ...Object.values(cluster.hardware)].flatMap(
    ({ partition }) => partition?.split(',') ?? [],
  );
  const folders = [...cluster.mounts, ...deployment.mounts].map(({ host }) => host);
  const each = (kind: Need[0], names: (string | undefined)[]) =>
    names.filter((name) => name !== undefined).map((name): Need => [kind, name]);
  return [
    ...each('partition', partitions),
    ...each('interface', [network.interface]),
    ...each('folder', [...folders, paths.hubCache ?? paths.bareHubCache]),
    ...each('file', [paths.inferencex && `${paths.inferencex}/utils/bench_serving/benchmark_serving.py`]),
    ...each('file', [paths.inferencex && `${paths.inferencex}/utils/evals/gsm8k.yaml`]),
    ...network.rdmaDevices.map((name): Need => ['file', `/sys/class/infiniband/${name}/ports/1/state`, '4: ACTIVE\n']),
    ...modelNeeds(allocation),
  ];
}

function modelNeeds(allocation: Allocation): Need[] {
  const { cluster, model } = allocation;
  const inFolder = (folder: string) =>
    Object.entries(weights).map(([name, content]): Need => ['file', `${folder}/${name}`, content]);
  const local = localWeights(allocation);
  if (local) return local.endsWith('.gguf') ? [['file', local, 'GGUF']] : inFolder(local);
  const { hubCache, bareHubCache } = cluster.paths;
  const cache = hubCache ? join(hubCache, 'hub') : bareHubCache;
  if (!cache) return [];
  const cached = join(cache, `models--${model.id.replace('/', '--')}`);
  return [['file', `${cached}/refs/main`, revision], ...inFolder(`${cached}/snapshots/${revision}`)];
}
