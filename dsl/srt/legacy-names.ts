/**
 * What srt-slurm 1.x calls the parts of a schema-2 recipe. `upgrade.ts` reads these one way, and `downgrade.ts` the other.
 * What it has of each engine and frontend is in their `srt` traits.
 */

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
