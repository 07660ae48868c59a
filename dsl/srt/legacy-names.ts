/**
 * What srt-slurm 1.x calls the parts of a schema-2 recipe. `upgrade.ts` reads these one way, and `downgrade.ts` the other.
 * Its names for frontends are in `frontend-types.ts`.
 */
import type { JsonObject } from '../schema/values.js';
import { words } from './keys.js';

/** Pairs of a field and its name in 1.x. Knobs are listed under `backend`, which is the `engine` block there. */
export function legacyFields(engine: string): [field: string, legacy: string][] {
  const ofRoles = Object.entries({ prefill: 'prefill', decode: 'decode', agg: 'aggregated' }).flatMap(([role, mode]) =>
    Object.entries({
      [`roles.${role}.nodes`]: `resources.${role}_nodes`,
      [`roles.${role}.workers`]: `resources.${role}_workers`,
      [`roles.${role}.gpus`]: `resources.gpus_per_${role}`,
      [`roles.${role}.critical`]: `resources.${role}_critical`,
      [`roles.${role}.kv_events`]: `backend.kv_events_config.${mode}`,
      [`roles.${role}.env`]: `backend.${mode}_environment`,
      [`roles.${role}.args`]: `backend.${engine}_config.${mode}`,
      [`roles.${role}.extra_args`]: `backend.${mode}_extra_args`,
    }),
  );
  return [
    ...ofRoles,
    ['backend.set_visible_devices', 'backend.set_cuda_visible_devices'],
    ['frontend.placement.node', 'frontend.orchestrator_placement'],
    ['benchmark.placement.node', 'benchmark.client_placement'],
    ['dynamo.source.pypi', 'dynamo.version'],
    ['dynamo.source.wheel', 'dynamo.wheel'],
    ['dynamo.source.rev', 'dynamo.hash'],
    ['dynamo.source.patches', 'dynamo.cargo_patches'],
  ];
}

/** The switches that stand for `dedicated` in these fields. */
export const dedicatedSwitches = Object.entries({
  'frontend.placement.node': 'frontend.dedicated_node',
  'benchmark.placement.node': 'benchmark.client_dedicated_node',
});

/** The engines that 1.x has, each with its engine-wide knobs. `fixed` is how 1.x acts where it lacks a knob. */
export const legacyEngines: Readonly<Record<string, { knobs: readonly string[]; fixed?: JsonObject }>> = {
  sglang: { knobs: [] },
  vllm: {
    knobs: words(`connector set_visible_devices dp_launch_mode allow_prefill_decode_colocation
      allow_prefill_decode_colocation_across_nodes`),
  },
  trtllm: {
    knobs: words('publish_events_and_metrics sequential_node_start numa_memory_bind'),
    fixed: { publish_metrics: false },
  },
};
