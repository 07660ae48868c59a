import { describe, expect, it } from 'vitest';
import { variantsOf } from '../../../dsl/srt/variants.js';
import { readYaml } from '../../../dsl/srt/yaml/read-yaml.js';

const bundle = `
schema: 2
base: {name: b, args: {x: 1, y: 2, kept: null}, list: [1, 2]}
zip_override_z: {name: ignored, args: {x: [10, 20], y: [5], sizes: [[1, 2]]}}
override_late: {args: {y: null, fresh: {inner: null}}, list: [3]}
override_early: {name: own}
`;
const expand = (text, selector?) => variantsOf('a.yaml', readYaml(text, 'a.yaml'), selector);

describe('bundles', () => {
  it('merge, delete and zip as srtctl does', () => {
    const base = { schema: 2, list: [1, 2] };
    expect(expand(bundle).map(({ recipe }) => recipe)).toEqual([
      { ...base, name: 'own', args: { x: 1, y: 2, kept: null } },
      { ...base, name: 'b_late', args: { x: 1, kept: null, fresh: { inner: null } }, list: [3] },
      { ...base, name: 'b_z_0', args: { x: 10, y: 5, kept: null, sizes: [1, 2] } },
      { ...base, name: 'b_z_1', args: { x: 20, y: 5, kept: null, sizes: [1, 2] } },
    ]);
  });

  it.each([
    ['base', ['base']],
    ['override_late', ['override_late']],
    ['zip_override_z', ['zip_override_z[0]', 'zip_override_z[1]']],
    ['zip_override_z[1]', ['zip_override_z[1]']],
    ['*_?a*', ['override_early', 'override_late']],
  ])('select by :%s', (selector, expected) => {
    expect(expand(bundle, selector).map((variant) => variant.selector)).toEqual(expected);
  });

  it('place a field in the override that sets it, else in the base', () => {
    const [late] = expand(bundle, 'override_late');
    expect([late.markAt(['list']).line, late.markAt(['args', 'x']).line]).toEqual([5, 3]);
  });

  it.each([
    [bundle, 'override_none', /Choose from base, override_early/],
    [bundle, 'zip_override_z[2]', /The group has 2/],
    ['name: a', 'base', /has no base/],
    ['base: {}\nzip_override_z: {a: [1, 2], b: [1, 2, 3]}', undefined, /lists of 2 and 3 items/],
    ['base: {}\nzip_override_z: {a: 1}', undefined, /needs a list/],
    ['base: {}\noverride_a:', undefined, /must be a mapping/],
    [`base: {}\nzip_override_z: {a: [${'1,'.repeat(1001)}]}`, undefined, /limit of 1000/],
    [`name: ${'x'.repeat(300_000)}`, undefined, /limit of 256 KiB/],
    ['- a', undefined, /is a mapping/],
  ])('refuse what srtctl refuses (%#)', (text, selector, message) => {
    expect(() => expand(text, selector)).toThrow(message);
  });
});

it('expands a sweep into every combination', () => {
  const recipes = expand('name: s\nsweep: {n: [1, 2], c: [[4, 8]]}\nargs: {a: "x{n}", b: "{c}"}').map(
    ({ recipe }) => recipe,
  );
  expect(recipes).toEqual([
    { name: 's_n1_c[4, 8]', args: { a: 'x1', b: [4, 8] } },
    { name: 's_n2_c[4, 8]', args: { a: 'x2', b: [4, 8] } },
  ]);
});
