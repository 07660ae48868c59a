import { layoutCall, reportIfRefused } from '../engines/checking.js';
import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { error, type Finding, note, type Report, warning } from '../finding.js';
import { gpuOf } from '../launch/placement.js';
import type { Parallelism, Role } from '../schema/deployment.js';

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

export function* layoutAgreement(allocation: Subject): Iterable<Finding> {
  for (const { role, layout, worldSize, spelling } of allocation.servers) {
    const changed = (Object.keys(sizeFlags) as (keyof Parallelism)[]).filter(
      (size) => layout[size] !== role.layout[size],
    );
    const sizes = (of: Parallelism): string => changed.map((size) => `${size} ${of[size]}`).join(', ');
    // vLLM's tp is a product, so it follows from whichever other size changed.
    const at = spelling(...changed.toReversed().flatMap((size) => sizeFlags[size])) ?? layoutCall(allocation);
    const spare = allocation.cluster.gpu ? role.gpus - worldSize : 0;
    if (spare !== 0) {
      yield (spare > 0 ? warning : error)(
        'world-size',
        at,
        `${role.name}'s flags make a worker use ${worldSize} GPUs, but it is given ${role.gpus}.`,
        spare > 0 ? 'The others lie idle.' : '',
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

function splitBlockReport(allocation: Subject, role: Role): Report {
  const engine = engines[allocation.deployment.engine];
  if (!engine.adaptsShards) return error;
  const vendor = gpuOf(allocation.cluster, role)?.vendor;
  return reportIfRefused(allocation, role, (release) => !engine.adaptsShards!(release, vendor)) ?? warning;
}

export function* modelShape(allocation: Subject): Iterable<Finding> {
  const { id, attentionHeads, kvHeads, expertWidth, quantBlock } = allocation.model;
  const at = layoutCall(allocation);
  for (const { role, layout } of allocation.servers) {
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
    if (kvHeads && Number.isInteger(attentionTp) && kvHeads % attentionTp !== 0 && attentionTp % kvHeads !== 0) {
      yield error(
        'model-shape',
        at,
        `${id} has ${kvHeads} KV heads, which ${role.name} can neither split nor copy evenly over ${attentionTp} ranks.`,
        'Use a tp that divides them or is a multiple of them.',
      );
    }
    if (expertWidth && quantBlock && Number.isInteger(expertTp) && (expertWidth / expertTp) % quantBlock !== 0) {
      yield splitBlockReport(allocation, role)(
        'model-shape',
        at,
        `${role.name} cuts experts ${expertWidth} wide over ${expertTp} ranks, which is no multiple of the quantisation block of ${quantBlock}.`,
        'Use a smaller tp, or expert parallelism.',
      );
    }
  }
}
