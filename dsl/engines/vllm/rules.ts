/** What vLLM refuses, from the checks in its `config/` and `engine/arg_utils.py`, its backends and its NIXL handshake. */
import { error, warning } from '../../finding.js';
import { numberOf, objectOf } from '../../flags/flag-set.js';
import { isBefore } from '../../flags/image-version.js';
import { ampere, blackwell, desktopBlackwell, type Generation, hopper } from '../capability.js';
import { largest, tokensPerStep } from '../checking.js';
import {
  chosen,
  disagreement,
  indivisible,
  isDeepSeekV4,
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
import { derive, type Derived } from './derived.js';

type Judged = Workers<Derived>;
type Rules = readonly Rule<Judged>[];

const speculation = ['speculate', 'speculative-config', 'spec-method'];
const connector = ['kv-transfer-config', 'connector', 'transfer'];
const budgetFlag = 'max-num-batched-tokens';

/** Before 0.28, vLLM sets slots aside for the drafts of every sequence, and needs some budget left. */
function spentOnDrafts({ name, flags, drafts, speculation, generation }: Judged): string | false {
  if (!speculation?.steps) return false;
  const draftsAtOnce = drafts.parallel_drafting === true || drafts.method === 'dspark' || drafts.method === 'dflash';
  const slots = (draftsAtOnce ? speculation.steps - 1 : 0) + (drafts.method === 'draft_model' ? 1 : 0);
  const isLarge = generation !== undefined && generation !== ampere && generation !== desktopBlackwell;
  const budget = flags.number(budgetFlag) ?? (isLarge && !flags.on('no-enable-chunked-prefill') ? 8192 : Infinity);
  const sequences = flags.number('max-num-seqs') ?? Math.min(isLarge ? 1024 : 256, budget);
  return (
    budget <= slots * sequences &&
    `${name}'s ${budgetFlag} is ${budget}, and the draft slots of ${sequences} sequences take ${slots * sequences} of it, so vLLM before 0.28 will not start. Raise it to at least ${sequences * (speculation.steps + 1)}, or lower max-num-seqs.`
  );
}

/** Whether one rank's share of the load needs more tokens in a step than the budget has. */
function isStarved(worker: Judged): boolean {
  const { allocation, role, layout, flags } = worker;
  const peak = Math.max(0, ...allocation.stages.flatMap(({ conc }) => conc));
  const requests = Math.min(peak / role.workers / layout.dp, flags.number('max-num-seqs') ?? Infinity);
  return requests * tokensPerStep(worker) > (flags.number(budgetFlag) ?? Infinity);
}

const budgets: Rules = [
  {
    code: 'token-budget',
    verdict: error,
    at: [budgetFlag],
    breach: ({ name, flags }) => {
      const [budget = Infinity, floor = 0] = [flags.number(budgetFlag), flags.number('max-num-seqs')];
      return (
        budget < floor &&
        `vLLM will not start: ${name}'s ${budgetFlag} is ${budget}, and max-num-seqs is ${floor}. Raise it to at least ${floor}.`
      );
    },
  },
  {
    code: 'token-budget',
    verdict: error,
    at: [budgetFlag],
    breach: ({ name, flags, context = 0 }) => {
      const budget = flags.number(budgetFlag) ?? Infinity;
      return (
        budget < context &&
        flags.on('no-enable-chunked-prefill') &&
        `vLLM will not start: ${name}'s ${budgetFlag} is ${budget}, and the context, with chunked prefill off, is ${context}. Raise it to at least ${context}.`
      );
    },
  },
  { code: 'token-budget', before: '0.28.0', at: [budgetFlag, 'max-num-seqs', ...speculation], breach: spentOnDrafts },
  {
    // Whichever release this is, it either refuses to start or cannot run the load that the result is filed under.
    code: 'token-budget',
    verdict: error,
    at: [budgetFlag],
    breach: (worker) => {
      const breach = worker.releases.length === 0 && spentOnDrafts(worker);
      return breach && isStarved(worker) && `${breach} A later release starts, but cannot run the load in that budget.`;
    },
  },
];

const asWorkers = ({ role, layout }: Worker): string =>
  `tp(${layout.tp / layout.dp})${layout.dp > 1 ? `.workers(${role.workers * layout.dp})` : ''}`;

/** What stops a dense model's replicas, which vLLM runs as engines that know nothing of each other. */
function denseObstacle(worker: Judged): 'balance' | 'nodes' | 'none' | undefined {
  const { model, flags, layout, worldSize, gpu, allocation } = worker;
  if (!model.dense || layout.dp === 1 || flags.on('enable-expert-parallel')) return undefined;
  const [perNode, replicaSize] = [gpu?.perNode ?? worldSize, worldSize / layout.dp];
  if (worldSize <= perNode) return 'none';
  if (allocation.deployment.frontend.kind === 'none' || replicaSize > perNode) return 'nodes';
  return replicaSize === perNode ? 'balance' : 'none';
}

const denseReplicas = (worker: Judged, reason: string): string =>
  `${worker.name} has ${worker.layout.dp} replicas of ${worker.model.id}, which is dense, and vLLM ${reason}. Use ${asWorkers(worker)} in place of DP attention.`;

const layouts: Rules = [
  {
    code: 'flag-conflict',
    at: ['data-parallel-external-lb'],
    breach: ({ name, flags, layout }) =>
      layout.dp === 1 &&
      flags.on('data-parallel-external-lb') &&
      `${name} has one replica, so vLLM refuses its data-parallel-external-lb. Leave the flag out.`,
  },
  {
    // Only the recipe fails. With more replicas, srtctl sets the flag itself.
    code: 'ignored-flag',
    verdict: warning,
    at: ['data-parallel-hybrid-lb'],
    breach: ({ name, flags, layout }) =>
      layout.dp === 1 &&
      flags.on('data-parallel-hybrid-lb') &&
      `${name} has one replica, so vLLM refuses its data-parallel-hybrid-lb. The script drops the flag, but srtctl passes it on. Leave it out.`,
  },
  {
    code: 'dense-model',
    verdict: error,
    at: ['layout'],
    breach: (worker) =>
      worker.model.dense &&
      worker.flags.on('enable-expert-parallel') &&
      `${worker.model.id} is dense, so vLLM refuses ${worker.name}'s expert parallelism. Use ${asWorkers(worker)}.`,
  },
  {
    code: 'dense-model',
    verdict: error,
    at: ['layout'],
    breach: (worker) =>
      denseObstacle(worker) === 'balance' && denseReplicas(worker, 'cannot balance over one of them to a node'),
  },
  {
    // Until then a replica counts the other replicas' nodes as its own.
    code: 'dense-model',
    before: '0.28.0',
    at: ['layout'],
    breach: (worker) =>
      denseObstacle(worker) === 'nodes' && denseReplicas(worker, 'cannot start them over several nodes before 0.28'),
  },
  {
    code: 'dense-model',
    verdict: warning,
    at: ['layout'],
    breach: (worker, release) =>
      (denseObstacle(worker) === 'none' || (denseObstacle(worker) === 'nodes' && !isBefore(release, '0.28.0'))) &&
      denseReplicas(worker, 'runs them as separate engines that share nothing'),
  },
  {
    code: 'indivisible-layout',
    verdict: error,
    at: ['layout'],
    breach: ({ name, ranks, layout }) => layout.pcp === 1 && indivisible(name, ranks, 'dcp', layout.dcp),
  },
  {
    code: 'indivisible-layout',
    at: ['layout'],
    breach: ({ name, ranks, layout: { dcp, pcp } }, release) => {
      if (pcp === 1) return false;
      if (isBefore(release, '0.26.0')) return indivisible(name, ranks, 'dcp', dcp);
      const sizes = [...new Set([1, pcp, ranks * pcp])];
      return !sizes.includes(dcp) && `With pcp ${pcp}, vLLM refuses ${name}'s dcp of ${dcp}. Make it ${oneOf(sizes)}.`;
    },
  },
  {
    code: 'flag-conflict',
    from: '0.26.0',
    before: '0.30.0',
    at: ['layout'],
    breach: ({ name, layout }) =>
      layout.pcp > 1 && layout.dp > 1 && `vLLM refuses ${name}'s pcp with DP attention. Drop one of the two.`,
  },
  {
    code: 'flag-conflict',
    before: '0.29.0',
    at: ['dcp-comm-backend'],
    breach: ({ name, flags, layout }) =>
      layout.dcp === 1 &&
      flags.text('dcp-comm-backend') === 'a2a' &&
      `${name} has no dcp, so vLLM refuses its dcp-comm-backend. Set that only on a role with .dcp().`,
  },
  {
    code: 'model-shape',
    at: ['layout'],
    breach: ({ name, ranks, layout: { dcp, pcp }, model: { id, kvHeads, cache } }) => {
      if (dcp === 1 || pcp > 1 || !kvHeads || (cache && cache.kind !== 'heads')) return false;
      const most = Math.max(1, Math.floor(ranks / kvHeads));
      return (
        dcp > most &&
        `dcp splits only the ranks that hold the same KV head, and ${id} has ${kvHeads} over ${name}'s ${ranks} ranks. Use a dcp of at most ${most}.`
      );
    },
  },
];

const isMegaMoe = ({ moeBackend }: Judged): boolean => moeBackend?.endsWith('mega_moe') ?? false;

const experts: Rules = [
  {
    // Other models may have more experts on some ranks than on others.
    code: 'model-shape',
    at: ['eplb-config', 'layout'],
    breach: (worker, release) => {
      const { flags, layout, model, redundantExperts } = worker;
      const isBalanced = flags.on('enable-eplb');
      // From 0.35 it adds the redundant experts that it needs, unless told how many.
      if (isBalanced && !redundantExperts && !isBefore(release, '0.35.0')) return false;
      const isV4 = isDeepSeekV4(model.architecture) && (isMegaMoe(worker) || isBefore(release, '0.31.0'));
      const ranks = layout.ep > 1 ? layout.ep * layout.pcp : 1;
      return (isBalanced || isV4) && unevenExperts(worker, ranks, redundantExperts, "EPLB's num_redundant_experts");
    },
  },
  {
    code: 'flag-conflict',
    at: ['enable-eplb'],
    breach: ({ name, flags }) =>
      flags.on('enable-eplb') &&
      !flags.on('enable-expert-parallel') &&
      `${name} has no expert parallelism for enable-eplb to balance, so vLLM refuses it. Use tep or dep, or drop the flag.`,
  },
  {
    code: 'flag-conflict',
    at: ['eplb-config'],
    breach: ({ name, flags, redundantExperts }) =>
      redundantExperts > 0 &&
      !flags.on('enable-eplb') &&
      `vLLM refuses ${name}'s num_redundant_experts without enable-eplb. Turn that on, or drop them.`,
  },
  {
    code: 'model-setting',
    at: ['moe-backend', 'kernel-config'],
    breach: (worker) =>
      isMegaMoe(worker) &&
      isDeepSeekV4(worker.model.architecture) &&
      !worker.flags.on('enable-expert-parallel') &&
      `${worker.moeBackend} needs expert parallelism, which ${worker.name} lacks. Use tep or dep, or another moe-backend.`,
  },
  {
    code: 'flag-conflict',
    before: '0.33.0',
    at: ['all2all-backend', 'enable-dbo'],
    breach: ({ name, flags }, release) => {
      if (!flags.on('enable-dbo')) return false;
      const backends = [
        'deepep_low_latency',
        'deepep_high_throughput',
        ...(isBefore(release, '0.24.0') ? [] : ['nixl_ep']),
      ];
      return (
        !backends.includes(flags.text('all2all-backend') ?? '') &&
        `vLLM refuses ${name}'s enable-dbo unless all2all-backend is ${oneOf(backends)}. Set one of those.`
      );
    },
  },
];

const drafts: Rules = [
  {
    // DSpark always uses the second model runner. EAGLE3 falls back on the first, unless the variable forbids that.
    code: 'speculation-layout',
    before: '0.30.0',
    at: speculation,
    breach: ({ name, layout, env, drafts: { method } }) =>
      layout.pp > 1 &&
      (method === 'dspark' || (method === 'eagle3' && env.VLLM_USE_V2_MODEL_RUNNER === '1')) &&
      `Before 0.30, vLLM's V2 model runner refuses ${method} with ${name}'s pp of ${layout.pp}. Use a layout without pp, or a later release.`,
  },
  {
    code: 'flag-conflict',
    at: speculation,
    breach: ({ name, drafts: { method, model, num_speculative_tokens } }) =>
      (method === 'ngram' || method === 'draft_model' || (method === 'eagle3' && !model)) &&
      num_speculative_tokens === undefined &&
      `vLLM refuses ${name}'s ${method} speculation without num_speculative_tokens. Set it.`,
  },
  {
    code: 'flag-conflict',
    at: speculation,
    breach: ({ name, drafts }) => {
      const given = [drafts.synthetic_acceptance_length, drafts.synthetic_acceptance_rates].filter(Boolean);
      return (
        given.length !== (drafts.rejection_sample_method === 'synthetic' ? 1 : 0) &&
        `vLLM takes one synthetic acceptance with the rejection_sample_method synthetic, and none without it. Let .speculate({ simulateAcceptance: true }) set both for ${name}.`
      );
    },
  },
  {
    code: 'flag-conflict',
    at: speculation,
    breach: ({ name, acceptance = 1, speculation }) =>
      speculation?.steps &&
      (acceptance < 1 || acceptance > speculation.steps + 1) &&
      `${name} cannot accept ${acceptance} tokens in a step with ${speculation.steps} drafts. Give a length from 1 to ${speculation.steps + 1}.`,
  },
  {
    code: 'flag-conflict',
    at: speculation,
    breach: ({ name, drafts, ranks }) =>
      drafts.method !== 'ngram' &&
      ![1, ranks].includes(numberOf(drafts.draft_tensor_parallel_size) ?? 1) &&
      `vLLM refuses ${name}'s draft_tensor_parallel_size. Make it ${oneOf([...new Set([1, ranks])])}.`,
  },
  {
    code: 'flag-conflict',
    before: '0.33.0',
    at: ['async-scheduling'],
    breach: ({ name, flags, drafts }) =>
      flags.on('async-scheduling') &&
      (drafts.method === 'ngram' || drafts.method === 'suffix' || drafts.disable_padded_drafter_batch === true) &&
      `vLLM refuses ${name}'s async-scheduling with this speculation. Leave the flag out.`,
  },
];

/** Flags that are short for a key of a JSON flag. */
const shorthands = [
  ['attention-backend', 'attention-config', 'backend'],
  ['cudagraph-capture-sizes', 'compilation-config', 'cudagraph_capture_sizes'],
  ['max-cudagraph-capture-size', 'compilation-config', 'max_cudagraph_capture_size'],
  ['spec-method', 'speculative-config', 'method'],
  ['spec-model', 'speculative-config', 'model'],
  ['spec-tokens', 'speculative-config', 'num_speculative_tokens'],
] as const;

const settings: Rules = [
  ...shorthands.map(([flag, object, key]): Rule<Judged> => ({
    code: 'flag-conflict',
    at: [flag],
    breach: ({ name, flags }) =>
      Boolean(flags.get(flag) && flags.object(object)[key]) &&
      `vLLM refuses ${name}'s ${flag} beside the ${key} in its ${object}. Keep one of the two.`,
  })),
  {
    code: 'flag-conflict',
    before: '0.35.0',
    at: ['max-cudagraph-capture-size', 'compilation-config'],
    breach: ({ name, flags }) => {
      const config = flags.object('compilation-config');
      if (flags.on('enforce-eager') || config.cudagraph_mode === 'NONE') return false;
      const most = flags.number('max-cudagraph-capture-size') ?? numberOf(config.max_cudagraph_capture_size);
      const sizes = [flags.get('cudagraph-capture-sizes') ?? config.cudagraph_capture_sizes ?? []].flat().map(largest);
      return (
        most &&
        sizes.length > 0 &&
        // Sizes above the token budget are dropped first, and the default budget is at least this.
        (!sizes.includes(most) || sizes.some((size) => size > most && size <= (flags.number(budgetFlag) ?? 2048))) &&
        `vLLM refuses ${name}'s largest capture size of ${most}, since its list of sizes does not end there. Give only the list.`
      );
    },
  },
  {
    code: 'flag-conflict',
    from: '0.21.0',
    at: ['PYTORCH_CUDA_ALLOC_CONF'],
    breach: ({ name, env, flags, connectors }) =>
      connectors.length > 0 &&
      env.PYTORCH_CUDA_ALLOC_CONF?.includes('expandable_segments:True') &&
      !flags.on('enable-cumem-allocator') &&
      !flags.on('enable-sleep-mode') &&
      `vLLM refuses expandable_segments:True beside ${name}'s KV connector, whose memory must not move. Drop it, or set enable-cumem-allocator.`,
  },
  {
    code: 'flag-conflict',
    at: connector,
    breach: ({ name, flags }) => {
      const { kv_connector, kv_role } = flags.object('kv-transfer-config');
      return Boolean(kv_connector) && !kv_role && `vLLM refuses ${name}'s KV connector without a kv_role. Give it one.`;
    },
  },
  {
    code: 'flag-conflict',
    before: '0.34.0',
    at: ['numa-bind-nodes', 'numa-bind-cpus'],
    breach: ({ name, flags }) =>
      Boolean(flags.get('numa-bind-nodes') ?? flags.get('numa-bind-cpus')) &&
      !flags.on('numa-bind') &&
      `vLLM refuses ${name}'s NUMA nodes or CPUs without numa-bind. Turn that on.`,
  },
  {
    code: 'flag-conflict',
    at: ['offload-num-in-group'],
    breach: ({ name, flags }) => {
      const group = flags.number('offload-group-size');
      return (
        group &&
        flags.size('offload-num-in-group') > group &&
        `${name} offloads more layers than its offload-group-size of ${group} holds. Lower offload-num-in-group.`
      );
    },
  },
  {
    code: 'flag-conflict',
    from: '0.27.0',
    at: ['long-prefill-token-threshold'],
    breach: ({ name, flags, context = Infinity }) =>
      (flags.number('long-prefill-token-threshold') ?? 0) > context &&
      `vLLM refuses ${name}'s long-prefill-token-threshold, which is above its context of ${context}. Lower it.`,
  },
  {
    code: 'offload-without-cache',
    verdict: error,
    at: ['no-enable-prefix-caching'],
    breach: ({ name, connectors, prefixCaching }) =>
      !prefixCaching &&
      connectors.some(({ kv_connector }) => String(kv_connector).includes('SimpleCPUOffload')) &&
      `${name} offloads a prefix cache that is turned off, so it offloads nothing. Leave prefix caching on, or drop the offload.`,
  },
  {
    code: 'model-setting',
    from: '0.21.0',
    at: ['kv-cache-dtype'],
    breach: ({ name, flags, model }) =>
      model.cache?.kind === 'latent' &&
      flags.text('kv-cache-dtype') === 'nvfp4' &&
      `vLLM refuses ${name}'s nvfp4 KV cache for ${model.id}, which has latent attention. Use fp8.`,
  },
  {
    code: 'model-setting',
    at: ['max-model-len', 'context'],
    breach: ({ name, context = 0, model: { id, nativeContext = Infinity }, flags, env }) =>
      context > nativeContext &&
      !flags.get('hf-overrides') &&
      !/^(1|true)$/i.test(env.VLLM_ALLOW_LONG_MAX_MODEL_LEN ?? '') &&
      `vLLM refuses ${name}'s context of ${context}, since ${id} has ${nativeContext}. Lower it, or set VLLM_ALLOW_LONG_MAX_MODEL_LEN=1.`,
  },
];

const nvidia = [ampere, hopper, blackwell, desktopBlackwell];
const attentionGpus: Readonly<Record<string, readonly Generation[]>> = {
  FLASHINFER: nvidia,
  FLASHMLA: [hopper, blackwell],
  FLASHMLA_SPARSE: [hopper, blackwell],
  FLASH_ATTN_MLA: [hopper],
  FLASH_ATTN_MLA_SPARSE: [hopper],
  CUTLASS_MLA: [blackwell],
  FLASHINFER_MLA: [blackwell],
  FLASHINFER_MLA_SPARSE: [blackwell, desktopBlackwell],
  TOKENSPEED_MLA: [blackwell],
};

const hardware: Rules = [
  {
    code: 'gpu-generation',
    at: ['attention-backend', 'attention-config'],
    breach: (worker) => {
      const { attention } = worker;
      if (!attention) return false;
      return needsGpu(
        worker,
        `attention backend ${attention}`,
        /^ROCM_/.test(attention) ? ['rocm'] : attentionGpus[attention],
      );
    },
  },
  {
    code: 'gpu-generation',
    at: ['attention-config'],
    breach: (worker) => {
      const backend = String(worker.flags.object('attention-config').mla_prefill_backend).toUpperCase();
      return (
        ['TRTLLM_RAGGED', 'FLASHINFER', 'TOKENSPEED_MLA'].includes(backend) &&
        needsGpu(worker, `mla_prefill_backend ${backend}`, [blackwell])
      );
    },
  },
  {
    code: 'gpu-generation',
    verdict: warning,
    at: ['moe-backend', 'kernel-config'],
    breach: (worker) =>
      (isMegaMoe(worker) || worker.moeBackend === 'flashinfer_trtllm') &&
      needsGpu(worker, `MoE backend ${worker.moeBackend}`, [blackwell, desktopBlackwell]),
  },
];

/** The first release in which only a `kv_producer` may have each size above 1. */
const producerOnlySince = [
  ['pcp', '0.29.0'],
  ['pp', '0.35.0'],
] as const;

const waivesHandshake = ({ connectors }: Judged): boolean =>
  connectors.some((each) => objectOf(each.kv_connector_extra_config).enforce_handshake_compat === false);

/** Prefill, if decode's NIXL will compare a hash of their settings. */
function handshaking(decode: Judged): Judged | undefined {
  const { prefill } = decode;
  return prefill && [prefill, decode].every((each) => each.sender?.transfer === 'nixl' && !waivesHandshake(each))
    ? prefill
    : undefined;
}

/** One of the settings in that hash. `read` gives undefined where the value cannot be told. */
const hashed = (
  setting: string,
  at: readonly string[],
  read: (worker: Judged, release: string) => string | undefined,
): Rule<Judged> => ({
  code: 'kv-mismatch',
  at,
  breach(decode, release) {
    const prefill = handshaking(decode);
    return prefill && disagreement(setting, read(prefill, release), read(decode, release));
  },
});

const draftHeadHashedSince = '0.28.0';

function draftHeadOf({ drafts: { method, model } }: Judged): string | undefined {
  if (!method) return model ? undefined : 'none';
  const name = String(method).replace(/^.*_mtp$/, 'mtp');
  return /^(eagle3?|mtp|dflash|dspark)$/.test(name) ? [name, model].filter(Boolean).join(' from ') : 'none';
}

const kvDtypeOf = ({ flags }: Worker): string | undefined => chosen(flags.get('kv-cache-dtype'));

function oneSided(decode: Judged): ReturnType<typeof oneSidedCache> {
  const prefill = handshaking(decode);
  return prefill && oneSidedCache('kv-cache-dtype', decode.model, kvDtypeOf(prefill), kvDtypeOf(decode));
}

const transfers: Rules = [
  {
    code: 'kv-mismatch',
    verdict: error,
    at: connector,
    breach: ({ prefill, sender: receiver }) => {
      const sender = prefill?.sender;
      if (!sender || !receiver) return false;
      const remedy = 'Choose the connector once, with .transfer().';
      if (sender.transfer !== receiver.transfer)
        return `prefill sends its KV cache with ${sender.transfer}, but decode expects it with ${receiver.transfer}. ${remedy}`;
      return (
        sender.transfer === 'mooncake' &&
        (sender.kvRole === 'kv_consumer' || receiver.kvRole === 'kv_producer') &&
        `Mooncake moves no KV cache if the kv_role of prefill is kv_consumer, or that of decode kv_producer. ${remedy}`
      );
    },
  },
  // Sparse models give every spelling of FP8 a format of their own.
  hashed('kv-cache-dtype', ['kv-cache-dtype'], (worker) =>
    keepsWideCache(worker.model) ? kvDtypeOf(worker) : kvDtypeOf(worker)?.replace(/^fp8_(e4m3|ds_mla)$/, 'fp8'),
  ),
  { code: 'kv-mismatch', at: ['kv-cache-dtype'], breach: (decode) => keepsWideCache(decode.model) && oneSided(decode) },
  {
    code: 'kv-mismatch',
    verdict: warning,
    at: ['kv-cache-dtype'],
    breach: (decode) => !keepsWideCache(decode.model) && oneSided(decode),
  },
  hashed('dtype', ['dtype'], ({ flags }) =>
    chosen(flags.get('dtype'))
      ?.replace(/^half$/, 'float16')
      .replace(/^float$/, 'float32'),
  ),
  hashed('The attention backend', ['attention-backend', 'attention-config'], ({ attention }) => attention),
  hashed('The release of vLLM', ['image'], ({ releases }) => (releases.length === 1 ? releases[0] : undefined)),
  hashed(
    'The hybrid KV cache manager',
    ['disable-hybrid-kv-cache-manager', 'no-disable-hybrid-kv-cache-manager'],
    ({ flags, connectors }, release) => {
      if (flags.on('disable-hybrid-kv-cache-manager')) return 'off';
      if (flags.on('no-disable-hybrid-kv-cache-manager')) return 'on';
      // From 0.22 it is on if every connector supports it, as NIXL's does.
      return isBefore(release, '0.22.0') ? 'off' : connectors.length === 1 ? 'on' : undefined;
    },
  ),
  { ...hashed('The draft head', speculation, draftHeadOf), from: draftHeadHashedSince },
  {
    // NIXL counts both sides' cache regions, whatever the hash. Whether a head adds one depends on the model.
    code: 'decode-only-speculation',
    verdict: warning,
    at: speculation,
    breach: (decode, release) =>
      decode.prefill &&
      decode.sender?.transfer === 'nixl' &&
      (!handshaking(decode) || isBefore(release, draftHeadHashedSince)) &&
      draftHeadOf(decode.prefill) === 'none' &&
      (draftHeadOf(decode) ?? 'none') !== 'none' &&
      'Only decode loads the draft head, so it has more KV layers than prefill, which NIXL refuses at the first transfer. Speculate on both roles.',
  },
  ...producerOnlySince.map(([size, from]): Rule<Judged> => ({
    code: 'transfer-layout',
    from,
    at: connector,
    breach: ({ name, layout, sender }) => {
      if (layout[size] === 1 || sender?.transfer !== 'nixl' || sender.kvRole === 'kv_producer') return false;
      const remedies = {
        prefill: 'Make that its kv_role.',
        decode: `Use a layout without ${size}.`,
        agg: "It needs no connector: use .engine('vllm', { connector: null }).",
      };
      return `From vLLM ${from}, NIXL allows ${size} only in a kv_producer, and ${name} has ${size} ${layout[size]}. ${remedies[name]}`;
    },
  })),
  {
    code: 'transfer-layout',
    from: '0.29.0',
    at: ['layout'],
    breach: ({ name, layout: { dcp, pcp }, ranks, sender, model }) =>
      sender?.transfer === 'nixl' &&
      dcp > 1 &&
      pcp === 1 &&
      (dcp !== ranks || model.cache?.kind === 'heads') &&
      `NIXL allows dcp only over all of a replica's ranks, and only with latent attention. Drop ${name}'s dcp of ${dcp}, or make it ${ranks}.`,
  },
];

export const table: RuleTable<Derived> = {
  derive,
  rules: [...budgets, ...layouts, ...experts, ...drafts, ...settings, ...hardware, ...transfers],
};
