import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { Project as TypeScriptProject } from 'ts-morph';
import { expect, it } from 'vitest';
import { parsePlan } from '../../dsl/stored-plan.js';
import { furnish } from '../cluster/support/furnish.js';
import { Project } from '../cluster/support/project.js';
import { writeTinyModel } from '../cluster/support/tiny-model.js';
import { useSlurm } from '../cluster/support/use-slurm.js';
import { contentsOf } from '../support/project.js';
import { hasTool, repository } from '../support/requirements.js';
import { benchsmith, sandbox, writeFiles } from '../support/sandbox.js';

const slurm = useSlurm({ nodes: 1 });

// npm's own variables would point a nested npm back at the checkout.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile))/.test(name)),
  ),
  BENCHSMITH_SHELLCHECK: 'shellcheck',
};
const run = (cwd: string, command: string, ...args: string[]) => execa(command, args, { cwd, env, extendEnv: false });

async function installed(source: string) {
  const folder = join(sandbox(), 'my benchmarks');
  mkdirSync(folder);
  await run(folder, 'npm', 'init', '--yes');
  await run(folder, 'npm', 'install', '--save-dev', '--prefer-offline', source);
  return folder;
}

async function expectEditorTypes(folder: string) {
  writeFiles(folder, { 'recipes/_typo.ts': `import { cluster } from 'benchsmith';\ncluster('mi356x');\n` });
  const { stdout } = await execa(join(repository, 'node_modules/.bin/tsc'), ['--skipLibCheck', 'false'], {
    cwd: folder,
    reject: false,
  });
  expect(stdout.split('\n')).toEqual([expect.stringMatching(/^recipes\/_typo.ts\(2,9\): error/)]);

  const editor = new TypeScriptProject({ tsConfigFilePath: join(folder, 'tsconfig.json') });
  const text = `import { cluster } from 'benchsmith';\ncluster('b200').fixedSeq(8, 8, { rangeRatio: 1 });`;
  const file = editor.createSourceFile(join(folder, 'recipes/_hover.ts'), text).getFilePath();
  const hover = editor.getLanguageService().compilerObject.getQuickInfoAtPosition(file, text.indexOf('rangeRatio'));
  expect(hover.documentation[0].text).toContain('lengths are drawn between');
}

/** A team's presets, as a compiled package that Node.js loads by itself. */
async function expectSharedPackage(folder: string) {
  const base = `cluster('mi355x').agg(tp8).fixedSeq(1024, 1024).name('shared').conc(4)`;
  writeFiles(folder, {
    'node_modules/presets/package.json': '{ "name": "presets", "type": "module", "exports": "./index.js" }',
    'node_modules/presets/index.js': `import { cluster, tp8 } from 'benchsmith';\nexport const base = ${base};`,
    'node_modules/presets/index.d.ts': `export const base: import('benchsmith').Benchmark;`,
    'recipes/shared.ts': `export { base } from 'presets';`,
  });
  await run(folder, 'node', 'node_modules/presets/index.js');
  await run(folder, 'npm', 'run', 'generate');
  expect(readdirSync(join(folder, 'generated/mi355x'))).toContain('shared.sbatch');
}

it('installs from its tarball, drafts a project on a login node, and runs its script', async () => {
  const packed = sandbox();
  await run(repository, 'npm', 'pack', '--pack-destination', packed);
  const folder = await installed(join(packed, readdirSync(packed)[0]));
  const shipped = Object.keys(contentsOf(join(folder, 'node_modules/benchsmith')));
  expect(
    shipped.filter(
      (path) => !/^(docs\/.*|dist\/(js|types)\/.*|dsl\/flags\/data\/[\w-]+\.json|templates\/.*(?<!\.pyc))$/.test(path),
    ),
  ).toEqual(['LICENSE', 'README.md', 'cli/bin.js', 'package.json']);

  // The stand-in for Pyxis does not add its options to srun's help, as the real plugin does.
  const commands = { srun: 'echo --container-image=PATH' };
  const onLoginNode = (...args: string[]) =>
    slurm.exec('node_modules/.bin/benchsmith', args, { cwd: folder, commands });
  expect(await onLoginNode('init', '.', '--from-slurm')).toMatchObject({ exitCode: 0 });
  await run(folder, 'npm', 'run', 'generate');
  const allocations = parsePlan(readFileSync(join(folder, 'generated/plan.json'), 'utf8'), 'plan.json');
  const { cluster } = allocations[0];
  expect(cluster).toMatchObject({ gpu: { perNode: 8 }, containers: 'pyxis', paths: { project: folder } });
  expect(await onLoginNode('doctor', '--cluster', cluster.name)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/ok +8 GPUs a node/),
  });
  expect(await onLoginNode('doctor', '--cluster', 'gb200')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/MISSING +partition batch +Set slurm.partition/),
  });

  for (const node of ['node22', 'node24'].filter((node) => hasTool(node))) {
    await run(folder, node, 'node_modules/.bin/benchsmith', 'generate', '--check', '--no-cache');
  }
  await expectEditorTypes(folder);

  await furnish(slurm, allocations, folder);
  // The real AIPerf needs a tokenizer, so the tiny one stands in the Hub cache for the example model's.
  await writeTinyModel(folder);
  const [snapshot] = globSync('hub/*/snapshots/*', {
    cwd: cluster.paths.hubCache,
    onlyDirectories: true,
    absolute: true,
  });
  cpSync(join(folder, '.cache/tiny/tokenizer'), snapshot, { recursive: true });
  const [job] = await new Project(slurm, folder, allocations).runAll({
    standIns: ['engine'],
    env: { HF_HUB_OFFLINE: '1' },
  });
  expect(job.state, job.output).toBe('COMPLETED');
});

it('installs from a git URL, and makes a project elsewhere that depends on the same source', async () => {
  const folder = await installed(`git+${pathToFileURL(repository).href}`);
  await run(folder, 'npx', 'benchsmith', 'init', '.');
  await run(folder, 'npm', 'run', 'generate');
  await run(folder, 'npm', 'run', 'generate', '--', '--check');
  await expectSharedPackage(folder);
  await expectEditorTypes(folder);

  const other = sandbox();
  await run(folder, 'npx', 'benchsmith', 'init', other);
  expect(JSON.parse(contentsOf(other)['package.json']).devDependencies.benchsmith).toMatch(/^git\+file:/);
});

it.runIf(hasTool('shellcheck11'))(
  "passes this repository's scripts under the newer ShellCheck that users get",
  async () => {
    const { exitCode, stderr } = await benchsmith(repository, ['generate', '--check'], {
      BENCHSMITH_SHELLCHECK: 'shellcheck11',
    });
    expect(exitCode, stderr).toBe(0);
  },
);
