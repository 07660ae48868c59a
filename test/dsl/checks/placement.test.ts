import { dep4, tp1, tp4, tp8 } from 'benchsmith';
import { cases, on, sglang, vllm } from './support.js';

const bootstrap = { 'disaggregation-bootstrap-port': 31000 };
const events = { 'kv-events-config': '{"publisher": "zmq", "endpoint": "tcp://*:5557"}' };
const identity = { 'kv-transfer-config': { engine_id: 'p' } };
const atom = on('atom', 'site/atom:0.1.5');
const four = sglang.agg(tp1.workers(4)).role('agg', { nodes: 2 });
const twoPrefills = (base, layout) => base.disagg({ prefill: layout.workers(2), decode: tp8 }).frontend('dynamo');

cases(
  ['spread workers on too few nodes', 'error gpu-fit', four.spread(), four.spread().role('agg', { nodes: 4 })],
  ['a whole node idle', 'warning idle-gpus', sglang.role('agg', { nodes: 2 }), sglang.agg(tp1)],
  [
    'one port for two workers on a node',
    'error fixed-port',
    twoPrefills(sglang, tp4).flags(bootstrap),
    twoPrefills(sglang, tp8).flags(bootstrap),
  ],
  [
    'one rendezvous for two ATOM workers',
    'error fixed-port',
    atom.agg(dep4.workers(2)),
    [atom.agg(dep4.workers(2)).spread(), atom.agg(tp4.workers(2))],
  ],
  [
    'one port inside JSON',
    'error fixed-port',
    twoPrefills(vllm, tp4).flags(events),
    twoPrefills(vllm, tp8).flags(events),
  ],
  [
    'a port that the router is not told',
    'warning fixed-port',
    sglang.disagg({ prefill: tp8, decode: tp8 }).flags(bootstrap),
    sglang.disagg({ prefill: tp8, decode: tp8 }).flags('decode', bootstrap),
  ],
  [
    'one identity for two workers',
    'error shared-identity',
    twoPrefills(vllm, tp8).transfer('nixl').flags('prefill', identity),
    twoPrefills(vllm, tp8).transfer('nixl').flags('decode', identity),
  ],
);
