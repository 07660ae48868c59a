import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { filesOf } from '../../cli/generate/generate.js';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { writeOutput } from '../../cli/generate/write-output.js';
import { siteAdditions } from '../../cli/import/site-additions.js';
import { submit } from '../../cli/jobs/submit.js';
import { doctor } from '../../cli/setup/doctor.js';
import { launchOf } from '../../dsl/assembly/launch-of.js';
import { blanksOf } from '../../dsl/blanks.js';
import { lacksOf } from '../../dsl/checks/site.js';
import { localWeights } from '../../dsl/launch/paths.js';
import { merge } from '../../dsl/data.js';
import { findingsIn } from '../../dsl/plan.js';
import { sandbox } from '../support/sandbox.js';
import { importFiles, legacy, schema2 } from './support.js';

const fieldsOf = (findings) => findings.map(({ message }) => message.split(' ')[0]).sort();
const servedAs = (name, path) =>
  schema2({ name: path, model: { path }, roles: { agg: { args: { 'served-model-name': name } } } });
const needy = legacy({
  model: { container: 'dynamo-sglang' },
  frontend: { nginx_container: 'nginx-sqsh' },
  dynamo: { version: '1.2.0.dev20260501' },
  backend: { decode_environment: { HF_HUB_CACHE: '/hf_hub_cache' } },
});

it('has a blank for each need, and check blames only the jobs that use it', async () => {
  const { allocations, diagnostics } = await importFiles({ 'a.yaml': needy, 'b.yaml': schema2() });
  expect(diagnostics).toEqual([]);
  const blanks = allocations.map((one) => fieldsOf(findingsIn(one, []).filter(({ code }) => code === 'site-blank')));
  const shared = ['mounts[0].host', 'paths.configs', 'paths.inferencex'];
  const own = ["imageAliases['dynamo-sglang']", "imageAliases['nginx-sqsh']", 'packageIndex'];
  expect(blanks).toEqual([[...own, ...shared, "paths.models['deepseek-ai/DeepSeek-R1-0528']"].sort(), shared]);
  expect(launchOf(allocations[0]).model).toHaveProperty('path');
});

it("keeps a built-in cluster's own mounts beside a blank one", async () => {
  const benchmark = { env: { AIPERF_DATASET_MMAP_CACHE_DIR: '/aiperf_mmap_cache', HF_HOME: '/hf_hub_cache' } };
  const { allocations } = await importFiles({ 'a.yaml': schema2({ resources: { gpu_type: 'mi355x' }, benchmark }) });
  const places = allocations[0].cluster.mounts.map(({ container }) => container);
  expect(places).toEqual(['/dev/kfd', '/dev/dri', '/aiperf_mmap_cache']);
});

it('keys weights by Hub id, unless only their aliases tell them apart', async () => {
  const stated = (repo) => schema2({ name: repo.at(-1), model: { path: 'glm' }, identity: { model: { repo } } });
  const { allocations } = await importFiles({
    'a.yaml': stated('org/glm-5'),
    'b.yaml': stated('org/glm-6'),
    'c.yaml': servedAs('org/r1', 'r1-four'),
    'd.yaml': servedAs('org/r1', 'r1-eight'),
  });
  expect(Object.keys(allocations[0].cluster.paths.models)).toEqual(['org/glm-5', 'org/glm-6', 'r1-eight', 'r1-four']);
});

it('does not give a Hub model the weights of another that is only served under its name', async () => {
  const { allocations } = await importFiles({
    'a.yaml': schema2({ name: 'hub', model: { path: 'hf:org/r1' } }),
    'b.yaml': servedAs('org/r1', 'r1-four'),
  });
  expect(allocations.map(localWeights).sort()).toEqual(['/FILL-IN/models/r1-four', undefined]);
});

it('holds back a model that has no folder and would be downloaded, or cannot be', async () => {
  const { allocations } = await importFiles({ 'a.yaml': servedAs('my-model', 'weights') }, { cluster: 'lab' });
  const codes = (models, changes = {}) => {
    const [{ cluster }] = allocations;
    const allocation = {
      ...merge(allocations[0], changes),
      cluster: { ...cluster, paths: { ...cluster.paths, models } },
    };
    return lacksOf(allocation).map(({ code }) => code);
  };
  const onHub = { model: { id: 'org/model' } };
  expect(codes({})).toEqual(['no-weights']);
  expect(codes({ 'my-model': '/models/a' })).toEqual([]);
  expect(codes({ other: '/models/a' }, onHub)).toEqual(['unknown-alias']);
  expect(codes({ other: '/models/a' }, { ...onHub, waivers: { 'unknown-alias': 'downloaded' } })).toEqual([]);
  expect(codes({}, onHub)).toEqual([]);
});

it('says what a later import needs added, and nothing once it is there', async () => {
  const first = await importFiles({ 'a.yaml': schema2() });
  const { imported, site } = await importFiles({
    'a.yaml': legacy(),
    'b.yaml': schema2({ resources: { gpu_type: 'b200' } }),
  });
  const said = async (text) =>
    (await siteAdditions(imported.sites, sandbox({ '_site.ts': text }))).map(({ message }) => message);
  expect(await said(first.site)).toEqual([
    expect.stringContaining("It exports no b200. Add this:\nexport const b200 = cluster('b200', {"),
    expect.stringMatching(/Add these to h200: \{ paths: \{ configs: .*"deepseek-ai\/DeepSeek-R1-0528": /),
  ]);
  expect(await said(site)).toEqual([]);
  expect(await said(site.replaceAll('FILL-IN', 'data'))).toEqual([]);
  expect((await said('throw new Error("mine")'))[0]).toMatch(/does not load.*mine/);
});

it('gets scripts while it is blank, which doctor lists and submit refuses until it is filled', async () => {
  const { imported, allocations } = await importFiles({ 'a.yaml': legacy({ dynamo: { version: '1.3.1' } }) });
  const folder = sandbox(Object.fromEntries([...imported.modules].map(([name, text]) => [`recipes/${name}`, text])));
  const options = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  const generate = async () => writeOutput(options.out, filesOf(await loadPlan({ ...options, types: false }), options));
  const printed = vi.spyOn(console, 'log').mockImplementation(() => {});
  const warned = vi.spyOn(console, 'error').mockImplementation(() => {});
  vi.stubEnv('PATH', '/nowhere');
  try {
    await generate();
    expect(readFileSync(join(options.out, `h200/${allocations[0].name}.sbatch`), 'utf8')).toContain('/FILL-IN/models/');
    await doctor(options);
    for (const { field } of blanksOf(allocations[0].cluster))
      expect(printed.mock.lastCall[0]).toContain(`h200: ${field}`);
    expect(await submit([], { ...options, via: 'sbatch', dryRun: true })).toBe(true);
    expect(warned.mock.lastCall[0]).toMatch(/submit will refuse them[^]*paths\.configs of h200/);
    await expect(submit([], { ...options, via: 'sbatch' })).rejects.toThrow(
      /nothing was submitted[^]*paths\.configs of h200/,
    );

    writeFileSync(join(options.recipes, '_site.ts'), imported.modules.get('_site.ts').replaceAll('FILL-IN', 'data'));
    await generate();
    await expect(submit([], { ...options, via: 'sbatch' })).rejects.toMatchObject({ code: 'missing-program' });
  } finally {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    process.exitCode = undefined;
  }
});
