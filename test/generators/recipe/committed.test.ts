import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { identityOf } from '../../../dsl/identity.js';
import { fingerprintOf } from '../../../dsl/inferencex/fingerprint.js';
import { parsePlan } from '../../../dsl/stored-plan.js';
import { referenceData } from '../../support/requirements.js';
import { callsOf, generated, stepOf } from './recorded-calls.js';

const read = (path: string) => readFileSync(join(generated, path), 'utf8');
const recipes = globSync('*/*.yaml', { cwd: generated, ignore: ['*/srtslurm.yaml', 'runtime/**'] }).sort();
const plan = parsePlan(read('plan.json'), 'plan.json');
const scriptOf = (recipe: string) => recipe.replace(/yaml$/, 'sbatch');

const schemas = referenceData('srt-slurm');
test.skipIf(!schemas).each([
  ['recipe', recipes],
  ['cluster', globSync('*/srtslurm.yaml', { cwd: generated })],
])("every %s file fits srt-slurm's schema", (kind, files) => {
  const schema = JSON.parse(readFileSync(join(schemas!, `${kind}.schema.json`), 'utf8'));
  const validate = new Ajv2020({ strict: false }).compile(schema);
  expect(files.length).toBeGreaterThan(0);
  expect(files.flatMap((file) => (validate(parse(read(file))) ? [] : [file, validate.errors]))).toEqual([]);
});

const linesOf = (argv: string[]) =>
  argv
    .join('\0')
    .split(/\0(?=--)/)
    .map((line) => line.split('\0'));

/** How srtctl turns `args` into a command line. */
const flagsOf = (args = {}) =>
  Object.entries(args).flatMap(([flag, value]) =>
    value === false || value === null ? [] : [[`--${flag}`, ...(value === true ? [] : [value].flat().map(String))]],
  );

/** What srtctl adds to a worker by itself. Anything else in the script must come from the recipe. */
const addedFlags = new RegExp(
  '^--(model|model-path|served.model.name|host|port|server-port|nccl-port|enable-metrics|skip-server-warmup|config' +
    '|disaggregation-(mode|bootstrap-port)|dist-init-addr|nnodes|node-rank|master-addr|headless|device-ids' +
    '|data-parallel-(size-local|start-rank|address|rpc-port|hybrid-lb)|request-plane|dump-config-to|kv-events-config' +
    '|kv-transfer-config|extra-engine-args|publish-metrics|(tensor|moe_expert|pipeline)_parallel_size)$',
);
const addedVariables =
  /^(HEAD_NODE_IP|ETCD_ENDPOINTS|NATS_SERVER|DYN_|MASTER_|MOONCAKE_|TRTLLM_EPLB|ATOM_HOST_IP|HF_HOME|HF_HUB_|HUGGINGFACE_HUB_)|_PORT$|_CHANNEL_HOST$|_VISIBLE_DEVICES$|_BEFORE_CRASH$/;
const frontendPrograms = {
  dynamo: 'dynamo.frontend',
  'sglang-router': 'sglang_router.launch_router',
  'vllm-router': 'vllm-router',
  atomesh: 'atomesh',
};

describe.each(recipes.filter((recipe) => existsSync(join(generated, scriptOf(recipe)))))('%s', (path) => {
  test('and its script describe the same processes', () => {
    const recipe = parse(read(path));
    const calls = callsOf(scriptOf(path));
    const steps = calls('start').map(stepOf);
    const group = (name: string) => steps.filter((step) => step.group === name);
    const imageOf = (name: string) => calls('image').find((call) => call.slice(1).includes(name))![0];
    const engine = recipe.engine.type ?? recipe.engine;
    const perNode = recipe.resources.gpus_per_node;
    const roles = Object.entries(recipe.roles);

    const dedicated = JSON.stringify(recipe).includes('"node":"dedicated"') ? 1 : 0;
    const nodes = roles.reduce((sum, [, role]) => sum + (Number(role.nodes) || 0), dedicated);
    expect(read(scriptOf(path))).toContain(`#SBATCH --nodes=${nodes}\n`);

    for (const [name, role] of roles) {
      const shares = engine === 'trtllm' ? role.gpus : Math.ceil(role.gpus / perNode);
      expect(group(name).flatMap((step) => step.nodes)).toHaveLength(role.workers * shares);
      expect(new Set(group(name).flatMap((step) => step.nodes)).size).toBe(role.nodes);
      expect(imageOf(name)).toBe((role.container ?? recipe.model.container).replace('#', '/'));
      const env = { ...role.env, ...recipe.environment };
      const flags = engine === 'trtllm' ? [] : flagsOf(role.args);
      for (const step of group(name)) {
        const isOwn = (variable: string) => variable in env || !addedVariables.test(variable);
        expect(Object.fromEntries(Object.entries(step.env).filter(([variable]) => isOwn(variable)))).toEqual(env);
        const lines = linesOf(step.argv)
          .slice(1)
          .map((line) => (line[0] === '--host' ? line.slice(0, 2) : line));
        const own = lines.filter(([flag]) => flags.some(([each]) => each === flag) || !addedFlags.test(flag!));
        expect(own.sort()).toEqual([...flags].sort());
        expect(step.argv).toContain(recipe.model.path.startsWith('hf:') ? recipe.model.path.slice(3) : '/model');
        expect(step.argv.join(' ')).toMatch(recipe.frontend.type === 'dynamo' ? `dynamo.${engine}` : engine);
        const mask = step.env.CUDA_VISIBLE_DEVICES ?? step.env.ROCR_VISIBLE_DEVICES;
        if (mask) expect(mask.split(',')).toHaveLength(role.gpus);
      }
      if (engine === 'trtllm') {
        const [, ...lines] = calls('write_file').find(([file]) => file === `trtllm_config_${name}.yaml`)!;
        expect(parse(lines.join('\n'))).toEqual({ enable_iter_perf_stats: false, ...role.args });
      }
    }

    const { type, args, env, container_image, enable_multiple_frontends, num_additional_frontends } = recipe.frontend;
    const behindNginx = enable_multiple_frontends && nodes - dedicated > 1;
    const replicas = behindNginx ? Math.min(num_additional_frontends + 1, nodes - dedicated - 1) : 1;
    expect(group('frontend')).toHaveLength(type in frontendPrograms ? replicas : 0);
    for (const step of group('frontend')) {
      expect(step.argv).toContain(frontendPrograms[type]);
      expect(linesOf(step.argv)).toEqual(expect.arrayContaining(flagsOf(args)));
      expect(step.env).toMatchObject({ ...recipe.environment, ...env });
      expect(imageOf('frontend')).toBe((container_image ?? recipe.model.container).replace('#', '/'));
    }

    const implied = [type === 'dynamo' && 'etcd', behindNginx && 'nginx'].filter(Boolean);
    const services = steps.filter((step) => !(step.group in recipe.roles) && step.group !== 'frontend');
    expect(new Set(services.map(({ name }) => name))).toEqual(
      new Set([...implied, ...(recipe.services ?? []).map(({ name }) => name)]),
    );
    const installs = calls('install_packages').flatMap((call) => call.filter((word) => word.startsWith('ai-dynamo==')));
    const version = recipe.dynamo?.source?.pypi;
    expect(new Set(installs)).toEqual(new Set(version ? [`ai-dynamo==${version}`] : []));

    const stages = calls('stage').map(stepOf);
    expect(stages.map(({ argv }) => argv.join(' ')).join(' && ')).toBe(recipe.benchmark.command);
    // A script has these in the plan beside it.
    const { RECIPE_FINGERPRINT, STAGE_IDS, BENCHMARK_AXES, ...variables } = recipe.benchmark.env;
    const planned = plan.find(({ name }) => name === recipe.name)!;
    expect(RECIPE_FINGERPRINT).toBe(fingerprintOf(planned));
    expect(STAGE_IDS).toBe(planned.stages.map((stage) => identityOf(planned, stage).id).join(' '));
    expect(stages[0]!.env).toMatchObject(variables);
  });
});
