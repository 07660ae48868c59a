import { error, type Finding, warning } from '../finding.js';
import { FlagSet, numberOf } from '../flags/flag-set.js';
import type { Allocation } from '../schema/allocation.js';
import type { EngineName } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';
import { generatingServer, type Server, serversOf, tokensPerStep } from '../servers.js';
import { sweepsOf } from '../sweeps.js';

const capFlag = (server: Server): string | undefined =>
  server.spelling('max-running-requests', 'max-num-seqs', 'max_batch_size', 'parallel');

/** The highest concurrency of the fixed-sequence points, or 0. A trace's sessions are not all in flight at once. */
const peakOf = (allocation: Allocation): number => Math.max(0, ...sweepsOf(allocation).flatMap(({ conc }) => conc));

const rankCap = ({ admission = Infinity, layout }: Server): number => Math.floor(admission / layout.dp);

export function* noRequestPerRank(allocation: Allocation): Iterable<Finding> {
  for (const server of serversOf(allocation, 'sglang')) {
    if (rankCap(server) >= 1) continue;
    const { role, admission, layout } = server;
    yield error(
      'no-request-per-rank',
      capFlag(server),
      `SGLang divides ${role.name}'s max-running-requests of ${admission} by dp ${layout.dp}, which leaves 0 per rank.`,
      `Raise it to at least ${layout.dp}.`,
    );
  }
}

export function* lowAdmission(allocation: Allocation): Iterable<Finding> {
  const server = generatingServer(allocation);
  const peak = peakOf(allocation);
  const admitted = (server.admission ?? Infinity) * server.role.workers;
  // Somewhat less than the concurrency is usual, since some requests are always in prefill.
  if (peak < 2 * admitted || rankCap(server) < 1) return;
  yield warning(
    'low-admission',
    capFlag(server),
    `${server.role.name} runs ${admitted} requests at once, so concurrency ${peak} mostly measures the queue.`,
    'Raise the cap, or make it follow the point: ({ conc }) => conc.',
  );
}

const largest = (value: Json | undefined): number =>
  Array.isArray(value)
    ? value.reduce((most: number, item: Json) => Math.max(most, largest(item)), 0)
    : (numberOf(value) ?? 0);

interface Graphs {
  readonly flags: readonly string[];
  readonly unit: 'requests' | 'tokens';
  /** The largest decode graph of one rank, or 0 when graphs are off or left to the engine. */
  size(flags: FlagSet): number;
}

const sglangGraphFlags = ['cuda-graph-bs', 'cuda-graph-bs-decode', 'cuda-graph-max-bs', 'cuda-graph-max-bs-decode'];

const graphsOf: Partial<Record<EngineName, Graphs>> = {
  sglang: {
    flags: sglangGraphFlags,
    unit: 'requests',
    // A list of sizes overrides a maximum.
    size: (flags) =>
      flags.on('disable-cuda-graph') ? 0 : largest(sglangGraphFlags.map((flag) => flags.get(flag)).find(Boolean)),
  },
  vllm: {
    flags: ['max-cudagraph-capture-size', 'cudagraph-capture-sizes', 'compilation-config'],
    unit: 'tokens',
    size: (flags) =>
      flags.on('enforce-eager') || flags.object('compilation-config').cudagraph_mode === 'NONE'
        ? 0
        : largest(
            [flags, new FlagSet(flags.object('compilation-config'))].map((each) => [
              each.number('max-cudagraph-capture-size') ?? 0,
              each.get('cudagraph-capture-sizes') ?? 0,
            ]),
          ),
  },
  trtllm: {
    flags: ['cuda_graph_config'],
    unit: 'requests',
    size: (flags) =>
      largest(['batch_sizes', 'max_batch_size'].map((key) => flags.object('cuda_graph_config')[key] ?? 0)),
  },
};

/** Up to 2048 the waste is small, and common in recipes that are known to run. */
const isOversized = (size: number, load: number): boolean => size > 2048 && size >= 4 * load;

export function* graphSizes(allocation: Allocation): Iterable<Finding> {
  const { engine } = allocation.deployment;
  const graphs = graphsOf[engine];
  const server = generatingServer(allocation);
  const { role, layout, flags } = server;
  const cap = rankCap(server);
  const requests = Math.min(Math.ceil(peakOf(allocation) / role.workers / layout.dp), cap);
  if (!graphs || requests === 0) return;

  const size = graphs.size(flags);
  const load = requests * (graphs.unit === 'tokens' ? tokensPerStep(server) : 1);
  const facts = `${role.name}'s largest graph holds ${size} ${graphs.unit}, and one rank runs ${load} in a step.`;
  const at = server.spelling(...graphs.flags);
  const remedy = "That can exhaust memory after the weights load. Size it from one rank's share of the concurrency.";
  if (size > 0 && size < load) {
    yield warning('small-graphs', at, facts, `Full steps then run without a graph. Raise it to ${load}.`);
  } else if (layout.dp > 1 && isOversized(size, load)) {
    yield warning('oversized-graphs', at, facts, remedy);
  } else if (engine !== 'sglang' && layout.dp > 1 && cap < Infinity && isOversized(cap, requests)) {
    // SGLang alone divides its cap among the ranks.
    const cause = `${role.name} reserves room for ${cap} requests on each rank, and one rank runs ${requests}.`;
    yield warning('oversized-graphs', capFlag(server), cause, remedy);
  }
}

const dispatchVariable = 'SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK';
const defaultDispatchTokens = 4096;

export function* dispatchBuffer(allocation: Allocation): Iterable<Finding> {
  const server = serversOf(allocation, 'sglang').at(-1);
  if (server?.flags.text('moe-a2a-backend') !== 'mori') return;
  const buffer = numberOf(server.env[dispatchVariable]) ?? defaultDispatchTokens;
  // A router may send one rank more than its share, so only the cap bounds it.
  const requests = Math.min(rankCap(server), Math.max(0, ...allocation.stages.flatMap(({ conc }) => conc)));
  const tokens = tokensPerStep(server);
  if (buffer >= requests * tokens) return;
  yield warning(
    'dispatch-buffer',
    dispatchVariable,
    `Each ${server.role.name} rank can dispatch ${requests} requests x ${tokens} tokens, but MoRI's buffer holds ${buffer}.`,
    `An overflow corrupts the output silently. Raise ${dispatchVariable} to ${requests * tokens}.`,
  );
}

export function* tokenBudget(allocation: Allocation): Iterable<Finding> {
  for (const { role, flags, context = 0, spelling } of serversOf(allocation, 'vllm')) {
    const budget = flags.number('max-num-batched-tokens') ?? Infinity;
    const floors = {
      'max-num-seqs': flags.number('max-num-seqs') ?? 0,
      'the context, with chunked prefill off,': flags.on('no-enable-chunked-prefill') ? context : 0,
    };
    for (const [what, floor] of Object.entries(floors)) {
      if (budget >= floor) continue;
      yield error(
        'token-budget',
        spelling('max-num-batched-tokens'),
        `vLLM will not start: ${role.name}'s max-num-batched-tokens is ${budget}, and ${what} is ${floor}.`,
        `Raise it to at least ${floor}.`,
      );
    }
  }
}
