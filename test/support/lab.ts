import type { SiteOverrides } from '../../dsl/builder/cluster.js';
import { cluster, defineCluster, defineModel, tp8 } from '../../dsl/index.js';

const lab = defineCluster({
  name: 'lab',
  gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 },
  containers: 'none',
  slurm: { exclusive: true },
  paths: { inferencex: './InferenceX' },
});

export const labModel = { id: 'lab/model', prefix: 'lab', precision: 'fp8', path: './model' };

/** One prefill and one decode node, and two points. */
export const twoNodes = (site: SiteOverrides = {}) =>
  cluster(lab, site)
    .model(defineModel(labModel))
    .engine('sglang')
    .disagg({ prefill: tp8, decode: tp8 })
    .fixedSeq(128, 16)
    .conc([1, 2]);

export const oneNode = (site: SiteOverrides = {}) => twoNodes(site).agg(tp8).conc(1);
