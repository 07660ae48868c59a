import { onSglang, onVllm, prefillAndDecode } from '../../engines/examples.js';
import { byRelease, type Topic } from '../../explanation.js';

export const layout: Topic = {
  title: 'Layout and placement',
  codes: {
    'world-size': {
      severity: 'error',
      except: 'It is a warning if a worker only leaves some of its GPUs idle.',
      cause:
        "A worker's parallel sizes multiply to another number of GPUs than it is given. " +
        'A raw flag often repeats what the layout already says.',
      example: 'On vLLM, `dep8` with a raw tensor-parallel size of 8 needs 64 GPUs.',
      recipe: onVllm('.agg(dep8)', ".flags({ 'tensor-parallel-size': 8 })"),
      remedy: 'State parallelism in the layout alone, and remove the flag.',
    },
    'layout-contradicted': {
      severity: 'error',
      cause:
        'A flag makes the engine run another layout than the benchmark states, ' +
        'so the results would have a false label.',
      example: 'DeepEP forces expert parallelism on a layout that has none.',
      recipe: onSglang(".flags({ 'moe-a2a-backend': 'deepep' })"),
      remedy: 'State the layout that will run, which here is `tep8`. Or drop the flag.',
    },
    'indivisible-layout': {
      severity: 'error',
      except: "It is a warning for SGLang's expert parallelism.",
      cause:
        'One parallel size must divide the tensor-parallel size, and does not. ' +
        'On vLLM each replica of `dep8` has one rank, so `dep8.dcp(4)` fails too. ' +
        'So does `tp8.ep(3)` on TensorRT-LLM.',
      example: 'Eight ranks cannot form three attention groups.',
      recipe: onSglang('.agg(tp8.dpAttention(3))'),
      remedy: 'Choose a size that divides tp.',
    },
    'model-shape': {
      severity: 'error',
      except:
        'It is a warning where the release may pad or rescale the experts, or is unknown. ' +
        'It is a note if the model lacks the facts to check.',
      cause: [
        'The model cannot be split over this layout.',
        '- tp does not divide the attention heads or the KV heads.',
        '- tp cuts the experts through a block of their quantisation, as with experts 1536 wide over tp 8 in blocks of 128.',
        '- ep does not divide the experts, with the redundant ones. That matters on SGLang always, and on vLLM with EPLB or DeepSeek-V4. On TensorRT-LLM it is a warning.',
      ].join('\n'),
      example: 'A model with 12 attention heads is split eight ways.',
      recipe: onSglang(
        ".model(defineModel({ id: 'org/small', prefix: 'small', precision: 'fp8', attentionHeads: 12 }))",
      ),
      remedy:
        'Choose another tp or ep, use DP attention, or add redundant experts. For the note, ' +
        'add the facts that it names to the model.',
    },
    'missing-feature': {
      severity: 'error',
      except: 'It is a warning if the build may be patched.',
      cause: "The image's release has no flag for a layout or a speculation method that the benchmark asks for.",
      example: 'SGLang 0.5.14 has no flag for decode context parallelism.',
      recipe: onSglang(".image('lmsysorg/sglang:v0.5.14')", '.agg(tp8.dcp(2))'),
      remedy: 'Use the release that the message names.',
    },
    'kv-mismatch': {
      severity: 'error',
      except:
        'Some of its rules hold only in certain releases. It is a warning where the release, ' +
        "or a role's KV dtype, cannot be told.",
      cause: [
        'Prefill and decode disagree on the KV cache that passes between them.',
        '- The roles differ in KV dtype or transfer backend. Outside vLLM, page and block sizes must agree too.',
        "- vLLM's NIXL also compares the release, dtype, attention backend, hybrid cache manager and, from 0.28, the draft head. It skips that if `enforce_handshake_compat` is false.",
        '- With Mooncake, a `kv_role` does not match its role, such as `kv_consumer` on prefill.',
      ].join('\n'),
      example: 'Prefill writes pages of 64 tokens, and decode reads pages of 256.',
      recipe: onSglang(
        prefillAndDecode,
        ".flags('prefill', { 'page-size': 64 })",
        ".flags('decode', { 'page-size': 256 })",
      ),
      remedy: 'Set it once for both roles, with a `.flags()` that names no role.',
    },
    'transfer-layout': {
      severity: 'error',
      except: byRelease,
      cause: [
        'The backend that moves KV cache from prefill to decode cannot serve this layout.',
        "- vLLM's NIXL takes PCP from 0.29, and PP from 0.35, only in a `kv_producer`.",
        '- Some transfers cannot serve decode context parallelism (DCP).',
        '- Under Dynamo, Mooncake cannot send from a prefill with DP attention. That is an error if Dynamo is known to be 1.6.1 or older.',
      ].join('\n'),
      example: 'SGLang 0.5.17 has DCP on decode, with MoRI as the transfer.',
      recipe: onSglang(
        ".image('lmsysorg/sglang:v0.5.17')",
        '.disagg({ prefill: tp8, decode: tp8.dcp(2) })',
        ".transfer('mori')",
      ),
      remedy: 'Change the role, layout or transfer, as the message says.',
    },
    'gpu-fit': {
      severity: 'error',
      cause: 'The workers do not fit on the nodes that they are given.',
      example: 'Four workers need a node each, but their role is given two nodes.',
      recipe: onSglang('.agg(tp8.workers(4))', ".role('agg', { nodes: 2 })", '.spread()'),
      remedy: 'Leave the node count out, and benchsmith works it out from the layout.',
    },
    'idle-gpus': {
      severity: 'warning',
      cause: "A node's worth of the job's GPUs, or more, would run nothing.",
      example: 'Prefill and decode each use half of an 8-GPU node.',
      recipe: onSglang('.disagg({ prefill: tp4, decode: tp4 })'),
      remedy: "Leave a node count out, or put both roles on one node with `.role('decode', { nodes: 'colocate' })`.",
    },
    'fixed-port': {
      severity: 'error',
      except: 'It is a warning if only the router is misled.',
      cause:
        'Two workers on one node would listen on the same port, ' +
        'or the router is not told of a port that you chose. ' +
        'Two ATOM workers with DP attention on one node always clash.',
      example: 'Two prefill workers share a node and a bootstrap port.',
      recipe: onSglang(
        '.disagg({ prefill: tp4.workers(2), decode: tp8 })',
        ".flags({ 'disaggregation-bootstrap-port': 31000 })",
      ),
      remedy: 'Leave the port out, and each worker gets its own. Or give each worker a node with `.spread()`.',
    },
    'shared-identity': {
      severity: 'error',
      cause: 'Several workers are given an identity that must be unique to one.',
      example: 'Two prefill workers get the same `engine_id`.',
      recipe: onVllm(
        '.disagg({ prefill: tp8.workers(2), decode: tp8 })',
        ".transfer('nixl')",
        ".flags('prefill', { 'kv-transfer-config': { engine_id: 'p' } })",
      ),
      remedy: 'Leave the identity out.',
    },
    'node-choice': {
      severity: 'error',
      cause: 'A client or frontend is placed on a decode node, and the job has no decode workers.',
      example: 'The client of an aggregated job is put on `first_decode`.',
      recipe: onSglang(".client({ node: 'first_decode' })"),
      remedy: 'Use `head`.',
    },
    'unknown-hardware': {
      severity: 'error',
      cause: "A role asks for a kind of node that the cluster's profile does not describe.",
      example: 'The cluster has no hardware named `cpx`.',
      recipe: onSglang(prefillAndDecode, ".role('prefill', { hardware: 'cpx' })"),
      remedy: "Add it to the cluster's `hardware`, or correct the name.",
    },
    frontend: {
      severity: 'error',
      cause:
        'The frontend cannot serve these workers. It may be made for another engine, ' +
        'or be missing where there are several workers. ' +
        "Or vllm-router has a `kv-connector` that is not the workers'.",
      example: "SGLang's router is put in front of vLLM workers.",
      recipe: onVllm(".frontend('sglang-router')"),
      remedy: 'Use the frontend that the message names, or drop the flag.',
      see: 'engines.md',
    },
    'engine-setting': {
      severity: 'error',
      cause:
        'The benchmark asks for something that this engine does not have, ' +
        'or leaves out something that the engine needs, such as a draft model for EAGLE.',
      example: 'vLLM has no DWDP layout.',
      recipe: onVllm('.agg(dwdp(8))'),
      remedy: 'Use what the engine has, as the message says. Raw `.flags()` can say what benchsmith has no call for.',
      see: 'engines.md',
    },
    service: {
      severity: 'error',
      cause: 'A service cannot be started as it is described.',
      example: 'A generic service has no command.',
      remedy: 'Give it a `command`, or make the other change that the message names.',
    },
    'no-dram-budget': {
      severity: 'error',
      cause: "An offload takes a share of a node's memory, and the cluster's profile does not say how much a node has.",
      example: '`.offload()` is used on a cluster with no `dramMib`.',
      remedy: "Set `dramMib` and `gpu` in the cluster's profile.",
      see: 'reference/dsl.md#clusteroptions',
    },
  },
};
