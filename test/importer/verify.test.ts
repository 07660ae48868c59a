import { expect, it } from 'vitest';
import { importFiles, legacy, verify } from './support.js';

it.each([
  ["'fp8_e4m3'", "'auto'", 'roles.decode.args.kv-cache-dtype'],
  ["NCCL_DEBUG: 'WARN'", '', 'roles.prefill.env.NCCL_DEBUG'],
  ["NCCL_DEBUG: 'WARN'", "NCCL_DEBUG: 'WARN', MORE: '1'", 'roles.prefill.env.MORE'],
  ['workers(2)', 'workers(3)', 'roles.decode.workers'],
  ['.conc(', ".role('prefill', { nodes: 2 }).conc(", 'roles.prefill.nodes'],
  ['v0.5.12', 'v0.5.13', 'roles.prefill.container'],
  ["cluster('h200'", "cluster('h100'", 'resources.gpu_type'],
  ['readySeconds: 1800', "readySeconds: 1800, partition: 'x'", 'slurm.partition'],
  ['.bare()', '', 'roles.prefill.args.context-length'],
  ['replicas: 10', 'replicas: 2', 'frontend.num_additional_frontends'],
  ["alias: 'dsr1'", '', 'model.path'],
  ['[4, 8]', '[4]', 'benchmark.env.CONC_LIST'],
  ['8192, 1024', '8192, 1024, { rangeRatio: 1 }', 'benchmark.env.RANDOM_RANGE_RATIO'],
  ['8192, 1024', '8192, 1024, { chatTemplate: false }', 'benchmark.env.USE_CHAT_TEMPLATE'],
  ['readySeconds: 1800', "readySeconds: 1800, directives: { qos: 'x' }", 'sbatch_directives.qos'],
])('catches %s changed to %s in the emitted source', async (right, wrong, field) => {
  const { imported, source, site, diagnostics } = await importFiles({ 'a.yaml': legacy() });
  expect(diagnostics).toEqual([]);
  expect(source + site).toContain(right);

  const modules = new Map([...imported.modules].map(([name, text]) => [name, text.replace(right, wrong)]));
  const verdict = await verify({ ...imported, modules });
  expect(verdict.verified).toEqual([]);
  expect(verdict.diagnostics).toContainEqual(
    expect.objectContaining({
      code: 'import-differs',
      severity: 'error',
      message: expect.stringContaining(`${field} is `),
    }),
  );
});
