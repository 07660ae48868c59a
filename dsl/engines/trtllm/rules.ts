/** What TensorRT-LLM 1.x refuses, from the checks in its `llmapi/`, its mapping of ranks and its cache formatters. */
import { warning } from '../../finding.js';
import { numberOf, objectOf } from '../../flags/flag-set.js';
import { contextMargin, sweepsOf } from '../../sweeps.js';
import { blackwell } from '../capability.js';
import { largest } from '../checking.js';
import {
  chosen,
  disagreement,
  keepsWideCache,
  needsGpu,
  oneSidedCache,
  type Rule,
  type RuleTable,
  unevenExperts,
  type Worker,
  type Workers,
} from '../rules.js';

interface Derived {
  readonly budget: number;
  readonly chunks: boolean;
  readonly kvDtype: string | undefined;
  /** The places for experts, redundant ones included, under a load balancer. */
  readonly slots: number | undefined;
}

function derive({ flags, role: { extraArgs = [] } }: Worker): Derived {
  const words = extraArgs.flatMap((word) => word.replaceAll('-', '_').split('='));
  const given = words.indexOf('__max_num_tokens');
  return {
    budget: flags.number('max_num_tokens') ?? (given < 0 ? undefined : numberOf(words[given + 1])) ?? 8192,
    chunks: flags.on('enable_chunked_prefill') || words.includes('__enable_chunked_prefill'),
    kvDtype: chosen(flags.object('kv_cache_config').dtype?.toString().toLowerCase()),
    slots: numberOf(objectOf(flags.object('moe_config').load_balancer).num_slots),
  };
}

const blockOf = ({ flags }: Worker): number | undefined => numberOf(flags.object('kv_cache_config').tokens_per_block);
const transceiverOf = ({ flags }: Worker) => flags.object('cache_transceiver_config');

const workers: readonly Rule<Workers<Derived>>[] = [
  {
    code: 'token-budget',
    at: ['max_num_tokens', 'fixedSeq'],
    breach: ({ name, allocation, budget, chunks, layout }) => {
      if (name === 'decode' || chunks) return false;
      const isl = Math.max(0, ...sweepsOf(allocation).map((sweep) => sweep.isl));
      return (
        isl > budget * layout.dcp &&
        `${name}'s max_num_tokens is ${budget}, so TensorRT-LLM starts and then refuses prompts of ISL ${isl}. Raise it to ${Math.ceil(isl / layout.dcp) + contextMargin}, or set enable_chunked_prefill.`
      );
    },
  },
  {
    code: 'indivisible-layout',
    at: ['moe_tensor_parallel_size', 'layout'],
    breach: ({ name, flags, layout: { tp, ep, dwdp } }) => {
      const width = flags.number('moe_tensor_parallel_size') ?? -1;
      const isWhole =
        width > 0 && flags.get('moe_expert_parallel_size') ? width * ep === tp : tp % Math.max(width, ep) === 0;
      return (
        dwdp === 1 &&
        !isWhole &&
        `${name}'s ep of ${ep}${width > 0 ? ` times moe_tensor_parallel_size ${width}` : ''} does not make up its ${tp} ranks. Use an ep that divides ${tp}, and leave the other size out.`
      );
    },
  },
  {
    code: 'model-shape',
    at: ['moe_config'],
    breach: ({ name, slots, layout: { ep }, model: { experts = 1 } }) =>
      slots &&
      ep > 1 &&
      (slots % ep !== 0 || slots < experts) &&
      `${name}'s num_slots of ${slots} must hold every expert and divide by ep ${ep}. Make it ${Math.ceil(Math.max(slots, experts) / ep) * ep}.`,
  },
  {
    // Some of its MoE backends take uneven shares.
    code: 'model-shape',
    verdict: warning,
    at: ['layout'],
    breach: (worker) =>
      !worker.flags.object('moe_config').load_balancer &&
      unevenExperts(worker, worker.layout.ep, 0, "the load balancer's num_slots exceed them by"),
  },
  {
    code: 'flag-conflict',
    at: ['enable_lm_head_tp_in_adp'],
    breach: ({ name, flags }) =>
      flags.on('enable_lm_head_tp_in_adp') &&
      !flags.on('enable_attention_dp') &&
      `TensorRT-LLM refuses ${name}'s enable_lm_head_tp_in_adp without DP attention. Use dep, or drop the flag.`,
  },
  {
    code: 'flag-conflict',
    at: ['cuda_graph_config'],
    breach: ({ name, flags }) => {
      const { batch_sizes, max_batch_size } = flags.object('cuda_graph_config');
      const [listed, most] = [largest(batch_sizes), largest(max_batch_size)];
      return (
        listed > 0 &&
        most > 0 &&
        listed !== most &&
        `TensorRT-LLM refuses ${name}'s graphs: batch_sizes ends at ${listed}, and max_batch_size is ${most}. Keep one of the two.`
      );
    },
  },
  {
    // For some checkpoints it falls back on another backend.
    code: 'gpu-generation',
    verdict: warning,
    at: ['moe_config'],
    breach: (worker) =>
      worker.flags.object('moe_config').backend === 'TRTLLM' && needsGpu(worker, 'MoE backend TRTLLM', [blackwell]),
  },
];

const transfers: readonly Rule<Workers<Derived>>[] = [
  {
    code: 'kv-mismatch',
    at: ['kv_cache_config'],
    breach: ({ prefill, kvDtype }) => disagreement('kv_cache_config.dtype', prefill?.kvDtype, kvDtype),
  },
  {
    code: 'kv-mismatch',
    at: ['kv_cache_config'],
    breach: ({ prefill, kvDtype, model }) =>
      prefill && keepsWideCache(model) && oneSidedCache('kv_cache_config.dtype', model, prefill.kvDtype, kvDtype),
  },
  {
    code: 'kv-mismatch',
    verdict: warning,
    at: ['kv_cache_config'],
    breach: ({ prefill, kvDtype, model }) =>
      prefill && !keepsWideCache(model) && oneSidedCache('kv_cache_config.dtype', model, prefill.kvDtype, kvDtype),
  },
  {
    // The transceiver that is written in Python can map between sizes.
    code: 'kv-mismatch',
    at: ['kv_cache_config'],
    breach: (decode) =>
      decode.prefill &&
      transceiverOf(decode).transceiver_runtime !== 'PYTHON' &&
      disagreement('kv_cache_config.tokens_per_block', blockOf(decode.prefill), blockOf(decode)),
  },
  {
    code: 'kv-mismatch',
    at: ['cache_transceiver_config'],
    breach: ({ prefill, transfer }) => disagreement('The transceiver', prefill?.transfer, transfer),
  },
];

export const table: RuleTable<Derived> = {
  derive,
  rules: [...workers, ...transfers],
  holdsIn: (image) => /tensorrt-?llm[/+_-](release|runtime)[:+_-]v?\d+\.\d+\.\d+/.test(image),
};
