import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { referenceData } from './requirements.js';
import { sandbox } from './sandbox.js';

test('reference data is found beside the checkout', () => {
  const shared = sandbox({ 'data/a/b.json': '{}' });
  expect(referenceData('a/b.json', shared)).toBe(join(shared, 'data/a/b.json'));
});

test.each([{}, { 'data/a/other.json': '{}' }])('a shared folder that lacks the data fails its tests: %j', (files) => {
  expect(() => referenceData('a/b.json', sandbox(files))).toThrow('lacks data/a/b.json');
});

test('with no shared folder the tests are skipped, saying so', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  expect(referenceData('a/b.json', join(sandbox(), 'absent'))).toBeUndefined();
  expect(warn.mock.calls).toEqual([[expect.stringContaining('Skipping the tests that need ../shared/data/a/b.json')]]);
});
