import { clusters } from '../../dsl/catalogue/clusters.js';
import type { Cluster, Gpu } from '../../dsl/schema/cluster.js';
import { count, name as fileName } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { Identifiers, wordsOf } from '../emit/identifiers.js';

export interface ClusterChoice {
  readonly name: string;
  readonly gpu: Gpu;
  /** Its export in the site file. */
  readonly identifier: string;
  /** The built-in cluster that it is, or starts from. */
  readonly profile?: Cluster;
  /** What it changes in that one or, without one, all its facts. */
  readonly options: object;
}

const builtIn = Object.values(clusters).map(({ facts }) => facts);

/**
 * Chooses each recipe's cluster: the one asked for, else its master entry's runner, else the one named after its GPU.
 * Each cluster has one folder and one cluster file, so nodes of another size become a cluster of their own.
 */
export class ClusterChooser {
  readonly #firstGpu = new Map<string, Gpu>();

  readonly #identifiers = new Identifiers(['images', 'base', 'benchmark']);
  readonly #exports = new Map<string, string>();

  constructor(private readonly asked?: string) {}

  choose(fields: Fields, runner?: string): ClusterChoice {
    const choice = this.#facts(fields, runner);
    const identifier = this.#exports.get(choice.name) ?? this.#identifiers.claimSpaced(wordsOf(choice.name), 'site');
    this.#exports.set(choice.name, identifier);
    return { ...choice, identifier };
  }

  #facts(fields: Fields, runner?: string): Omit<ClusterChoice, 'identifier'> {
    const type = fields.take('resources.gpu_type', fileName)?.toLowerCase();
    const stated = fields.take('resources.gpus_per_node', count);
    const ofRunner = builtIn.find((one) => one.runner === `cluster:${runner?.replace(/^cluster:/, '')}`);
    const name =
      this.asked ??
      (ofRunner && ofRunner.gpu?.type === (type ?? ofRunner.gpu?.type) ? ofRunner.name : type) ??
      fields.refuse('resources.gpu_type', 'is missing. Add it, or name the cluster with --cluster.');

    const profile = builtIn.find((one) => one.name === name);
    const { gpu: known, dramMib } = profile ?? {};
    if (!known) return this.#own(name, type ?? name.toLowerCase(), stated ?? 4);
    if (type && type !== known.type) {
      fields.warn(
        'other-gpu',
        'resources.gpu_type',
        `is ${type}, but ${name} has ${known.type}. Check the image and flags.`,
      );
    }
    const perNode = stated ?? known.perNode;
    if (perNode === known.perNode) return { name, gpu: known, profile, options: {} };
    if (perNode > known.perNode) {
      const remedy = `It is imported for a cluster of its own, ${name}-${perNode}gpu. Unless you have such nodes, correct it.`;
      const complaint = `is ${perNode}, but the nodes of ${name} have ${known.perNode}, so Slurm refuses the job there.`;
      fields.warn('too-many-gpus', 'resources.gpus_per_node', `${complaint} ${remedy}`);
    }
    // Part of a node has that part of its memory to offload to.
    const share = dramMib && perNode < known.perNode ? Math.floor((dramMib * perNode) / known.perNode) : undefined;
    const changes = { name: `${name}-${perNode}gpu`, gpu: { perNode }, dramMib: share };
    return { name: changes.name, gpu: { ...known, perNode }, profile, options: changes };
  }

  #own(wanted: string, type: string, perNode: number): Omit<ClusterChoice, 'identifier'> {
    const gpu: Gpu = { type, vendor: /^mi\d/.test(type) ? 'amd' : 'nvidia', perNode };
    const first = this.#firstGpu.get(wanted) ?? gpu;
    this.#firstGpu.set(wanted, first);
    const parts = [wanted, type !== first.type && type, perNode !== first.perNode && `${perNode}gpu`];
    const name = parts.filter(Boolean).join('-');
    const arch = /^(gb|gh|vr)/.test(type) ? 'aarch64' : undefined;
    return { name, gpu, options: { name, gpu, arch } };
  }
}
