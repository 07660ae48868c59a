import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { toYaml } from '../../generators/yaml.js';
import { pyyaml } from '../dsl/srt/yaml/pyyaml.js';
import { hasTool } from '../support/requirements.js';

const traps = [
  '8:00:00',
  '08:00:00',
  'on',
  'No',
  'y',
  '~',
  'null',
  '',
  '=',
  '<<',
  '0755',
  '1.10',
  '1e-3',
  '1_000',
  '0x1f',
  '.inf',
  '2026-01-01',
  '- a',
  'a: b',
  'a:',
  'a #b',
  ' a',
  'a\tb',
  'a\nb\n',
  '\x85',
  '\u2028',
  '\ufeff',
  '\x7f',
  '*a',
  '&a',
  '!a',
  '%a',
  '---',
  '{a}',
  '"',
  "'",
  // As a key, it needs a question mark.
  'k'.repeat(1025),
];
const text = fc.oneof(fc.constantFrom(...traps), fc.string(), fc.string({ unit: 'binary' }));
const number = fc.oneof(
  fc.constantFrom(1e-7, 1e21, 0.8, -1.5e-9),
  fc.integer(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    number,
    fc.boolean(),
    fc.constant(null),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(text, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  ),
}));
const documents = [traps, ...fc.sample(value, { seed: 1, numRuns: 1000 })].map((each) => ({ each }));

it.skipIf(!hasTool('PyYAML', 'python3 -c "import yaml"'))('writes any value so that PyYAML reads it back', () => {
  // The reader hands back integers past 2^53 as text.
  const expected = JSON.parse(JSON.stringify(documents), (_, item) =>
    Math.abs(item) >= 2 ** 53 && Math.abs(item) < 1e21 && typeof item === 'number' ? String(item) : item,
  );
  expect(pyyaml(documents.map(toYaml)).map((read) => read?.value)).toEqual(expected);
});

it('writes any value so that a YAML 1.2 reader does too', () => {
  expect(documents.map((document) => parse(toYaml(document)))).toEqual(documents);
});

it('keeps what is plain, plain', () => {
  expect(toYaml({ image: 'a/b:v1', time: '8:00:00', sizes: [1, 2], gone: undefined, none: null })).toBe(
    'image: a/b:v1\ntime: "8:00:00"\nsizes: [1, 2]\nnone: null\n',
  );
});
