import { expect, test } from 'vitest';
import { cluster, tp8 } from '../../dsl/index.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { sbatchScript } from '../../generators/sbatch/script.js';
import { allocationOf } from '../support/deployments.js';

const on = (site = {}) => allocationOf(cluster('mi355x', site).agg(tp8).fixedSeq(8, 8).conc(1));
const hubMounts = (site = {}) => recipeOf(on(site)).extra_mount.filter((mount) => mount.includes(':/hf_hub_cache'));

test('a bare Hub cache is mounted where the Hub client looks, in both targets', () => {
  expect(hubMounts()).toEqual(['/it-share/hf-hub-cache:/hf_hub_cache/hub']);
  expect(sbatchScript(on())).toContain('add_mount /it-share/hf-hub-cache /hf_hub_cache/hub\n');
  expect(sbatchScript(on())).toContain('--cache /it-share/hf-hub-cache ');
  expect(sbatchScript(on({ containers: 'none' }))).toContain('HF_HUB_CACHE=/it-share/hf-hub-cache\n');
});

test("a site's own cache replaces the profile's, of whichever kind", () => {
  expect(hubMounts({ paths: { hubCache: '/hf' } })).toEqual(['/hf:/hf_hub_cache']);
  expect(hubMounts({ paths: { hubCache: undefined } })).toEqual([]);
  expect(hubMounts({ paths: { bareHubCache: '/hub' } })).toEqual(['/hub:/hf_hub_cache/hub']);
});
