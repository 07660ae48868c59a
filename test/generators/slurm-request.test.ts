import { describe, expect, test } from 'vitest';
import { type Benchmark, cluster, tp } from '../../dsl/index.js';
import { rowOf } from '../../dsl/inferencex/row.js';
import { fragmentOf } from '../../generators/inferencex/fragment.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { sbatchScript } from '../../generators/sbatch/script.js';
import { allocationOf } from '../support/deployments.js';
import { oneNode, twoNodes } from '../support/lab.js';

const on = (slurm = {}) => oneNode({ containers: 'pyxis', slurm: { exclusive: undefined, ...slurm } }).image('lab/e:1');
const sizes = /^(exclusive|mem|cpus)/;

function inScript(benchmark: Benchmark) {
  const lines = [...sbatchScript(allocationOf(benchmark)).matchAll(/^#SBATCH --([\w-]+)=?(.*)/gm)];
  return Object.fromEntries(lines.map(([, name, value]) => [name, value]).filter(([name]) => sizes.test(name)));
}

describe('both targets ask for', () => {
  const share = { 'cpus-per-task': '32', mem: '200G' };
  test.each([
    ['a whole node by default', on(), { exclusive: '', mem: '0' }],
    ['the memory that was named', on({ directives: { 'mem-per-gpu': '9G' } }), { exclusive: '', 'mem-per-gpu': '9G' }],
    ['no memory once it is removed', on().slurm({ directives: { mem: undefined } }), { exclusive: '' }],
    [
      'the kind of exclusion that was named',
      on({ directives: { exclusive: 'user' } }),
      { exclusive: 'user', mem: '0' },
    ],
    ['only a share that is named in full', on({ directives: share }), share],
    ['nothing on shared nodes', on({ exclusive: false }), {}],
    ["nothing beside some of a node's GPUs", on().slurm({ directives: { gres: 'gpu:h200:4' } }), {}],
    ["a whole node beside all of a node's GPUs", on({ directives: { gres: 'gpu:8' } }), { exclusive: '', mem: '0' }],
    ["a profile's CPUs once a node", on({ directives: share }).engine('trtllm'), { ...share, 'cpus-per-task': '4' }],
    ["a benchmark's CPUs as written", on().engine('trtllm').slurm({ directives: share }), share],
    [
      "no CPUs for each rank of a whole node's",
      on({ directives: { 'cpus-per-task': '256' } }).engine('trtllm'),
      { exclusive: '', mem: '0' },
    ],
  ])('%s', (_, benchmark, expected) => {
    expect(inScript(benchmark)).toEqual(expected);
    const inRecipe = Object.entries(recipeOf(allocationOf(benchmark)).sbatch_directives ?? {});
    expect(Object.fromEntries(inRecipe.filter(([name]) => sizes.test(name)))).toEqual(expected);
  });
});

test("a recipe's raw memory is not contradicted", () => {
  const benchmark = on().srt({ sbatch_directives: { 'mem-per-cpu': '1G' } });
  expect(recipeOf(allocationOf(benchmark)).sbatch_directives).toEqual({ exclusive: '', 'mem-per-cpu': '1G' });
});

test('a job without GPUs asks for nothing unbidden', () => {
  expect(inScript(cluster('local').agg(tp(1)).fixedSeq(8, 8).conc(1))).toEqual({ exclusive: '' });
});

test('only a job of several nodes asks for a segment', () => {
  const site = { slurm: { segment: true } };
  expect(sbatchScript(allocationOf(oneNode(site)))).not.toContain('--segment');
  expect(sbatchScript(allocationOf(twoNodes(site)))).toContain('--segment=2');
});

test('a fragment, which InferenceX fingerprints, holds only the Slurm options that were written', () => {
  const allocation = allocationOf(on({ directives: { qos: 'high' } }));
  const fragment = fragmentOf(allocation, rowOf(allocation, allocation.stages[0]));
  expect([fragment.sbatch_directives, fragment.srun_options]).toEqual([{ qos: 'high' }, undefined]);
});

test("a recipe's containers are writable, unless told otherwise", () => {
  expect(recipeOf(allocationOf(on())).srun_options).toEqual({ 'container-writable': '' });
  const srunOptions = { 'container-readonly': '' };
  expect(recipeOf(allocationOf(on({ srunOptions }))).srun_options).toEqual(srunOptions);
});
