import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readYaml, readYamlFile } from '../../../../dsl/srt/yaml/read-yaml.js';
import { sandbox } from '../../../support/sandbox.js';

const read = (text) => readYaml(text, 'a.yaml');
const failure = (code, line, message) =>
  expect.objectContaining({ code, place: { file: 'a.yaml', line }, message: expect.stringMatching(message) });

describe('readYaml', () => {
  it('types plain scalars as YAML 1.1', () => {
    expect(read('[8:00:00, 08:00:00, on, y, 0755, 1.10, 1e-3, 1.0e-3, 2_063_837, ~]').value).toEqual([
      28800,
      '08:00:00',
      true,
      'y',
      493,
      1.1,
      '1e-3',
      0.001,
      2063837,
      null,
    ]);
  });

  it('keeps every digit of a huge integer', () => {
    expect(read('seed: 18446744073709551615').value).toEqual({ seed: '18446744073709551615' });
  });

  it('keeps the last of a repeated key and reports both lines', () => {
    const { value, warnings } = read('a: 1\nb: 2\na: 3\n');
    expect(value).toEqual({ a: 3, b: 2 });
    expect(warnings).toMatchObject([{ code: 'duplicate-key', message: expect.stringContaining('lines 1 and 3') }]);
  });

  it('merges a repeated << whole, with a warning', () => {
    const { value, warnings } = read('a: {<<: {x: 1, y: 1}, <<: {y: 2}}');
    expect([value, warnings.length]).toEqual([{ a: { x: 1, y: 2 } }, 1]);
  });

  it('does not call a key that overrides a merge repeated', () => {
    expect(read('a: &a {x: 1}\nb: {<<: *a, x: 2}').warnings).toEqual([]);
  });

  it('knows the line and comment of a key, through aliases too', () => {
    const { markAt } = read('# top\n\na: &a\n  # why\n  x: 1 # and why\n  y: 2\nb:\n  <<: *a\n');
    expect(markAt([])?.comment).toBe(' top');
    expect(markAt(['b', 'x'])).toMatchObject({ line: 5, comment: ' why\n and why' });
    expect(markAt(['b', 'y'])).toMatchObject({ line: 6, comment: undefined });
    expect(markAt(['b', 'z'])).toBeUndefined();
  });

  it('treats __proto__ as a key like any other', () => {
    expect(Object.keys(read('__proto__: {a: 1}').value)).toEqual(['__proto__']);
  });

  it.each([
    ['a: 1\nb: c: d\n', 2, /Not valid YAML/],
    ['a: 1\nb: "open\nc: "x"\n', 2, /quote/],
    ['a:\n\tb: 1\n', 2, /Tabs/],
    ['a: 1\n---\nb: 2\n', 2, /several YAML documents/],
    ['a: 1\nb: *c\n', 2, /no complete &c/],
    ['a: &a [*a]', 1, /no complete &a/],
    ['a: &x 1\nb: &x 2', 2, /defined twice/],
    ['a:\n  <<: 3', 2, /takes a mapping/],
    ['a: !!python/object:os.system x', 1, /tag/],
    ['a: {{ x }}', 1, /Quote/],
  ])('refuses %j with its line', (text, line, message) => {
    expect(() => read(text)).toThrow(failure('invalid-yaml', line, message));
  });

  it('refuses an alias bomb without expanding it', () => {
    const levels = Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i}, `.repeat(9)}]`);
    expect(() => read(['a0: &a0 lol', ...levels].join('\n'))).toThrow(failure('too-large', 8, /8 MiB/));
  });

  it('refuses absurd sizes and depths', () => {
    expect(() => read('#'.repeat(5 * 2 ** 20))).toThrow(/limit of 4 MiB/);
    expect(() => read('['.repeat(100) + ']'.repeat(100))).toThrow(/64 levels/);
    expect(() => read('['.repeat(20_000) + ']'.repeat(20_000))).toThrow(/levels|deeply/);
  });
});

describe('readYamlFile', () => {
  const text = '# résumé\twith a tab\nname: 模型\t# note\nscript: |\n  one\n  two\n';
  const saved = {
    'BOM and CRLF': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    CR: text.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'a Latin-1 comment': Buffer.concat([Buffer.from('# café\n', 'latin1'), Buffer.from(text)]),
  };
  it.each(Object.entries(saved))('reads a file saved with %s', (_, content) => {
    const file = join(sandbox({ 'a.yml': content }), 'a.yml');
    expect(readYamlFile(file).value).toEqual({ name: '模型', script: 'one\ntwo\n' });
  });

  it('refuses a value that is not UTF-8 rather than garble it', () => {
    const file = join(sandbox({ 'a.yml': Buffer.from('name: café', 'latin1') }), 'a.yml');
    expect(() => readYamlFile(file)).toThrow(/Save the file as UTF-8/);
  });
});
