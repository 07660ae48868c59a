import { expect, test } from 'vitest';
import { parse } from 'yaml';
import type { Benchmark } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { renderAllocation } from '../../generators/index.js';
import { single } from '../results/support/runs.js';
import { oneNode } from '../support/lab.js';

const alone = (fields: object) => single.conc(4).custom({ command: 'run.sh', fields });
const followed = (fields: object) => alone(fields).eval('gsm8k', { afterThroughput: true });

function outputOf(benchmark: Benchmark, index = 0) {
  const { files, findings } = renderAllocation(resolve(benchmark)[index]);
  const textOf = (extension: string) => files.find(({ path }) => path.endsWith(extension))?.text;
  const notes = findings.map(({ message }) => message);
  return { script: textOf('.sbatch'), block: parse(textOf('.yaml') ?? '')?.benchmark, notes };
}

test.each([alone, followed])("a custom workload's env, image and node reach both files: %o", (custom) => {
  const fields = { env: { MINE: 1 }, container_image: 'my/client:1', placement: { node: 'dedicated' } };
  const { script, block, notes } = outputOf(custom(fields).client({ env: { OTHER: 2 } }));
  expect(notes).toEqual([]);
  expect(block).toMatchObject({ ...fields, env: { MINE: '1', OTHER: '2' } });
  expect(script).toMatch(/^image my\/client:1 client$.*^ {2}MINE=1$.*^stage custom --node 1/ms);
  expect(script).toContain('--nodes=2');
});

test('an eval in a job of its own does not take them', () => {
  const { script } = outputOf(alone({ env: { MINE: 1 }, container_image: 'my/client:1' }).eval('gsm8k'), 1);
  expect(script).not.toMatch(/MINE|my\/client/);
});

test('an env that is no map of variables is refused', () => {
  expect(() => resolve(alone({ env: 'MINE=1' }))).toThrow(/fields\.env/);
});

test.each([alone, followed])('a field that only srtctl knows reaches the recipe, and is named: %o', (custom) => {
  expect(outputOf(custom({ aiperf_package: 'x' }))).toMatchObject({
    script: undefined,
    block: { aiperf_package: 'x' },
    notes: ['No sbatch script: only srtctl can apply benchmark.aiperf_package.'],
  });
});

test("a placement that only srtctl knows is not replaced by the client's", () => {
  const { script, block } = outputOf(alone({ placement: { node: 'first_prefill' } }));
  expect([script, block.placement]).toEqual([undefined, { node: 'first_prefill' }]);
});

test('a script does not run the command of a type that srtctl runs in its own way', () => {
  const { notes } = outputOf(single.custom({ type: 'mmlu', command: 'run.sh' }));
  expect(notes).toEqual(['No sbatch script: Only srtctl can run the mmlu benchmark.']);
});

test('a raw command cannot replace the eval that follows it', () => {
  expect(outputOf(followed({ command: 'other.sh' }))).toMatchObject({ script: undefined, block: undefined });
});

test('lengths describe a command, and cost it no script', () => {
  expect(outputOf(alone({ isl: 8, osl: 8 })).script).toContain('run.sh');
});

test('an image is named where the cluster runs no containers', () => {
  const { notes } = outputOf(oneNode().custom({ command: 'run.sh', fields: { container_image: 'my/client:1' } }));
  expect(notes[0]).toBe('No sbatch script: only srtctl can apply benchmark.container_image.');
});

test("a service's option that the script would drop is named", () => {
  const { notes } = outputOf(single.conc(4).service('store', { kind: 'mooncake-master', options: { shards: 2 } }));
  expect(notes).toEqual(['No sbatch script: only srtctl can apply services.store.options.shards.']);
});
