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
  expect(hubMounts({ paths: { hubCache: undefined, images: '/images' } })).toEqual(['/images:/hf_hub_cache']);
  expect(hubMounts({ paths: { bareHubCache: '/hub' } })).toEqual(['/hub:/hf_hub_cache/hub']);
});

test('with no cache named, a recipe keeps a Hub model where the script does', () => {
  const bare = on({ paths: { hubCache: undefined, project: '/p', images: './images' } });
  const recipe = recipeOf(bare);
  expect(recipe.extra_mount).toContain('/p/images:/hf_hub_cache');
  expect(recipe.roles.agg.env.HF_HOME).toBe('/hf_hub_cache');
  expect(recipe.benchmark.env.HF_HOME).toBe('/hf_hub_cache');
  expect(sbatchScript(bare)).toContain('add_mount "${JOB_PROJECT}/images" /hf_hub_cache\n');
  expect(hubMounts({ paths: { hubCache: undefined, models: { [bare.model.id]: '/weights' } } })).toEqual([]);
});

test.each([
  ['nvcr.io/nvidia/sglang:25.1', 'nvcr.io#nvidia/sglang:25.1'],
  ['registry.lab:5000/sglang:1', 'registry.lab:5000#sglang:1'],
  ['localhost/sglang:1', 'localhost#sglang:1'],
  ['docker.io/lmsysorg/sglang:v0.5.14', 'lmsysorg/sglang:v0.5.14'],
  ['nvcr.io#nvidia/sglang:25.1', 'nvcr.io#nvidia/sglang:25.1'],
  ['lmsysorg/sglang:v0.5.14', 'lmsysorg/sglang:v0.5.14'],
  ['/images/sglang.v1/a.sqsh', '/images/sglang.v1/a.sqsh'],
])('a recipe spells the image %s as Enroot does, and its label as it was written', (image, spelt) => {
  const base = cluster('mi355x').image(image).client({ image }).agg(tp8).fixedSeq(8, 8).conc(1);
  const { model, benchmark } = recipeOf(allocationOf(base));
  expect([model.container, benchmark.container_image, benchmark.env.IMAGE]).toEqual([spelt, spelt, image]);
});

test('an image that the site has an alias for keeps its name', () => {
  const image = 'nvcr.io/nvidia/sglang:25.1';
  const site = cluster('mi355x', { imageAliases: { [image]: '/images/sglang.sqsh' } });
  expect(recipeOf(allocationOf(site.image(image).agg(tp8).fixedSeq(8, 8).conc(1))).model.container).toBe(image);
});

test("a benchmark's own Hugging Face home is not left for the submitter's cache variable to beat", () => {
  const site = cluster('mi355x', { paths: { hubCache: undefined }, mounts: [{ host: '/hf', container: '/mine' }] });
  const script = sbatchScript(allocationOf(site.env({ HF_HOME: '/mine' }).agg(tp8).fixedSeq(8, 8).conc(1)));
  expect(script).toContain('HF_HUB_CACHE=/mine/hub\n');
});
