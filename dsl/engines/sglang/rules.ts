/** What SGLang refuses, from the checks in its `server_args.py`, `arg_groups/`, attention registry and expert placement. */
import { error, warning } from '../../finding.js';
import { numberOf } from '../../flags/flag-set.js';
import { isBefore } from '../../flags/image-version.js';
import { isReplay } from '../../sweeps.js';
import { ampere, blackwell, desktopBlackwell, type Generation, hopper } from '../capability.js';
import { rankCap } from '../checking.js';
import {
  chosen,
  disagreement,
  indivisible,
  keepsWideCache,
  needsGpu,
  oneOf,
  oneSidedCache,
  type Rule,
  type RuleTable,
  unevenExperts,
  type Worker,
  type Workers,
} from '../rules.js';
import { derive, type Derived, isOn } from './derived.js';

type Judged = Workers<Derived>;
type Rules = readonly Rule<Judged>[];

export const moriBuffer = { variable: 'SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK', tokens: 4096 };
const megaMoeBuffer = 'SGLANG_OPT_DEEPGEMM_MEGA_MOE_NUM_MAX_TOKENS_PER_RANK';
const flashInferBuffer = 'SGLANG_FLASHINFER_NUM_MAX_DISPATCH_TOKENS_PER_RANK';

const topKVariable = 'SGLANG_OPT_USE_TOPK_V2';

const speculation = ['speculate', 'speculative-algorithm'];
const attentionFlags = ['prefill-attention-backend', 'decode-attention-backend', 'attention-backend'];

const layouts: Rules = [
  {
    code: 'indivisible-layout',
    verdict: error,
    at: ['layout'],
    breach: ({ name, layout: { tp, dp, dcp, pcp, dwdp } }) =>
      indivisible(name, tp * dwdp, 'dp', dp) || indivisible(name, tp * pcp * dwdp, 'dcp', dcp),
  },
  {
    // Whether this fails depends on the model.
    code: 'indivisible-layout',
    verdict: warning,
    at: ['layout'],
    breach: ({ name, layout: { tp, ep, pcp, dwdp } }) => indivisible(name, tp * pcp * dwdp, 'ep', ep),
  },
  {
    code: 'no-request-per-rank',
    verdict: error,
    at: ['max-running-requests'],
    breach: (worker) =>
      rankCap(worker) < 1 &&
      `SGLang divides ${worker.name}'s max-running-requests of ${worker.admission} by dp ${worker.layout.dp}, which leaves 0 per rank. Raise it to at least ${worker.layout.dp}.`,
  },
  {
    code: 'model-shape',
    at: ['ep-num-redundant-experts', 'layout'],
    breach: (worker) => {
      const flag = 'ep-num-redundant-experts';
      return unevenExperts(worker, worker.layout.ep, worker.flags.number(flag) ?? 0, flag);
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.17',
    at: ['layout'],
    breach: ({ name, layout: { tp, pp, dwdp }, flags, algorithm }) => {
      if (dwdp === 1) return false;
      const obstacles = {
        'on decode': name === 'decode',
        'over only some of the ranks': tp > 1,
        'in a pipeline': pp > 1,
        'with speculation': algorithm,
        'with enable-eplb': flags.on('enable-eplb'),
        'with enable-two-batch-overlap': flags.on('enable-two-batch-overlap'),
      };
      const obstacle = Object.entries(obstacles).find(([, isThere]) => isThere)?.[0];
      return obstacle && `SGLang refuses DWDP ${obstacle}. Give ${name} another layout.`;
    },
  },
  {
    code: 'flag-conflict',
    at: ['moe-dense-tp-size'],
    breach: ({ name, flags, layout, isRearranged }, release) => {
      const size = flags.number('moe-dense-tp-size');
      if (size === undefined || isRearranged || layout.dwdp > 1) return false;
      const sizes = isBefore(release, '0.5.13') ? [1] : [1, flags.size('tp-size')];
      return !sizes.includes(size) && `SGLang refuses ${name}'s moe-dense-tp-size of ${size}. Make it ${oneOf(sizes)}.`;
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.14',
    at: ['enable-prefill-cp'],
    breach: ({ name, flags, hasPrefillCp }) =>
      hasPrefillCp &&
      !flags.get('cp-strategy') &&
      `${name}'s enable-prefill-cp has no cp-strategy, which SGLang needs. Let .pcp() set both.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.10',
    at: ['enable-aiter-allreduce-fusion'],
    breach: ({ name, flags, layout }) =>
      layout.pcp > 1 &&
      flags.on('enable-aiter-allreduce-fusion') &&
      `SGLang refuses enable-aiter-allreduce-fusion with ${name}'s pcp. Drop one of the two.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.17',
    at: ['dcp-comm-backend'],
    breach: ({ name, flags, layout }) =>
      layout.dcp === 1 &&
      flags.text('dcp-comm-backend')?.endsWith('a2a') &&
      `${name} has no dcp, so SGLang refuses its dcp-comm-backend. Set that only on a role with .dcp().`,
  },
];

/** The runners that FlashInfer's all-to-all has gained, and when. */
const flashInferRunners = [
  ['0.5.9', 'flashinfer_cutlass'],
  ['0.5.13', 'flashinfer_cutedsl'],
  ['0.5.15', 'flashinfer_trtllm_routed'],
  ['0.5.19', 'flashinfer_trtllm'],
  ['0.5.19', 'deep_gemm'],
] as const;

/** Beside an all-to-all backend, SGLang picks no runner for these. */
const picksNoRunner = /^(DeepseekV3|GlmMoeDsa|Qwen3_5Moe)/;

const experts: Rules = [
  {
    code: 'flag-conflict',
    from: '0.5.13',
    at: ['moe-a2a-backend'],
    breach: ({ name, a2a, layout: { tp, dp }, isRearranged }, release) =>
      a2a === 'flashinfer' &&
      !isRearranged &&
      (dp === 1 || (dp < tp && isBefore(release, '0.5.23'))) &&
      `FlashInfer's all-to-all needs DP attention over all ranks, and ${name} has dp ${dp} of ${tp}. Use dep(${tp}), or another moe-a2a-backend.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.9',
    at: ['moe-runner-backend', 'moe-a2a-backend'],
    breach: ({ name, a2a, runner, flags, model }, release) => {
      if (a2a !== 'flashinfer') return false;
      const runners: string[] = flashInferRunners.flatMap(([since, each]) => (isBefore(release, since) ? [] : each));
      const isNone =
        isBefore(release, '0.5.19') &&
        picksNoRunner.test(model.architecture ?? '') &&
        flags.text('quantization') !== 'mxfp8';
      return (
        (runner ? !runners.includes(runner) : isNone) &&
        `FlashInfer's all-to-all does not work with ${name}'s MoE runner, ${runner ?? 'auto'}. Set moe-runner-backend to ${oneOf(runners)}.`
      );
    },
  },
  {
    code: 'flag-conflict',
    at: ['moe-runner-backend'],
    breach: ({ name, runner, flags }, release) => {
      const isWhole = runner === 'flashinfer_cutedsl' && !isBefore(release, '0.5.11') && isBefore(release, '1.0.0');
      if (!isWhole && runner !== 'flashinfer_cutlass') return false;
      const [ep, ranks] = [flags.size('ep-size'), flags.size('tp-size')];
      return (
        ep > 1 && ep !== ranks && `${runner} takes an ep of 1 or ${ranks}, and ${name} has ${ep}. Use one of those.`
      );
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.11',
    at: ['moe-runner-backend'],
    breach: ({ name, runner, flags, a2a }) =>
      runner === 'flashinfer_cutedsl' &&
      flags.get('moe-a2a-backend') !== undefined &&
      !['none', 'deepep', 'flashinfer', 'megamoe'].includes(a2a) &&
      `${runner} does not work with ${name}'s moe-a2a-backend, ${a2a}. Use deepep or flashinfer.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.17',
    at: ['deepep-mode'],
    breach: ({ name, runner, flags, a2a }) =>
      runner === 'flashinfer_cutedsl' &&
      a2a === 'deepep' &&
      flags.text('deepep-mode') === 'normal' &&
      `${runner} does not work with ${name}'s deepep-mode, normal. Use low_latency.`,
  },
  {
    code: 'flag-conflict',
    at: ['moe-runner-backend'],
    breach: ({ name, runner, flags, isV4 }, release) =>
      (runner === 'flashinfer_cutlass' || (runner === 'flashinfer_cutedsl' && !isV4 && !isBefore(release, '0.5.11'))) &&
      flags.text('quantization') === 'fp8' &&
      `${runner} has no kernels for ${name}'s quantization, fp8. Choose another moe-runner-backend.`,
  },
  {
    code: 'flag-conflict',
    at: ['moe-runner-backend'],
    breach: ({ name, runner, flags }) =>
      runner === 'cutlass' &&
      flags.text('quantization') === 'fp8' &&
      flags.size('ep-size') > 1 &&
      `The cutlass runner refuses ${name}'s expert parallelism with fp8. Choose another moe-runner-backend.`,
  },
  {
    code: 'flag-conflict',
    at: ['enable-eplb'],
    breach: ({ name, flags, layout, a2a, isRearranged }) =>
      flags.on('enable-eplb') &&
      layout.ep * layout.dwdp === 1 &&
      a2a === 'none' &&
      !isRearranged &&
      `${name} has no expert parallelism for enable-eplb to balance, so SGLang refuses it. Use tep or dep, or drop the flag.`,
  },
  {
    code: 'flag-conflict',
    at: ['enable-two-batch-overlap'],
    breach: ({ name, flags, layout, a2a, isRearranged }, release) =>
      flags.on('enable-two-batch-overlap') &&
      a2a === 'none' &&
      !isRearranged &&
      layout.dwdp === 1 &&
      (layout.dp === 1 || isBefore(release, '0.5.15')) &&
      `SGLang refuses ${name}'s enable-two-batch-overlap without a moe-a2a-backend. Set one, or from 0.5.15 use DP attention.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.21',
    at: ['enable-two-batch-overlap', 'enable-single-batch-overlap'],
    breach: ({ name, flags }) =>
      flags.text('moe-a2a-backend') === 'megamoe' &&
      (flags.on('enable-two-batch-overlap') || flags.on('enable-single-batch-overlap')) &&
      `SGLang refuses ${name}'s batch overlap with megamoe. Drop one of the two.`,
  },
  {
    code: 'token-budget',
    from: '0.5.9',
    at: [moriBuffer.variable, 'chunked-prefill-size'],
    breach: ({ name, a2a, chunk = 0, env }) => {
      const buffer = numberOf(env[moriBuffer.variable]) ?? moriBuffer.tokens;
      return (
        a2a === 'mori' &&
        chunk > buffer &&
        `SGLang will not start: each ${name} rank takes chunks of ${chunk} tokens, and MoRI's buffer holds ${buffer}. Raise ${moriBuffer.variable} to ${chunk}, or lower chunked-prefill-size.`
      );
    },
  },
  {
    code: 'token-budget',
    from: '0.5.17',
    at: [megaMoeBuffer, 'chunked-prefill-size'],
    breach: ({ name, isV4, chunk, flags, env, layout, generation }, release) => {
      if (!isV4 || !chunk || flags.text('moe-a2a-backend') !== 'megamoe' || generation === 'rocm' || layout.pp > 1)
        return false;
      const buffer = numberOf(env[megaMoeBuffer]) ?? (isBefore(release, '0.5.18') ? 1024 : 8192);
      const tokens = Math.ceil(chunk / (flags.on('enable-prefill-cp') ? flags.size('tp-size') : 1));
      return (
        tokens > buffer &&
        `SGLang will not start: each ${name} rank takes ${tokens} tokens of a chunk, and megamoe's buffer holds ${buffer}. Raise ${megaMoeBuffer} to ${tokens}, or lower chunked-prefill-size.`
      );
    },
  },
  {
    code: 'token-budget',
    from: '0.5.13',
    before: '0.5.22',
    at: [flashInferBuffer, 'max-prefill-tokens', 'moe-a2a-backend'],
    breach: ({ name, a2a, runner, flags, env, layout }) => {
      if (a2a !== 'flashinfer' || runner !== 'flashinfer_cutedsl' || name === 'decode') return false;
      const tokens = Math.ceil((flags.number('max-prefill-tokens') ?? 16_384) / layout.ep);
      const buffer = numberOf(env[flashInferBuffer]) ?? 1024;
      return (
        tokens > buffer &&
        `SGLang will not start: each ${name} rank takes ${tokens} of max-prefill-tokens, and FlashInfer's buffer holds ${buffer}. Raise ${flashInferBuffer} to ${tokens}.`
      );
    },
  },
];

function speculatesInPipeline({ name, algorithm, layout, env }: Judged, release: string): boolean {
  if (isBefore(release, '0.5.21')) return false;
  if (isOn(env, 'SGLANG_ENABLE_PP_SPEC')) return algorithm === 'EAGLE' && name === 'agg' && layout.dp === 1;
  const draftsBlocks = algorithm === 'DSPARK' || (algorithm === 'DFLASH' && !isBefore(release, '1.0.0'));
  return name === 'prefill' && (algorithm === 'EAGLE' || draftsBlocks);
}

const draftsTree = ({ algorithm = '', flags }: Judged): boolean =>
  /^(EAGLE3?|STANDALONE)$/.test(algorithm) && flags.size('speculative-eagle-topk') > 1;

const drafts: Rules = [
  {
    code: 'speculation-layout',
    at: speculation,
    breach: (worker, release) =>
      worker.algorithm &&
      worker.layout.pp > 1 &&
      !speculatesInPipeline(worker, release) &&
      `SGLang refuses ${worker.name}'s ${worker.algorithm} speculation with pp ${worker.layout.pp}. Drop one of the two. From 0.5.21 it allows EAGLE and DSPARK on prefill, and EAGLE on aggregated workers with SGLANG_ENABLE_PP_SPEC=1.`,
  },
  {
    code: 'speculation-layout',
    at: speculation,
    breach: ({ name, algorithm, layout }) =>
      algorithm === 'STANDALONE' &&
      layout.dp > 1 &&
      `SGLang refuses a standalone draft model with ${name}'s DP attention. Use a layout without it, or the method mtp or eagle3.`,
  },
  {
    code: 'speculation-layout',
    from: '0.5.11',
    before: '0.5.20',
    at: speculation,
    breach: ({ name, algorithm, layout }) =>
      algorithm === 'DFLASH' &&
      layout.dp > 1 &&
      `Before 0.5.20, SGLang refuses DFLASH with ${name}'s DP attention. Drop one of the two.`,
  },
  {
    code: 'speculation-layout',
    from: '0.5.15',
    before: '0.5.17',
    at: speculation,
    breach: ({ name, algorithm, layout, gpu }) =>
      algorithm &&
      layout.dcp > 1 &&
      gpu?.vendor === 'nvidia' &&
      `Before 0.5.17, SGLang refuses speculation with ${name}'s dcp on NVIDIA GPUs. Drop one of the two.`,
  },
  {
    code: 'speculation-layout',
    from: '0.5.17',
    at: attentionFlags,
    breach: ({ name, algorithm, layout, attention }) =>
      algorithm &&
      layout.dcp > 1 &&
      attention[1] === 'trtllm_mla' &&
      `trtllm_mla cannot verify drafts under ${name}'s dcp. Choose another decode-attention-backend.`,
  },
  {
    code: 'speculation-layout',
    from: '0.5.17',
    before: '1.0.0',
    at: speculation,
    breach: ({ name, algorithm, layout, hasHiCache }, release) =>
      algorithm &&
      hasHiCache &&
      layout.dcp > 1 &&
      (algorithm !== 'DSPARK' || isBefore(release, '0.5.18')) &&
      `SGLang refuses ${algorithm} speculation with both HiCache and dcp on ${name}. Drop one of the three.`,
  },
  {
    code: 'speculation-layout',
    from: '0.5.16',
    before: '0.5.22',
    at: speculation,
    breach: ({ name, algorithm, layout }) =>
      algorithm === 'DSPARK' &&
      layout.dp > 1 &&
      layout.pcp > 1 &&
      `SGLang refuses DSPARK with both DP attention and pcp on ${name}. Drop one of the three.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.16',
    at: ['enable-dp-lm-head', ...speculation],
    breach: ({ name, algorithm, layout, flags }) =>
      algorithm === 'DSPARK' &&
      layout.dp > 1 &&
      !flags.on('enable-dp-lm-head') &&
      `SGLang refuses DSPARK with ${name}'s DP attention unless enable-dp-lm-head is on. Turn it on.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.16',
    before: '0.5.23',
    at: ['moe-a2a-backend'],
    breach: ({ name, algorithm, layout, a2a }, release) => {
      if (algorithm !== 'DSPARK' || layout.dp === 1) return false;
      const count = isBefore(release, '0.5.18') ? 1 : isBefore(release, '0.5.21') ? 2 : 3;
      const backends = ['none', 'megamoe', 'mori'].slice(0, count);
      return (
        !backends.includes(a2a) &&
        `SGLang refuses DSPARK with DP attention and ${a2a} on ${name}. Make moe-a2a-backend ${oneOf(backends)}.`
      );
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.16',
    at: ['speculative-num-draft-tokens'],
    breach: ({ name, algorithm, flags }) => {
      if (algorithm !== 'DSPARK') return false;
      const [block, tokens] = [
        flags.number('speculative-dspark-block-size'),
        flags.number('speculative-num-draft-tokens'),
      ];
      return (
        block &&
        tokens &&
        tokens !== block + 1 &&
        `DSPARK verifies a block of ${block} as ${block + 1} tokens, and ${name}'s speculative-num-draft-tokens is ${tokens}. Let .speculate() set both.`
      );
    },
  },
  {
    code: 'flag-conflict',
    at: ['speculative-eagle-topk', 'speculative-num-draft-tokens'],
    breach: ({ name, algorithm = '', flags }) =>
      /^(EAGLE3?|STANDALONE)$/.test(algorithm) &&
      !flags.get('speculative-num-steps') &&
      !flags.on('speculative-adaptive') &&
      Boolean(flags.get('speculative-eagle-topk') ?? flags.get('speculative-num-draft-tokens')) &&
      `SGLang refuses ${name}'s other draft sizes without speculative-num-steps. Let .speculate() set them all.`,
  },
  {
    code: 'flag-conflict',
    at: ['speculative-eagle-topk'],
    breach: (worker, release) => {
      if (!draftsTree(worker)) return false;
      const { name, attention, flags, isV4 } = worker;
      const backend = flags.text('attention-backend');
      const walksPages = ['flashinfer', 'fa3', ...(isBefore(release, '0.5.13') ? [] : ['triton'])];
      const isPaged = backend && flags.size('page-size') > 1 && !walksPages.includes(backend);
      const obstacle = isV4
        ? 'DeepSeek-V4'
        : attention.includes('trtllm_mha')
          ? 'trtllm_mha'
          : isPaged && `pages in ${backend}`;
      return obstacle && `SGLang refuses ${name}'s speculative-eagle-topk above 1 with ${obstacle}. Make it 1.`;
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.11',
    before: '0.5.23',
    at: ['disaggregation-decode-enable-radix-cache'],
    breach: ({ name, algorithm, hasRadixCache }, release) =>
      name === 'decode' &&
      algorithm &&
      hasRadixCache &&
      (algorithm !== 'DSPARK' || isBefore(release, '0.5.21')) &&
      `SGLang refuses a radix cache on decode with ${algorithm} speculation. Drop one of the two.`,
  },
];

const caches: Rules = [
  {
    code: 'offload-without-cache',
    verdict: error,
    at: ['disable-radix-cache', 'enable-hierarchical-cache'],
    breach: ({ name, hasHiCache, prefixCaching }) =>
      name !== 'decode' &&
      hasHiCache &&
      !prefixCaching &&
      `${name} offloads a prefix cache that is turned off, so SGLang will not start. Leave prefix caching on, or drop the offload.`,
  },
  {
    code: 'offload-without-cache',
    at: ['enable-hierarchical-cache'],
    breach: ({ name, hasHiCache, hasRadixCache }) =>
      name === 'decode' &&
      hasHiCache &&
      !hasRadixCache &&
      'SGLang turns the prefix cache off on decode, and then refuses enable-hierarchical-cache. Set that on prefill alone, or add disaggregation-decode-enable-radix-cache.',
  },
  {
    code: 'flag-conflict',
    at: ['disaggregation-decode-enable-offload-kvcache'],
    breach: ({ name, flags }, release) =>
      flags.on('disaggregation-decode-enable-offload-kvcache') &&
      (name !== 'decode' || (!flags.get('hicache-storage-backend') && !isBefore(release, '0.5.10'))) &&
      `SGLang refuses ${name}'s disaggregation-decode-enable-offload-kvcache. Set it on decode alone, with a hicache-storage-backend.`,
  },
  {
    code: 'token-budget',
    at: ['chunked-prefill-size'],
    breach: ({ name, chunk, flags, layout, isV4, isSparse }) => {
      if (!chunk || isSparse) return false;
      // Several backends replace a larger page with one of 64.
      const page = isV4 ? 256 : Math.min(flags.size('page-size'), 64);
      return (
        chunk % page !== 0 &&
        `SGLang will not start: ${name}'s chunks of ${chunk} tokens for each rank are not whole pages. Make chunked-prefill-size a multiple of ${Math.max(page, flags.size('page-size')) * layout.dp}.`
      );
    },
  },
  {
    code: 'flag-conflict',
    at: ['kv-cache-dtype'],
    breach: ({ name, kvDtype, attention: [, backend], isSparse }, release) => {
      if (!kvDtype || isSparse) return false;
      const dtypes: Readonly<Record<string, readonly string[] | false>> = {
        trtllm_mla: ['fp8_e4m3', 'bf16', ...(isBefore(release, '0.5.21') ? ['fp4_e2m1'] : [])],
        tokenspeed_mla: isBefore(release, '0.5.23') && ['fp8_e4m3'],
        cutedsl_mla: ['fp8_e4m3', 'bf16', 'bfloat16'],
      };
      const taken = dtypes[backend ?? ''];
      return (
        taken &&
        !taken.includes(kvDtype) &&
        `${backend} refuses ${name}'s kv-cache-dtype, ${kvDtype}. Use ${oneOf(taken)}.`
      );
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.16',
    at: ['enable-dsa-cache-layer-split'],
    breach: ({ name, flags, hasPrefillCp, layout, transfer = 'mooncake' }, release) =>
      flags.on('enable-dsa-cache-layer-split') &&
      (name !== 'prefill' ||
        !hasPrefillCp ||
        flags.text('cp-strategy') !== 'interleave' ||
        layout.pp > 1 ||
        (transfer !== 'mooncake' && isBefore(release, '1.0.0'))) &&
      `SGLang refuses ${name}'s enable-dsa-cache-layer-split. It needs a prefill role with interleaved pcp, no pp and Mooncake transfer.`,
  },
];

const strategyFlags = ['mamba-radix-cache-strategy', 'mamba-scheduler-strategy'];

/** For models with linear attention, whose state the prefix cache must keep too. */
const hybrids: Rules = [
  {
    code: 'flag-conflict',
    from: '0.5.14',
    at: strategyFlags,
    breach: ({ name, flags, strategy, hasRadixCache }) =>
      strategy === 'no_buffer' &&
      hasRadixCache &&
      (flags.size('page-size') > 1 || !flags.on('disable-overlap-schedule')) &&
      `${name}'s no_buffer strategy needs disable-overlap-schedule and a page-size of 1. Set those, or use extra_buffer.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.10',
    before: '0.5.14',
    at: strategyFlags,
    breach: ({ name, strategy, prefixCaching }) =>
      strategy?.startsWith('extra_buffer') &&
      !prefixCaching &&
      `Before 0.5.14, SGLang refuses ${name}'s ${strategy} strategy with prefix caching off. Leave the strategy out.`,
  },
  {
    code: 'model-setting',
    from: '0.5.10',
    before: '0.5.14',
    at: speculation,
    breach: ({ name, strategy, algorithm, hasRadixCache, gpu, model }) =>
      (strategy === 'auto' || strategy === 'no_buffer') &&
      algorithm &&
      hasRadixCache &&
      gpu?.vendor === 'nvidia' &&
      `Before 0.5.14, SGLang refuses ${name}'s speculation beside a prefix cache for ${model.id}. Set mamba-scheduler-strategy to extra_buffer.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.13',
    before: '0.5.17',
    at: strategyFlags,
    breach: ({ name, strategy, algorithm, hasRadixCache }) =>
      strategy === 'extra_buffer_lazy' &&
      hasRadixCache &&
      algorithm &&
      `Before 0.5.17, SGLang refuses ${name}'s speculation with extra_buffer_lazy. Use extra_buffer.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.17',
    at: strategyFlags,
    breach: ({ name, strategy, hasRadixCache }, release) =>
      strategy === 'extra_buffer_lazy' &&
      hasRadixCache &&
      (name === 'decode' || (name === 'prefill' && isBefore(release, '1.0.0'))) &&
      `SGLang refuses extra_buffer_lazy on ${name}. Use extra_buffer.`,
  },
  {
    code: 'flag-conflict',
    at: ['mamba-track-interval'],
    breach: ({ name, strategy, hasRadixCache, flags }) => {
      if (!strategy?.startsWith('extra_buffer') || !hasRadixCache) return false;
      const [interval = 256, page] = [flags.number('mamba-track-interval'), flags.size('page-size')];
      return (
        interval % page !== 0 &&
        `SGLang refuses ${name}'s mamba-track-interval of ${interval}. Make it a multiple of the page-size, ${page}.`
      );
    },
  },
  {
    code: 'flag-conflict',
    from: '0.5.17',
    at: ['enable-linear-replayssm-spec'],
    breach: ({ name, flags }) =>
      name === 'prefill' &&
      flags.on('enable-linear-replayssm-spec') &&
      'SGLang refuses enable-linear-replayssm-spec on prefill. Set it on decode alone.',
  },
];

const sameDtype = (dtype: string | undefined): string | undefined => dtype?.replace('bfloat16', 'bf16');
const kvDtypeOf = ({ flags }: Worker): string | undefined => sameDtype(chosen(flags.get('kv-cache-dtype')));

const transfers: Rules = [
  {
    code: 'kv-mismatch',
    verdict: error,
    at: ['page-size'],
    breach: ({ prefill, flags }) =>
      disagreement('page-size', prefill?.flags.number('page-size'), flags.number('page-size')),
  },
  {
    code: 'kv-mismatch',
    verdict: error,
    at: ['kv-cache-dtype'],
    breach: (worker) => worker.prefill && disagreement('kv-cache-dtype', kvDtypeOf(worker.prefill), kvDtypeOf(worker)),
  },
  {
    code: 'kv-mismatch',
    verdict: warning,
    at: ['kv-cache-dtype'],
    breach: (worker) =>
      worker.prefill &&
      keepsWideCache(worker.model) &&
      oneSidedCache('kv-cache-dtype', worker.model, kvDtypeOf(worker.prefill), kvDtypeOf(worker)),
  },
  {
    code: 'kv-mismatch',
    verdict: error,
    at: ['disaggregation-transfer-backend'],
    breach: (worker) => {
      const backendOf = ({ flags }: Worker): string | undefined =>
        (flags.text('disaggregation-transfer-backend') ?? 'mooncake').match(/^(mooncake|nixl|mori)/)?.[0];
      return worker.prefill && disagreement('The transfer backend', backendOf(worker.prefill), backendOf(worker));
    },
  },
  {
    code: 'transfer-layout',
    from: '0.5.17',
    before: '0.5.22',
    at: ['layout'],
    breach: ({ name, layout, transfer }) =>
      name === 'decode' &&
      layout.dcp > 1 &&
      transfer === 'mori' &&
      'Before 0.5.22, SGLang refuses dcp on decode with MoRI transfer. Use Mooncake or NIXL, or drop the dcp.',
  },
  {
    code: 'transfer-layout',
    from: '0.5.17',
    before: '0.5.21',
    at: ['disaggregation-decode-enable-radix-cache'],
    breach: ({ name, layout, hasRadixCache }) =>
      name === 'decode' &&
      layout.dcp > 1 &&
      hasRadixCache &&
      'Before 0.5.21, SGLang refuses dcp on decode with a radix cache there. Drop one of the two.',
  },
  {
    code: 'flag-conflict',
    from: '0.5.10',
    at: ['SGLANG_DISAGG_STAGING_BUFFER'],
    breach: ({ name, env, transfer }, release) =>
      name !== 'agg' &&
      isOn(env, 'SGLANG_DISAGG_STAGING_BUFFER') &&
      (transfer === 'mori' || (transfer === 'nixl' && isBefore(release, '0.5.12'))) &&
      `SGLang refuses SGLANG_DISAGG_STAGING_BUFFER with ${transfer} transfer. Use Mooncake, or drop the variable.`,
  },
];

const models: Rules = [
  {
    code: 'model-setting',
    from: '0.5.13',
    at: ['enable-two-batch-overlap'],
    breach: ({ name, flags, isSparse, model: { id, cache } }) =>
      isSparse &&
      cache!.index!.layers < cache!.layers &&
      flags.on('enable-two-batch-overlap') &&
      `SGLang refuses ${name}'s enable-two-batch-overlap for ${id}, whose layers share an index. Drop the flag.`,
  },
  {
    code: 'model-setting',
    from: '0.5.12',
    at: ['hicache-size'],
    breach: ({ name, isV4, hasHiCache, flags }) =>
      isV4 &&
      hasHiCache &&
      flags.number('hicache-size') &&
      `SGLang refuses ${name}'s hicache-size for DeepSeek-V4, after the weights load. Use hicache-ratio.`,
  },
  {
    code: 'model-setting',
    from: '0.5.14',
    at: ['cp-strategy'],
    breach: ({ name, isV4, hasPrefillCp, flags }) =>
      isV4 &&
      hasPrefillCp &&
      flags.text('cp-strategy') === 'zigzag' &&
      `SGLang refuses ${name}'s zigzag cp-strategy for DeepSeek-V4. Use interleave.`,
  },
  {
    code: 'model-setting',
    from: '0.5.14',
    at: ['layout'],
    breach: ({ name, isV4, hasPrefillCp, flags, layout }) =>
      isV4 &&
      hasPrefillCp &&
      (layout.dp > 1 || flags.size('tp-size') > 8) &&
      `For DeepSeek-V4, SGLang allows pcp only over at most 8 ranks with no DP attention. Give ${name} such a layout.`,
  },
  {
    code: 'model-setting',
    from: '0.5.14',
    at: ['layout'],
    breach: ({ name, isSparse, hasPrefillCp, model }) =>
      isSparse &&
      hasPrefillCp &&
      name === 'decode' &&
      `SGLang refuses pcp on decode for ${model.id}. Use it on prefill alone.`,
  },
  {
    code: 'model-setting',
    from: '0.5.12',
    at: speculation,
    breach: ({ name, isV4, algorithm }) =>
      isV4 &&
      algorithm &&
      !['EAGLE', 'DSPARK'].includes(algorithm) &&
      `SGLang refuses ${name}'s ${algorithm} speculation for DeepSeek-V4. Use the method mtp or dspark.`,
  },
  {
    code: 'model-setting',
    from: '0.5.12',
    before: '0.5.13',
    at: ['layout'],
    breach: ({ name, isV4, layout }) =>
      isV4 &&
      name !== 'agg' &&
      layout.pp > 1 &&
      `Before 0.5.13, SGLang refuses a pipelined ${name} for DeepSeek-V4. Use a layout without pp.`,
  },
  {
    code: 'model-setting',
    at: ['kv-cache-dtype'],
    breach: ({ name, isV4, isSparse, kvDtype, model }) =>
      (isV4 || isSparse) &&
      (kvDtype === 'fp8_e5m2' || kvDtype === 'fp4_e2m1' || (isV4 && kvDtype === 'bf16')) &&
      `SGLang refuses ${name}'s kv-cache-dtype, ${kvDtype}, for ${model.id}. Use fp8_e4m3.`,
  },
  {
    code: 'model-setting',
    at: ['context-length', 'context'],
    breach: ({ name, context = 0, model: { id, nativeContext = Infinity }, flags, env }) =>
      context > nativeContext &&
      !flags.get('json-model-override-args') &&
      !isOn(env, 'SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN') &&
      `SGLang refuses ${name}'s context of ${context}, since ${id} has ${nativeContext}. Lower it, or set SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN=1.`,
  },
];

const anyBlackwell = [blackwell, desktopBlackwell];

function gpusFor(backend: string, isPrefill: boolean, { model }: Worker, release: string): Generation[] | undefined {
  if (backend === 'fa3') return model.cache?.kind === 'latent' ? [hopper] : [ampere, hopper];
  if (backend === 'trtllm_mha')
    return isBefore(release, isPrefill ? '0.5.19' : '0.5.10') ? [blackwell] : [hopper, ...anyBlackwell];
  if (backend === 'trtllm_mla' || backend === 'tokenspeed_mla') return anyBlackwell;
  if (backend === 'cutedsl_mla') return [blackwell];
  return backend === 'aiter' ? ['rocm'] : undefined;
}

const hardware: Rules = [
  {
    // The next release turns the kernel off by itself.
    code: 'gpu-generation',
    from: '0.5.15',
    before: '0.5.16',
    at: [topKVariable, 'image'],
    breach: ({ name, isSparse, generation, env, attention: [, decoding = 'dsa'] }) =>
      isSparse &&
      generation === 'rocm' &&
      name !== 'prefill' &&
      /^[dn]sa$/.test(decoding) &&
      (!(topKVariable in env) || isOn(env, topKVariable)) &&
      `SGLang 0.5.15 gives ${name}'s sparse attention a top-k kernel that does not build for AMD GPUs. Set ${topKVariable}=false.`,
  },
  {
    code: 'gpu-generation',
    at: attentionFlags,
    breach: (worker, release) =>
      worker.attention
        .map(
          (each, phase) =>
            each && needsGpu(worker, `attention backend ${each}`, gpusFor(each, phase === 0, worker, release)),
        )
        .find(Boolean),
  },
  {
    code: 'gpu-generation',
    from: '0.5.16',
    before: '0.5.22',
    at: attentionFlags,
    breach: ({ name, attention, generation, model }) =>
      generation === blackwell &&
      model.architecture?.startsWith('Qwen3_5') &&
      attention.includes('flashinfer') &&
      `On Blackwell, SGLang refuses ${name}'s flashinfer attention for ${model.id}. Use trtllm_mha, triton or fa4.`,
  },
  {
    code: 'gpu-generation',
    from: '0.5.16',
    at: ['kv-cache-dtype'],
    breach: (worker, release) =>
      (worker.kvDtype === 'nvfp4' || (worker.kvDtype === 'mxfp8' && isBefore(release, '1.0.0'))) &&
      needsGpu(worker, `kv-cache-dtype ${worker.kvDtype}`, anyBlackwell),
  },
  {
    // SGLang does not check this, and fails when it first calls the kernel.
    code: 'gpu-generation',
    verdict: warning,
    at: ['moe-runner-backend'],
    breach: (worker) =>
      /^flashinfer_(trtllm|cutedsl)/.test(worker.runner ?? '') &&
      needsGpu(worker, `MoE runner ${worker.runner}`, anyBlackwell),
  },
  {
    code: 'gpu-generation',
    from: '0.5.21',
    before: '0.5.22',
    at: ['layout'],
    breach: ({ name, hasPrefillCp, generation }) =>
      hasPrefillCp && generation === 'rocm' && `SGLang 0.5.21 refuses ${name}'s pcp on AMD GPUs. Use another release.`,
  },
  {
    code: 'gpu-generation',
    from: '0.5.10',
    before: '1.0.0',
    at: ['linear-attn-decode-backend'],
    breach: ({ name, flags, generation }) =>
      generation === blackwell &&
      flags.text('linear-attn-decode-backend') === 'flashinfer' &&
      flags.text('mamba-ssm-dtype') !== 'bfloat16' &&
      `On Blackwell, ${name}'s flashinfer linear attention needs a mamba-ssm-dtype of bfloat16. Set that.`,
  },
];

const others: Rules = [
  {
    code: 'no-metrics',
    verdict: warning,
    at: ['enable-metrics'],
    breach: ({ name, flags, allocation }) =>
      allocation.stages.some(isReplay) &&
      flags.get('enable-metrics') !== undefined &&
      !flags.on('enable-metrics') &&
      `${name} keeps no metrics, so the replay's result will lack its cache hit rates. Turn enable-metrics on.`,
  },
  {
    code: 'served-name',
    at: ['served-model-name'],
    breach: ({ name, servedName }) =>
      /:(?!\/\/)/.test(servedName ?? '') &&
      `SGLang keeps the colon for LoRA adapters, so it refuses ${name}'s name, ${servedName}. Set a served-model-name without one.`,
  },
  {
    code: 'flag-conflict',
    from: '0.5.12',
    at: ['enable-torch-compile'],
    breach: ({ name, flags }) =>
      flags.on('enable-torch-compile') &&
      flags.on('disable-cuda-graph-padding') &&
      `SGLang refuses ${name}'s enable-torch-compile with disable-cuda-graph-padding. Drop one of the two.`,
  },
];

export const table: RuleTable<Derived> = {
  derive,
  rules: [...layouts, ...experts, ...drafts, ...caches, ...hybrids, ...transfers, ...models, ...hardware, ...others],
};
