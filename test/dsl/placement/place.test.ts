import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type Benchmark, dep, tp, tp1, tp2, tp4, tp8 } from '../../../dsl/index.js';
import { launchOf } from '../../../dsl/assembly/launch-of.js';
import { place } from '../../../dsl/placement/place.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { allocationOf, serving } from '../../support/deployments.js';

const fourGpus = { gpu: { perNode: 4 } };
const placed = (benchmark: Benchmark) => place(allocationOf(benchmark));

/** Each worker as `node:first GPU-last GPU`, with `+` between its nodes. */
const picture = (benchmark: Benchmark) =>
  placed(benchmark)
    .workers.map(({ shares }) => shares.map(({ node, gpus }) => `${node}:${gpus[0]}-${gpus.at(-1)}`).join('+'))
    .join(' ');

describe('workers', () => {
  const colocating = { allow_prefill_decode_colocation: true };
  const acrossNodes = { ...colocating, allow_prefill_decode_colocation_across_nodes: true };

  test.each([
    ['share a node', serving('sglang', [tp2.workers(5)]), '0:0-1 0:2-3 0:4-5 0:6-7 1:0-1'],
    ['never straddle nodes', serving('sglang', [tp(3).workers(3)]), '0:0-2 0:3-5 1:0-2'],
    ['take whole nodes when larger than one', serving('sglang', [tp(12).workers(2)]), '0:0-7+1:0-7 2:0-7+3:0-7'],
    ['of decode start on a fresh node', serving('sglang', [tp2, tp2]), '0:0-1 1:0-1'],
    ['are colocated', serving('sglang', [tp2, tp4]).role('decode', { nodes: 'colocate' }), '0:0-1 0:2-5'],
    ['are spread', serving('sglang', [tp1.workers(2), tp1]).spread(), '0:0-0 1:0-0 2:0-0'],
    ['of vLLM colocate within a node', serving('vllm', [tp4, tp4]).engine('vllm', colocating), '0:0-3 0:4-7'],
    [
      'of vLLM do not beyond one',
      serving('vllm', [tp4, tp4.workers(2)]).engine('vllm', colocating),
      '0:0-3 1:0-3 1:4-7',
    ],
    ['of vLLM may be told to', serving('vllm', [tp4, tp4.workers(2)]).engine('vllm', acrossNodes), '0:0-3 0:4-7 1:0-3'],
    ['under MPI take only their GPUs', serving('trtllm', [tp(6).workers(2)], fourGpus), '0:0-3+1:0-1 2:0-3+1:2-3'],
  ])('%s', (_, benchmark, expected) => {
    expect(picture(benchmark as Benchmark)).toBe(expected);
  });

  test('that do not fit are refused with the numbers', () => {
    expect(() =>
      placed(
        serving('sglang', [tp1.workers(4)])
          .spread()
          .role('agg', { nodes: 2 }),
      ),
    ).toThrow('The workers (4 agg of 1 GPUs) need 4 nodes of 8 GPUs when spread, but have 2. Leave the node count out');
    expect(() => placed(serving('sglang', [tp4, tp8]).role('decode', { nodes: 'colocate' }))).toThrow(
      'Stop colocating',
    );
    expect(() => placed(serving('sglang', [tp(1024).workers(1024)]))).toThrow('at most 8192 GPUs');
  });
});

describe('other nodes', () => {
  const base = serving('sglang', [tp8, tp8.workers(2)]).frontend('dynamo');
  const infra = { dynamo: { dedicatedInfra: true } };
  const allDedicated = base.frontend('dynamo', { ...infra, node: 'dedicated' }).client({ node: 'dedicated' });

  test.each([
    [base, { nodes: 3, head: 0, infra: 0, frontend: 0, client: 0 }],
    [base.frontend('dynamo', infra), { nodes: 4, head: 1, infra: 0, frontend: 1, client: 1, workerNodes: [1, 2, 3] }],
    [base.frontend('dynamo', { node: 'dedicated' }), { nodes: 4, head: 0, infra: 0, frontend: 0, client: 0 }],
    [base.frontend('dynamo', { node: 'first_decode' }).client({ node: 'last_decode' }), { frontend: 1, client: 2 }],
    [allDedicated, { nodes: 4, head: 3, infra: 3, frontend: 3, client: 3, workerNodes: [0, 1, 2] }],
    [
      allDedicated.srt({ benchmark: { colocate_with_frontend: false } }),
      { nodes: 6, infra: 0, frontend: 1, client: 5 },
    ],
  ])('case %#', (benchmark, expected) => {
    expect(placed(benchmark)).toMatchObject(expected);
  });

  test('roles on different hardware are components of one job', () => {
    const hardware = { small: { gpu: { type: 'gb200', vendor: 'nvidia', perNode: 4 } } } as const;
    const mixed = serving('sglang', [tp4, tp8], { hardware }).frontend('dynamo', infra);
    const benchmark = mixed.role('decode', { hardware: 'small' });
    expect(picture(benchmark)).toBe('1:0-3 2:0-3+3:0-3');
    expect(placed(benchmark).components).toEqual([
      { nodes: 2, gpusPerNode: 8, tasksPerNode: 1 },
      { nodes: 2, gpusPerNode: 4, tasksPerNode: 1, hardware: 'small' },
    ]);
    expect(() => placed(mixed.role('decode', { hardware: 'huge' }))).toThrow('no hardware named huge (it has: small)');
  });

  test('an aggregated job has no decode node', () => {
    expect(() => placed(serving('sglang', [tp8]).client({ node: 'last_decode' }))).toThrow('Use head.');
  });
});

describe('any deployment', () => {
  const layout = fc
    .tuple(fc.constantFrom(tp, dep), fc.constantFrom(1, 2, 3, 4, 6, 8, 12, 16), fc.integer({ min: 1, max: 5 }))
    .map(([kind, gpus, workers]) => kind(gpus).workers(workers));
  const allocations = fc
    .record({
      engine: fc.constantFrom('sglang', 'vllm', 'trtllm'),
      layouts: fc.array(layout, { minLength: 1, maxLength: 2 }),
      perNode: fc.constantFrom(4, 8),
      routed: fc.boolean(),
      spread: fc.boolean(),
      dedicated: fc.boolean(),
    })
    .map(({ engine, layouts, perNode, routed, spread, dedicated }) => {
      const base = serving(engine, layouts, { gpu: { perNode } }).spread(spread);
      const frontend = routed && engine !== 'vllm' ? base : base.frontend('dynamo', { nginx: { replicas: 3 } });
      return allocationOf(frontend.client({ node: dedicated ? 'dedicated' : 'head' }));
    });
  const always = (law: (allocation: Allocation) => void) =>
    fc.assert(fc.property(allocations, law), { seed: 11, numRuns: 150 });
  const repeated = (items: string[]) => items.filter((item, index) => items.indexOf(item) < index);

  test('gives every worker enough GPUs that exist, and none twice', () =>
    always((allocation) => {
      const { workers, workerNodes, components } = place(allocation);
      const shares = workers.flatMap((worker) => worker.shares);
      expect(repeated(shares.flatMap(({ node, gpus }) => gpus.map((gpu) => `${node}:${gpu}`)))).toEqual([]);
      expect(shares.every(({ node }) => workerNodes.includes(node))).toBe(true);
      expect(Math.max(...shares.flatMap(({ gpus }) => gpus))).toBeLessThan(components[0]!.gpusPerNode);
      for (const role of allocation.deployment.roles) {
        const sizes = workers.flatMap((each) =>
          each.role === role.name ? each.shares.flatMap((s) => s.gpus).length : [],
        );
        expect(sizes.filter((size) => size >= role.gpus)).toHaveLength(role.workers);
      }
    }));

  test('gives no port twice on a node, whether it is bound or only named', () =>
    always((allocation) => {
      const processes = launchOf(allocation).phases.flatMap((phase) => phase.processes);
      const ports = processes.flatMap(({ nodes, ports, env }) => {
        const named = Object.entries(env).flatMap(([name, value]) => (name.endsWith('_PORT') ? Number(value) : []));
        return [...new Set([...ports, ...named])].map((port) => `${nodes[0]!.node}:${port}`);
      });
      expect(repeated(ports)).toEqual([]);
    }));

  test('takes the fewest nodes: a role that has one fewer does not fit', () =>
    always((allocation) => {
      const { deployment, cluster, client } = allocation;
      const { nodes, roleNodes } = place(allocation);
      const perNode = cluster.gpu!.perNode;
      const fewest = deployment.roles.map(({ gpus, workers }) => {
        if (gpus <= perNode) return deployment.spread ? workers : Math.ceil(workers / Math.floor(perNode / gpus));
        const packed = deployment.engine === 'trtllm' && !deployment.spread;
        return packed ? Math.ceil((workers * gpus) / perNode) : workers * Math.ceil(gpus / perNode);
      });
      expect(Object.values(roleNodes)).toEqual(fewest);
      expect(nodes).toBe(fewest.reduce((a, b) => a + b, Number(client.node === 'dedicated')));
      for (const [index, role] of deployment.roles.entries()) {
        const roles = [{ ...role, nodes: fewest[index]! - 1 }];
        expect(() => place({ ...allocation, deployment: { ...deployment, roles } })).toThrow('The workers');
      }
    }));
});
