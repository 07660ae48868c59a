import { lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeWhole } from '../../cli/results/write-file.js';
import { sandbox } from '../support/sandbox.js';

test('writes through what is not a plain file, instead of replacing it', () => {
  const folder = sandbox({ 'site/report.html': 'old' });
  const [link, target] = [join(folder, 'latest.html'), join(folder, 'site/report.html')];
  symlinkSync(target, link);
  writeWhole(link, 'new');
  expect([lstatSync(link).isSymbolicLink(), readFileSync(target, 'utf8')]).toEqual([true, 'new']);
  expect(() => writeWhole(join(folder, 'site'), '')).toThrow(/EISDIR.*open '.*site'/);
});
