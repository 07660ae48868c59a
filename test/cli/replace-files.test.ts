import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replaceFile, replaceFiles } from '../../cli/replace-files.js';
import { contentsOf } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

test.each<[string, Record<string, string>, string]>([
  ['a link', { latest: 'site/deep/page' }, 'site/deep/page'],
  ['a chain of links', { latest: 'site/next', 'site/next': 'deep/page' }, 'site/deep/page'],
  ['a link to no file', { latest: 'site/new/page' }, 'site/new/page'],
  ['a link that climbs out of a linked folder', { latest: 'deep/../page', deep: 'site/deep' }, 'site/page'],
])('writes through %s', (_, links, target) => {
  const folder = sandbox({ 'site/deep/page': 'old' });
  for (const [link, to] of Object.entries(links)) fs.symlinkSync(to, join(folder, link));
  replaceFile(join(folder, 'latest'), 'new');
  expect(fs.readFileSync(join(folder, target), 'utf8')).toBe('new');
  for (const [link, to] of Object.entries(links)) expect(fs.readlinkSync(join(folder, link))).toBe(to);
});

test('leaves a reader the old file whole, behind a link too', () => {
  const folder = sandbox({ page: 'old' });
  fs.symlinkSync(join(folder, 'page'), join(folder, 'latest'));
  const reader = fs.openSync(join(folder, 'page'), 'r');
  onTestFinished(() => fs.closeSync(reader));
  replaceFile(join(folder, 'latest'), 'new');
  expect(fs.readFileSync(reader, 'utf8')).toBe('old');
  expect(contentsOf(folder)).toEqual({ latest: 'new', page: 'new' });
});

test.each([0o600, 0o666, 0o755, 0o444])('keeps the mode %d', (mode) => {
  const file = join(sandbox({ page: 'old' }), 'page');
  fs.chmodSync(file, mode);
  replaceFile(file, 'new');
  expect([fs.statSync(file).mode & 0o777, fs.readFileSync(file, 'utf8')]).toEqual([mode, 'new']);
});

test('writes into an open stream, instead of replacing its file', () => {
  const stream = fs.openSync(join(sandbox(), 'output'), 'w+');
  onTestFinished(() => fs.closeSync(stream));
  replaceFile(`/dev/fd/${stream}`, 'new');
  expect(fs.readFileSync(stream, 'utf8')).toBe('new');
});

test.each([
  ['site', /EISDIR.*open '.*site'/],
  ['loop', /ELOOP.*loop/],
])('changes nothing if one path is a %s', (path, message) => {
  const before = { kept: 'old', removed: 'old', 'site/page': 'old' };
  const folder = sandbox(before);
  fs.symlinkSync('loop', join(folder, 'loop'));
  const edits = Object.entries({ kept: 'new', removed: undefined, [path]: 'new' });
  expect(() => replaceFiles(edits.map(([file, text]) => [join(folder, file), text]))).toThrow(message);
  fs.rmSync(join(folder, 'loop'));
  expect(contentsOf(folder)).toEqual(before);
});
