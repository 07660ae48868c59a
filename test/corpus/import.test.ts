import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { summaryOf } from '../../cli/import/summary.js';
import { subjectOf } from '../../dsl/allocation.js';
import { groupBy } from '../../dsl/data.js';
import { legacyRecipe } from '../../dsl/srt/downgrade.js';
import { srtctlDefaults } from '../../dsl/srt/keys.js';
import { readYamlFile } from '../../dsl/srt/yaml/read-yaml.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { pyyaml } from '../dsl/srt/yaml/pyyaml.js';
import { hasTool, referenceData } from '../support/requirements.js';
import { inferencex, labelledCorpus } from './corpus.js';
import { rolesOf } from './legacy-roles.js';

const schemaFile = referenceData('srt-slurm/recipe.schema.json');
const tally = (diagnostics) =>
  Object.fromEntries([...groupBy(diagnostics, ({ code }) => code)].map(([code, all]) => [code, all.length]));

describe.skipIf(!inferencex || !schemaFile)("InferenceX's recipes", () => {
  it('all import, type-check and round-trip, into at most a fifth of the lines', async () => {
    const { imported, verdict } = await labelledCorpus();
    const summary = summaryOf(imported, verdict.verified.length, 'recipes');
    const [files, yamlLines, benchmarks, , sourceLines] = summary.match(/\d+/g).map(Number);
    const rawBlocks = imported.benchmarks.flatMap(({ rawFields }) => rawFields.map((field) => field.split('.')[0]));
    console.log(summary, tally(imported.diagnostics));
    expect(verdict.diagnostics.filter(({ code }) => code !== 'borrowed-key')).toEqual([]);
    expect(tally(imported.diagnostics)).toMatchObject({ 'duplicate-key': 8, 'missing-recipe': 3 });
    expect([files, verdict.verified.length]).toEqual([464, benchmarks]);
    expect(sourceLines).toBeLessThanOrEqual(yamlLines / 5);
    expect([...new Set(rawBlocks)].sort()).toEqual(['identity', 'telemetry']);
  });

  it('simulate the acceptance that their entries ask for, and never in an eval', async () => {
    const asked = (await labelledCorpus()).benchmarks.filter(({ entry }) => entry?.settings.SYNTHETIC_ACCEPTANCE);
    const lengthOf = (allocation) => subjectOf(allocation).servers.at(-1).acceptance;
    expect(asked).toHaveLength(47);
    for (const { entry, throughput, evals } of asked) {
      expect(new Set(throughput.map(lengthOf)), entry.key).toEqual(
        new Set([Number(entry.settings.SYNTHETIC_ACCEPTANCE_LENGTH)]),
      );
      expect(evals.map(lengthOf).filter(Boolean), entry.key).toEqual([]);
    }
  });

  it('have typed workloads, and their keys counted', async () => {
    const { imported, verdict } = await labelledCorpus();
    expect(verdict.allocations.filter(({ stages }) => stages[0].kind === 'custom')).toEqual([]);
    expect(summaryOf(imported, 0, 'recipes')).toMatch(/Master keys: 59 of 208 imported/);
  });

  it('give back their roles when written in the layout that they came in', async () => {
    for (const { recipe, allocation, entry } of (await labelledCorpus()).benchmarks) {
      if (entry?.settings.SYNTHETIC_ACCEPTANCE) continue;
      // Released 1.x versions measure no power for our client.
      const regenerated = legacyRecipe(recipeOf({ ...allocation, power: undefined }));
      expect(rolesOf(regenerated), allocation.name).toEqual(rolesOf(recipe));
    }
  });

  it("regenerate as recipes that srt-slurm's schema accepts", async () => {
    const validate = new Ajv2020({ strict: false }).compile(JSON.parse(readFileSync(schemaFile, 'utf8')));
    for (const { allocation } of (await labelledCorpus()).benchmarks) {
      expect(validate(recipeOf(allocation)) ? [] : validate.errors, allocation.name).toEqual([]);
    }
  });

  it("have their master configs' wrong labels reported", async () => {
    const { benchmarks } = await labelledCorpus();
    const wrong = benchmarks.flatMap(({ disagreements }) => disagreements.filter(({ isConvention }) => !isConvention));
    expect(tally(wrong.map(({ field }) => ({ code: field })))).toEqual({
      conc: 2,
      image: 2,
      'prefill.dp-attn': 2,
      'agg.dcp-size': 9,
    });
  });

  it.skipIf(!hasTool('PyYAML', 'python3 -c "import yaml"'))('are read as PyYAML reads them', async () => {
    const recipes = (await labelledCorpus()).imported.benchmarks.map(({ source }) => source.file);
    const files = [...new Set(recipes), join(inferencex, 'configs/nvidia-master.yaml')];
    const expected = pyyaml(
      files.map((file) => readFileSync(file, 'utf8')),
      'CSafeLoader',
    );
    for (const [index, file] of files.entries()) expect(readYamlFile(file).value, file).toEqual(expected[index].value);
  });

  it("are held to the defaults that srt-slurm's schema states", () => {
    const { $defs } = JSON.parse(readFileSync(schemaFile, 'utf8'));
    const child = (node, key) => {
      const { $ref } = [node, ...(node?.anyOf ?? [])].find((one) => one?.$ref) ?? {};
      return ($ref ? $defs[$ref.split('/').at(-1)] : node)?.properties?.[key];
    };
    const stated = Object.entries(srtctlDefaults)
      .map(([field, value]) => ({
        field,
        value,
        theirs: field.split('.').reduce(child, $defs.Recipe)?.default ?? undefined,
      }))
      .filter(({ field, theirs }) => theirs !== undefined && field !== 'engine.type');
    expect(stated.length).toBeGreaterThan(20);
    expect(stated.filter(({ value, theirs }) => value !== theirs)).toEqual([]);
  });
});
