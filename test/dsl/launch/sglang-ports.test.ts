import { expect, test } from 'vitest';
import { dep2, dep4, dep16 } from '../../../dsl/index.js';
import { recipeOf } from '../../../generators/recipe/recipe.js';
import { allocationOf, launched, serving } from '../../support/deployments.js';

test("DP attention's own ports are counted from the API's, or from the rendezvous of a worker that spans nodes", () => {
  const { prefill_w0, decode_w0_n0 } = launched(serving('sglang', [dep4, dep16])).processes;
  expect(prefill_w0!.ports).toEqual([6100, 7200, 6333, 6334, 6335, 6336, 6337, 6338, 6339, 6113, 17500]);
  expect(decode_w0_n0!.ports).toEqual([6100, 8300, 8301, 8302, 8303, 8304, 8305, 8306, 8313, 17501]);
});

test('each attention replica has its own port for KV events, which srtctl gives only to a lone worker on a node', () => {
  const publishing = (layout: typeof dep2) =>
    serving('sglang', [layout]).frontend('dynamo').role('agg', { kvEvents: true });
  const eventPorts = ({ ports }: { ports: readonly number[] }) => ports.filter((port) => port < 5400);
  const shared = publishing(dep2.workers(2));
  const { agg_w0, agg_w1 } = launched(shared).processes;
  expect([...eventPorts(agg_w0!), ...eventPorts(agg_w1!)]).toEqual([5200, 5201, 5202, 5203]);
  expect(agg_w1!.command).toContain('tcp://*:5202');
  expect(() => recipeOf(allocationOf(shared))).toThrow('one port for KV events');
  expect(recipeOf(allocationOf(shared.spread())).roles.agg.kv_events).toBe(true);
  expect(eventPorts(launched(publishing(dep16)).processes.agg_w0_n1!)).toEqual([
    5209, 5210, 5211, 5212, 5213, 5214, 5215, 5216,
  ]);
});
