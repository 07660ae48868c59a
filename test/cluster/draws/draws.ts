/** What can be drawn: a topology, the phase in which its job is held, and the fault that then strikes. */
import fc from 'fast-check';
import type { SiteOverrides } from '../../../dsl/builder/cluster.js';
import { tp, tp2, tp4, tp8 } from '../../../dsl/index.js';
import { oneNode, twoNodes } from '../../support/lab.js';

const small = { gpu: { type: 'gb200', vendor: 'nvidia', perNode: 8 }, partition: 'small' } as const;

const unrouted = {
  'one worker': (site: SiteOverrides) => oneNode(site).frontend('none'),
  'a worker on two nodes': (site: SiteOverrides) => oneNode(site).agg(tp(16)).frontend('none'),
  'an MPI worker': (site: SiteOverrides) => oneNode(site).engine('trtllm').agg(tp2).frontend('none'),
};
const routed = {
  'two workers on a node': (site: SiteOverrides) => oneNode(site).agg(tp4.workers(2)).frontend('sglang-router'),
  'prefill and decode': twoNodes,
  'vLLM with two decode workers': (site: SiteOverrides) =>
    twoNodes(site)
      .engine('vllm')
      .disagg({ prefill: tp8, decode: tp4.workers(2) })
      .frontend('vllm-router'),
  'a heterogeneous job': (site: SiteOverrides) =>
    twoNodes({ ...site, hardware: { small } }).role('decode', { hardware: 'small' }),
};
export const topologies = { ...unrouted, ...routed };

/** In a job's order. Every job has two points and then an eval. */
export const phases = [
  'nodes',
  'images',
  'workers',
  'frontend',
  'first point',
  'second point',
  'eval',
  'verdict',
  'teardown',
] as const;
const faults = ['controller outage', 'hang', 'refuse', 'kill', 'full disk', 'cancel', 'time limit'] as const;

export type Phase = (typeof phases)[number];
export type Fault = (typeof faults)[number];

export interface Draw {
  readonly topology: keyof typeof topologies;
  readonly containers: 'none' | 'pyxis';
  readonly phase: Phase;
  readonly fault: Fault;
  /** Picks among the processes that the fault could strike. */
  readonly victim: number;
}

function isPossible({ topology, containers, phase, fault }: Draw): boolean {
  if (phase === 'images' && containers === 'none') return false;
  if (phase === 'frontend' && !(topology in routed)) return false;
  // The node check waits five minutes for a node that hangs, and an import until the time limit.
  return !(fault === 'hang' && (phase === 'nodes' || phase === 'images'));
}

const drawWith = (fault: Fault): fc.Arbitrary<Draw> =>
  fc
    .record({
      topology: fc.constantFrom(...(Object.keys(topologies) as Draw['topology'][])),
      containers: fc.constantFrom('none', 'pyxis'),
      phase: fc.constantFrom(...phases),
      fault: fc.constant(fault),
      victim: fc.nat(839),
    })
    .filter(isPossible);

/** The faults come in turn. By default there is one draw of each. */
export function draws(seed: number, count: number = faults.length): Draw[] {
  const rounds = fc.sample(fc.tuple(...faults.map(drawWith)), { seed, numRuns: count, unbiased: true });
  return rounds.flat().slice(0, count);
}
