/** The public API. Everything exported here is promised to keep working. */
export type { Benchmark } from './builder/benchmark.js';
export { cluster } from './builder/cluster.js';
export { dep, dep2, dep4, dep8, dep16, dep32, dwdp, type Layout } from './builder/layout.js';
export { tep, tep2, tep4, tep8, tep16, tp, tp1, tp2, tp4, tp8, tp16 } from './builder/layout.js';
export type { Point, RolePoint } from './builder/point.js';
export { definePreset, type Preset } from './builder/preset.js';
export { type ClusterProfile, defineCluster, defineModel } from './builder/profile.js';
export { doubling, range } from './builder/ranges.js';
export { models } from './catalogue/models.js';
export type { Model } from './schema/model.js';
export { githubWorkflows } from './workflows.js';
export { selectEvals } from './select-evals.js';
