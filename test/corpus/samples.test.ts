// The recipes in fixtures/ were written for these tests, so they run in any clone.
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { verifyImport } from '../../cli/import/verify.js';
import { findingsIn } from '../../dsl/plan.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { importRecipes } from '../../importer/import.js';
import { repository } from '../support/requirements.js';
import { rolesOf } from './legacy-roles.js';

const fixtures = join(repository, 'test/corpus/fixtures');

describe('the sample recipes', () => {
  let imported, verdict;
  const allocation = (name: string) => verdict.allocations.find((each) => each.name.startsWith(name));
  // A model from the Hub would add its cache's variables.
  const inLegacyLayout = (each) =>
    recipeOf({ ...each, model: { ...each.model, path: '/model' }, cluster: { ...each.cluster, srtLayout: 'legacy' } });

  beforeAll(async () => {
    imported = await importRecipes([join(fixtures, 'recipes')], { master: [join(fixtures, 'master.yaml')] });
    verdict = await verifyImport(imported, 'recipes');
  });

  it('all import, type-check and round-trip', () => {
    expect(verdict.diagnostics).toEqual([]);
    expect(verdict.verified.map(({ name }) => name)).toEqual([
      'sglang-pd-h200-1p2d-tp8-dep8-8k1k',
      'trtllm-dynamo-gb300-2p1d-tp2-dep8-1k1k',
      'vllm-sweep-h200-tp4-1k1k-seqs32',
      'vllm-sweep-h200-tp4-1k1k-seqs64',
      'sglang-single_experts-h200-tep8-1k1k',
      'sglang-single_load_0-h200-tp8-1k1k',
      'sglang-single_load_1-h200-tp8-1k1k',
      'vllm-fragment-h200-1p1d-tp4-tp4-8k1k',
    ]);
    expect(new Set(imported.benchmarks.flatMap(({ rawFields }) => rawFields))).toEqual(
      new Set(['identity.model.repo']),
    );
  });

  it("have their master config's faults reported", () => {
    expect(imported.diagnostics.map(({ code, message }) => `${code}: ${message}`)).toEqual([
      expect.stringMatching(/^missing-recipe: .* names schema2\/gone\.yaml/),
      expect.stringMatching(/^unmatched: .* 6 imported without labels/),
      expect.stringMatching(/^keys-not-imported: .* qwen3-bf16-h200-vllm-disagg \(in part\)$/),
      expect.stringMatching(/^label-mismatch: .* has decode\.ep 1, but .*sglang-pd\.yaml has 8\./),
    ]);
  });

  it('keep what the 1.x layout and PyYAML make of them', () => {
    expect(allocation('sglang-pd').deployment).toMatchObject({
      frontend: { kind: 'sglang-router' },
      roles: [
        { workers: 1, gpus: 8, env: { NCCL_DEBUG: 'WARN' }, flags: { 'disable-radix-cache': true } },
        { workers: 2, layout: { tp: 8, ep: 8, dp: 8 }, flags: { 'context-length': 10240, 'stream-interval': 8 } },
      ],
    });
    expect(allocation('trtllm-dynamo')).toMatchObject({
      deployment: {
        engineOptions: { publish_metrics: false },
        frontend: { kind: 'dynamo', node: 'first_decode', dynamo: { dedicatedInfra: true, natsMaxPayloadMb: 16 } },
      },
      stages: [{ kind: 'fixedSeq', isl: 1024, conc: [256], promptsPerConc: 4 }],
    });
  });

  it('take the model, image, workload and labels of a fragment from the master config', () => {
    expect(allocation('vllm-fragment')).toMatchObject({
      model: { id: 'Qwen/Qwen3-32B', prefix: 'qwen3' },
      deployment: { roles: [{ image: 'vllm/vllm-openai:v0.21.0' }, { nodes: 'colocate' }] },
      stages: [{ isl: 8192, osl: 1024, conc: [8, 16] }],
      labels: { configKey: 'qwen3-bf16-h200-vllm-disagg', runner: 'h200-multinode' },
    });
  });

  it('give back their 1.x fields when written in that layout', () => {
    const legacy = imported.benchmarks.filter(({ source }) => source.recipe.backend);
    expect(legacy).toHaveLength(4);
    for (const { name, source } of legacy) {
      const written = inLegacyLayout(allocation(name));
      expect(rolesOf(written), name).toEqual(rolesOf(source.recipe));
      expect(written.frontend, name).toMatchObject(source.recipe.frontend);
      expect(written.infra, name).toEqual(source.recipe.infra);
      expect(written.backend.set_cuda_visible_devices, name).toBe(source.recipe.backend.set_cuda_visible_devices);
    }
  });

  it('draw no error from the checks', () => {
    const findings = verdict.allocations.flatMap((each) => findingsIn(each, []));
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  });
});
