import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readYaml } from '../../../../dsl/srt/yaml/read-yaml.js';
import { hasTool } from '../../../support/requirements.js';
import { pyyaml } from './pyyaml.js';

const words = 'y n Y yes No ON off oN true False tRUE null Null ~ .inf -.INF +.inf .nan .NaN inf 0x 0b 0o 2026-01-02';
const piece = fc.constantFrom(...'0 0 1 7 8 59 60 _ . . : - + e E e- e+ x b f'.split(' '));
const plain = fc.oneof(
  { weight: 4, arbitrary: fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join('')) },
  fc.constantFrom(...words.split(' '), '9007199254740993', 'a b', 'é 模型', 'a#b', 'a:b'),
);
const scalar = fc.oneof(
  { weight: 3, arbitrary: plain },
  plain.map((text) => `'${text}'`),
  plain.map((text) => `"${text}\\t\\u00e9"`),
  plain.map((text) => `!!str ${text}`),
);
const key = fc.constantFrom('a', 'b', 'c', 'on', '1', '"<<"');
const entry = fc.oneof(
  fc.tuple(key, scalar).map(([name, value]) => `${name}: ${value}`),
  fc.tuple(key, fc.array(scalar, { maxLength: 3 })).map(([name, items]) => `${name}: [${items.join(' ,\n')} ]`),
  fc.tuple(key, fc.constantFrom('|', '|-', '>', '>+')).map(([name, style]) => `${name}: ${style}\n    x\n\n     y\n`),
  fc.constantFrom('<<: *p', '<<: *q', '<<: [*p, *q]', '<<: [*q, *p]', 'a: *p', 'b:', "c: 'x\ny\n\n z'", '# note'),
);
// Python takes the keys 1 and true for one key, and PyYAML's releases disagree on a repeated <<.
const block = fc
  .array(entry, { maxLength: 6 })
  .filter((lines) => !/^1:[^]*^on:|^on:[^]*^1:|^<<[^]*^<</m.test(lines.join('\n')));
const document = block.map((lines) => `p: &p {a: 1, b: 2}\nq: &q {b: 3, c: 4}\nr:\n  ${lines.join('\n  ')}\n`);

function expectAgreement(texts) {
  const accepted = pyyaml(texts).flatMap((result, index) => (result ? [{ text: texts[index], ...result }] : []));
  expect(accepted.length).toBeGreaterThan(texts.length / 2);
  for (const { text, value } of accepted)
    expect({ text, value: readYaml(text, 'a.yaml').value }).toEqual({ text, value });
}

describe.skipIf(!hasTool('PyYAML', 'python3 -c "import yaml"'))('readYaml agrees with PyYAML', () => {
  it('on plain scalars', () => {
    expectAgreement(fc.sample(plain, { seed: 1, numRuns: 2000 }).map((text) => `a: ${text}`));
  });

  it('on documents with anchors, merges, repeated keys and loose indentation', () => {
    expectAgreement(fc.sample(document, { seed: 2, numRuns: 400 }));
  });

  it('on tags, directives and a comment with no space before it', () => {
    expectAgreement(['[!!int "12", !!float 1e3, !!bool on, !!null x]', '%YAML 1.1\n---\na: 1\n...\n', 'a: "b"#c', '']);
  });
});
