import { expect, it } from 'vitest';
import { render } from '../../generators/index.js';
import { importFiles, legacy, schema2 } from './support.js';

const service = (name: string, command = name) => ({
  name,
  type: 'generic',
  start: 'before_workers',
  critical: true,
  command: [command],
});
const scriptOf = (allocation) => render([allocation]).files.find(({ path }) => path.endsWith('.sbatch')).text;

it('imports generic services as calls, in their order, though siblings share only the later one', async () => {
  const sibling = (name: string) => schema2({ name, services: [service('store', name), service('proxy')] });
  const { allocations, diagnostics } = await importFiles({ 'a.yaml': sibling('a'), 'b.yaml': sibling('b') });
  expect(diagnostics).toEqual([]);
  expect(allocations.map(({ deployment }) => deployment.services.map(({ name }) => name).join())).toEqual([
    'store,proxy',
    'store,proxy',
  ]);
});

it('keeps raw a service whose exit srtctl would overlook', async () => {
  const { allocations, diagnostics } = await importFiles({
    'a.yaml': schema2({ services: [{ ...service('store'), critical: undefined }] }),
  });
  expect(diagnostics).toEqual([]);
  expect(allocations[0].srt.services).toHaveLength(1);
});

it('keeps the NATS that srtctl 1.x always started, or that a recipe declares, and adds none', async () => {
  const dynamo = { frontend: { type: 'dynamo' }, dynamo: { source: { pypi: '1.3.1' } } };
  const { allocations, diagnostics } = await importFiles({
    'old.yaml': legacy({ name: 'old', dynamo: { version: '1.2.1' } }),
    'declared.yaml': schema2({ name: 'declared', ...dynamo, services: [{ name: 'nats', type: 'nats' }] }),
    'plain.yaml': schema2({ name: 'plain', ...dynamo }),
  });
  expect(diagnostics).toEqual([]);
  const runsNats = Object.fromEntries(
    allocations.map((each) => [each.name.split('-')[0], scriptOf(each).includes('nats-server')]),
  );
  expect(runsNats).toEqual({ old: true, declared: true, plain: false });
});
