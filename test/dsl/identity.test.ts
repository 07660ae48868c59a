import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { identityOf, ruleFor } from '../../dsl/identity.js';
import { allocationSchema } from '../../dsl/schema/allocation.js';
import { parsePlan } from '../../dsl/stored-plan.js';
import { repository } from '../support/requirements.js';

/** The path of each leaf of a schema. A record's key is `KEY`, and a tagged union's member goes by its tag. */
function leavesOf(schema: z.core.$ZodType, path = ''): string[] {
  const under = (key: string, inner: z.core.$ZodType) => leavesOf(inner, path ? `${path}.${key}` : key);
  const { def } = schema._zod;
  if ('innerType' in def) return leavesOf(def.innerType, path);
  if (schema instanceof z.ZodObject) return Object.entries(schema.shape).flatMap(([key, each]) => under(key, each));
  if (schema instanceof z.ZodRecord) return under('KEY', schema.valueType);
  if (schema instanceof z.ZodArray) return leavesOf(schema.element, path);
  if (schema instanceof z.ZodDiscriminatedUnion)
    return schema.options.flatMap((option) => under(option.shape.kind.value, option));
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => leavesOf(option, path));
  return [path];
}

/** Where `settingsOf` puts the fields that it moves. */
const moves: [RegExp, string][] = [
  [/^deployment\.roles\.hardware$/, 'agg.hardware.gpu.type'],
  [/^cluster\.hardware\.KEY/, 'agg.hardware'],
  [/^deployment\.roles/, 'agg'],
  [/^cluster\.(?=slurm\.|mounts\.)|^deployment\./, ''],
  [/^stages\.eval/, 'eval.gsm8k'],
  [/^stages\./, ''],
];
const unclassedIn = (schema: z.ZodType) =>
  leavesOf(schema).filter((leaf) => !ruleFor(moves.reduce((name, move) => name.replace(...move), leaf)));

test('every field of an allocation has a class', () => {
  expect(leavesOf(allocationSchema).length).toBeGreaterThan(150);
  expect(unclassedIn(allocationSchema)).toEqual([]);
});

test('a new field has none', () => {
  const { model, cluster, deployment, stages } = allocationSchema.shape;
  const added = { added: z.int().optional() };
  const grown = allocationSchema.extend({
    ...added,
    model: model.extend(added),
    cluster: cluster.extend({ paths: cluster.shape.paths.unwrap().extend(added) }),
    deployment: deployment.extend({ roles: z.array(deployment.shape.roles.element.extend(added)) }),
    stages: z.array(z.discriminatedUnion('kind', [stages.element.options[0].extend(added)])),
  });
  expect(unclassedIn(grown).sort()).toEqual([
    'added',
    'cluster.paths.added',
    'deployment.roles.added',
    'model.added',
    'stages.fixedSeq.added',
  ]);
});

test.each(['decode.flags.conc', 'agg.env.name', 'services.a.b.kind', 'srt.benchmark.conc', 'frontend.flags.a\n.kind'])(
  "a user's own key is not taken for a field: %j",
  (setting) => expect(ruleFor(setting)?.kind).toBe('system'),
);

// Recipes store ids, and plans are given theirs when they are read. A change here would split every mixed curve.
test('stored settings keep their id', () => {
  const file = join(repository, 'test/formats/fixtures/v1/runs/1-local-tiny/plan.json');
  const [allocation] = parsePlan(readFileSync(file, 'utf8'), file);
  expect(identityOf(allocation, allocation.stages[0]).id).toMatchInlineSnapshot(`"7d059d4dc130cc9b-92db12f7d2fe72bc"`);
});

test.each([
  ['srt.model.path', 'question'],
  ['srt.benchmark.env.TOKENIZER', 'question'],
  ['client.env.AIPERF_EXTRA_INPUTS', 'question'],
  ['slurm.directives.constraint', 'system'],
  ['slurm.directives.gpu-freq', 'system'],
  ['decode.hardware.directives.partition', 'system'],
  ['srt.slurm.partition', 'system'],
  ['slurm.directives.exclude', 'logistics'],
  ['srt.slurm.time_limit', 'logistics'],
  ['cluster.srt.default_time_limit', 'logistics'],
  ['srt.health_check.max_attempts', 'logistics'],
  ['agg.env.HF_HOME', 'logistics'],
])('a raw setting is classed as the call that it stands for: %s', (setting, kind) => {
  expect(ruleFor(setting)?.kind).toBe(kind);
});
