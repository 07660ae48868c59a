import { factsOf } from '../allocation.js';
import { gpuOf } from '../launch/placement.js';
import { nodeCounts } from '../placement/place.js';
import type { Allocation } from '../schema/allocation.js';
import type { Parallelism } from '../schema/deployment.js';
import type { Stage } from '../schema/stage.js';
import { isReplay } from '../sweeps.js';

/** The like workers of one role. */
export interface Pool extends Parallelism {
  readonly workers: number;
  /** Physical, of all the workers. */
  readonly gpus: number;
  /** InferenceX also sets this for workers of one GPU, where `dp` is 1. */
  readonly dpAttention: boolean;
  readonly hardware?: string;
}

/** InferenceX spells aggregated serving as prefill workers, and a like decode role with none. */
export function poolsOf(allocation: Allocation): { readonly prefill: Pool; readonly decode: Pool } {
  const { roles } = allocation.deployment;
  const [prefill, decode] = roles.map((role): Pool => {
    // Read from the flags, since those are what the engine obeys.
    const { layout } = factsOf(allocation, role);
    // InferenceX wants the hardware of both roles or of neither.
    const hardware = roles.some((each) => each.hardware) ? gpuOf(allocation.cluster, role)?.type : undefined;
    return { ...layout, workers: role.workers, gpus: role.workers * role.gpus, dpAttention: layout.dp > 1, hardware };
  }) as [Pool, Pool?];
  return { prefill, decode: decode ?? { ...prefill, workers: 0, gpus: 0 } };
}

/** A pool in InferenceX's keys. */
export type Worker = Pick<Pool, 'tp' | 'pp' | 'ep' | 'hardware'> & {
  readonly 'num-worker': number;
  readonly 'dcp-size': number;
  readonly 'pcp-size': number;
  readonly 'dwdp-size'?: number;
  readonly 'dp-attn': boolean;
};

export function workerOf({ workers, tp, pp, dcp, pcp, dwdp, ep, dpAttention, hardware }: Pool): Worker {
  return {
    'num-worker': workers,
    tp,
    pp,
    'dcp-size': dcp,
    'pcp-size': pcp,
    ...(dwdp > 1 && { 'dwdp-size': dwdp }),
    ep,
    'dp-attn': dpAttention,
    ...(hardware && { hardware }),
  };
}

/** One job of InferenceX's matrix. A single-node row has a worker's fields at the top, and one concurrency. */
export type Row = Partial<Omit<Worker, 'num-worker'>> & {
  readonly image: string;
  readonly model: string;
  readonly 'model-prefix': string;
  readonly precision: string;
  readonly framework: string;
  readonly runner: string;
  readonly 'spec-decoding': string;
  readonly prefill?: Worker;
  readonly decode?: Worker;
  readonly conc: number | readonly number[];
  readonly 'exp-name': string;
  readonly isl?: number;
  readonly osl?: number;
  readonly 'max-model-len'?: number;
  readonly 'scenario-type'?: 'agentic-coding';
  readonly 'kv-offloading'?: 'none' | 'dram';
  readonly 'kv-offload-backend'?: { readonly name: string; readonly version?: string };
  readonly 'total-cpu-dram-gb'?: number;
  readonly duration?: number;
  readonly disagg?: boolean;
  readonly router?: { readonly name: string; readonly version?: string };
  readonly 'kv-p2p-transfer'?: string;
  readonly 'node-count'?: number;
  readonly power?: true;
  readonly 'require-power'?: true;
  readonly 'run-eval'?: boolean;
  readonly 'eval-only'?: true;
  readonly 'eval-framework'?: string;
  readonly 'eval-suite'?: string;
  readonly 'eval-conc'?: number;
  readonly 'eval-all-concs'?: true;
  readonly 'srt-recipe'?: string;
  readonly 'eval-srt-recipe'?: string;
  readonly 'recipe-fingerprint'?: string;
};

const agenticSeconds = 3600;

/** `8k1k`, as InferenceX names a pair of lengths. */
export function seqLenName(isl: number, osl: number): string {
  return (isl === 1024 || isl === 8192) && osl === 1024 ? `${isl / 1024}k1k` : `${isl}_${osl}`;
}

/** Whether a stage replays traces, or is an eval that vouches for one that does. */
export function isAgentic(stage: Stage): boolean {
  return isReplay(stage) || ('isl' in stage && stage.isl === 0);
}

function workerTag({ workers, tp, ep, dpAttention, dwdp }: Pool): string {
  return `${workers}x${tp}${ep > 1 ? `ep${ep}` : ''}${dpAttention ? 'dpa' : ''}${dwdp > 1 ? `dwdp${dwdp}` : ''}`;
}

function agenticName(allocation: Allocation, conc: readonly number[]): string {
  const { model, labels, deployment } = allocation;
  const { prefill, decode } = poolsOf(allocation);
  const offload = deployment.offload && `kvdram-${deployment.offload.backend}`;
  const point = `conc${conc.join('x')}`;
  const parts = labels.multinode
    ? [`p${workerTag(prefill)}`, `d${workerTag(decode)}`, point, offload]
    : [`tp${prefill.tp}`, point, offload ?? 'kvnone', labels.specDecoding !== 'none' && `spec-${labels.specDecoding}`];
  return [model.prefix, ...parts].filter(Boolean).join('_');
}

function agenticFields(allocation: Allocation, stage: Stage, conc: readonly number[]) {
  const { offload } = allocation.deployment;
  return {
    'exp-name': agenticName(allocation, conc),
    'scenario-type': 'agentic-coding',
    'kv-offloading': offload ? 'dram' : 'none',
    ...(offload && {
      'kv-offload-backend': { name: offload.backend, ...(offload.version && { version: offload.version }) },
    }),
    'total-cpu-dram-gb': offload?.dramGb ?? 0,
    duration: stage.kind === 'agentic' ? stage.durationSeconds : agenticSeconds,
  } as const;
}

function fixedFields({ model, labels, power }: Allocation, stage: Stage) {
  const lengths: { readonly isl?: unknown; readonly osl?: unknown } =
    stage.kind === 'custom' ? stage.fields : 'isl' in stage ? stage : {};
  const [isl, osl] = [Number(lengths.isl ?? 0), Number(lengths.osl ?? 0)];
  return {
    'exp-name': `${model.prefix}_${seqLenName(isl, osl)}`,
    isl,
    osl,
    'max-model-len': isl + osl + 256,
    ...(labels.multinode && power?.required && { 'require-power': true as const }),
    'run-eval': false,
  };
}

/** The row of a stage, with no eval marked. A single-node row takes the first of `conc`. */
export function rowOf(allocation: Allocation, stage: Stage, conc: readonly number[] = stage.conc): Row {
  const { cluster, model, labels, deployment } = allocation;
  const { prefill, decode } = poolsOf(allocation);
  const { 'num-worker': workers, ...layout } = workerOf(prefill);
  const image = deployment.roles.at(-1)?.image ?? '';
  const agentic = isAgentic(stage);
  return {
    image: cluster.imageAliases[image] ?? image,
    model: model.id,
    'model-prefix': model.prefix,
    precision: model.precision,
    framework: labels.framework,
    runner: labels.runner,
    'spec-decoding': labels.specDecoding,
    ...(labels.multinode
      ? { prefill: workerOf(prefill), decode: workerOf(decode), conc, 'node-count': nodeCounts(allocation).nodes }
      : { ...layout, conc: conc[0] ?? 0 }),
    ...((labels.multinode || !agentic) && { disagg: deployment.roles.length > 1 }),
    ...(labels.router && { router: labels.router }),
    ...(labels.kvTransfer && { 'kv-p2p-transfer': labels.kvTransfer }),
    ...(labels.multinode && allocation.power && { power: true }),
    ...(agentic ? agenticFields(allocation, stage, conc) : fixedFields(allocation, stage)),
  };
}
