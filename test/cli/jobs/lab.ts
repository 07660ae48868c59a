/** A small project for the tests of submit and its companions. */
import { join } from 'node:path';
import { filesOf } from '../../../cli/generate/generate.js';
import { loadPlan } from '../../../cli/generate/load-plan.js';
import { writeOutput } from '../../../cli/generate/write-output.js';
import { sandbox } from '../../support/sandbox.js';

const preamble = `
import { cluster, defineCluster, defineModel, shareServers, tp4, tp8 } from 'benchsmith';
const lab = defineCluster({
  name: 'lab',
  gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 },
  containers: 'none',
  paths: { inferencex: './inferencex', project: '/elsewhere' },
});
const model = defineModel({ id: 'lab/model', prefix: 'lab', precision: 'fp8', path: './model' });
const on = (site: object = {}) => cluster(lab, site).model(model).engine('sglang').agg(tp8).fixedSeq(100, 10);
`;

/** Generates `benchmarks`, which is TypeScript that starts each one with `on()`. */
export async function labProject(benchmarks: string, files: Record<string, string> = {}) {
  const folder = sandbox({ 'recipes/lab.ts': `${preamble}export default [${benchmarks}];\n`, ...files });
  const options = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  const plan = await loadPlan({ ...options, types: false });
  const errors = plan.diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join('\n'));
  await writeOutput(options.out, filesOf(plan, options));
  return { folder, options, allocations: plan.allocations };
}
