import { reportIfRefused } from '../engines/checking.js';
import { error, type Finding, note, warning } from '../finding.js';
import { isBefore } from '../flags/image-version.js';
import { gpuOf } from '../launch/hardware.js';
import { isDirect } from '../launch/job.js';
import type { Allocation } from '../schema/allocation.js';
import type { EngineName, Parallelism } from '../schema/deployment.js';
import { type Server, serversOf } from '../servers.js';

export const layoutCall = ({ deployment }: Allocation): string => (deployment.roles.length > 1 ? 'disagg' : 'agg');

/** Each size's flags in SGLang, vLLM and TensorRT-LLM, to point at the one that was set by hand. */
const sizeFlags: Readonly<Record<keyof Parallelism, readonly string[]>> = {
  tp: ['tensor-parallel-size', 'tensor_parallel_size'],
  ep: ['moe-a2a-backend', 'ep-size', 'enable-expert-parallel', 'moe_expert_parallel_size'],
  dp: ['data-parallel-size', 'enable-dp-attention', 'attn-dp-size', 'enable_attention_dp'],
  pp: ['pipeline-parallel-size', 'pipeline_parallel_size'],
  dcp: ['decode-context-parallel-size', 'context_parallel_size'],
  pcp: ['attn-cp-size', 'prefill-context-parallel-size'],
  dwdp: ['dwdp-size', 'dwdp_config'],
};

export function* layoutAgreement(allocation: Allocation): Iterable<Finding> {
  for (const { role, layout, worldSize, spelling } of serversOf(allocation)) {
    const changed = (Object.keys(sizeFlags) as (keyof Parallelism)[]).filter(
      (size) => layout[size] !== role.layout[size],
    );
    const sizes = (of: Parallelism): string => changed.map((size) => `${size} ${of[size]}`).join(', ');
    // vLLM's tp is a product, so it follows from whichever other size changed.
    const at = spelling(...changed.toReversed().flatMap((size) => sizeFlags[size])) ?? layoutCall(allocation);
    if (allocation.cluster.gpu && worldSize !== role.gpus) {
      yield error(
        'world-size',
        at,
        `${role.name}'s flags make a worker use ${worldSize} GPUs, but it is given ${role.gpus}.`,
        'State the parallelism in the layout alone, which sets both.',
      );
    } else if (changed.length > 0) {
      yield error(
        'layout-contradicted',
        at,
        `${role.name} is declared and named with ${sizes(role.layout)}, but its flags make the engine run ${sizes(layout)}.`,
        'Change the layout to match, or drop the flag.',
      );
    }
  }
}

/** Each size that must divide so many ranks, and how to report one that does not. */
function splitsOf(
  engine: EngineName,
  { tp, dp, pcp, dwdp }: Parallelism,
): ['dp' | 'ep' | 'dcp', number, typeof error][] {
  // With PCP, vLLM's rule for DCP depends on the release.
  if (engine === 'vllm') return pcp === 1 ? [['dcp', tp / dp, error]] : [];
  const ranks = tp * pcp * dwdp;
  // SGLang asserts all but ep, which fails or not with the model.
  return engine === 'sglang'
    ? [
        ['dp', ranks, error],
        ['dcp', ranks, error],
        ['ep', ranks, warning],
      ]
    : [];
}

export function* indivisibleLayout(allocation: Allocation): Iterable<Finding> {
  for (const { role, layout } of serversOf(allocation)) {
    for (const [size, ranks, report] of splitsOf(allocation.deployment.engine, layout)) {
      if (ranks % layout[size] === 0) continue;
      yield report(
        'indivisible-layout',
        layoutCall(allocation),
        `${role.name} cannot split ${ranks} ranks evenly by ${size} ${layout[size]}. Use a ${size} that divides ${ranks}.`,
      );
    }
  }
}

export function* modelShape(allocation: Allocation): Iterable<Finding> {
  const { id, attentionHeads, expertWidth, quantBlock } = allocation.model;
  const at = layoutCall(allocation);
  for (const { role, layout } of serversOf(allocation)) {
    const attentionTp = layout.tp / layout.dp;
    const expertTp = layout.tp / layout.ep;
    if (attentionHeads === undefined && attentionTp > 1) {
      yield note(
        'model-shape',
        'model',
        `${id} gives no attentionHeads, so its layouts are not checked against its shape.`,
      );
    }
    if (attentionHeads && Number.isInteger(attentionTp) && attentionHeads % attentionTp !== 0) {
      yield error(
        'model-shape',
        at,
        `${id} has ${attentionHeads} attention heads, which ${role.name} cannot split over ${attentionTp} ranks.`,
        'Use a tp that divides them, or DP attention.',
      );
    }
    if (expertWidth && quantBlock && Number.isInteger(expertTp) && (expertWidth / expertTp) % quantBlock !== 0) {
      yield error(
        'model-shape',
        at,
        `${role.name} cuts experts ${expertWidth} wide over ${expertTp} ranks, which is no multiple of the quantisation block of ${quantBlock}.`,
        'Use a smaller tp, or expert parallelism.',
      );
    }
  }
}

/** How to report a dense model's replicas, and why. vLLM runs them as engines that know nothing of each other. */
function denseReplicasVerdict(allocation: Allocation, { role, layout, worldSize }: Server): [typeof error, string] {
  const perNode = gpuOf(allocation.cluster, role)?.perNode ?? worldSize;
  const replicaSize = worldSize / layout.dp;
  if (worldSize > perNode) {
    const servesOnEachNode = !isDirect(allocation.deployment) && replicaSize <= perNode;
    if (servesOnEachNode && replicaSize === perNode) return [error, 'cannot balance over one of them to a node'];
    // Only from 0.28 does a replica stop counting the other replicas' nodes as its own.
    const report = !servesOnEachNode && reportIfRefused(allocation, role, (release) => isBefore(release, '0.28.0'));
    if (report) return [report, 'cannot start them over several nodes before 0.28'];
  }
  return [warning, 'runs them as separate engines that share nothing'];
}

export function* denseModel(allocation: Allocation): Iterable<Finding> {
  const { id, dense } = allocation.model;
  if (!dense) return;
  for (const server of serversOf(allocation, 'vllm')) {
    const { role, layout, flags } = server;
    const workers = `tp(${layout.tp / layout.dp})${layout.dp > 1 ? `.workers(${role.workers * layout.dp})` : ''}`;
    if (flags.on('enable-expert-parallel')) {
      const cause = `${id} is dense, so vLLM refuses ${role.name}'s expert parallelism.`;
      yield error('dense-model', layoutCall(allocation), cause, `Use ${workers}.`);
    } else if (layout.dp > 1) {
      const [report, reason] = denseReplicasVerdict(allocation, server);
      const cause = `${role.name} has ${layout.dp} replicas of ${id}, which is dense, and vLLM ${reason}.`;
      yield report('dense-model', layoutCall(allocation), cause, `Use ${workers} in place of DP attention.`);
    }
  }
}

export function* kvMismatch(allocation: Allocation): Iterable<Finding> {
  const [prefill, decode] = serversOf(allocation, 'sglang');
  if (!prefill || !decode) return;
  for (const flag of ['page-size', 'kv-cache-dtype']) {
    const [sent, expected] = [prefill.flags.get(flag), decode.flags.get(flag)];
    // A model may choose its own value for a role that leaves it open.
    if (!sent || !expected || [sent, expected].includes('auto') || String(sent) === String(expected)) continue;
    yield error(
      'kv-mismatch',
      decode.spelling(flag),
      `${flag} is ${String(sent)} on prefill and ${String(expected)} on decode, so SGLang refuses the first transfer.`,
      'Set it once, for both roles.',
    );
  }
}
