/** What a team does to move its fleet to the test cluster: import, fill in the site file, and generate. */
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { dynamoRelease } from '../../dsl/frontends/dynamo/release.js';
import { localWeights } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { commitSource, mockers, writeIndex, writeModel } from '../cluster/support/dynamo.js';
import type { ExecOptions } from '../cluster/support/slurm.js';
import { standInFolder } from '../cluster/support/stand-ins.js';
import { repository } from '../support/requirements.js';
import { writeFiles } from '../support/sandbox.js';

/** The nodes are this machine, whatever the fleet's own were, and reach no index but the site's. */
const onThisMachine = (folder: string) => `
const cluster: typeof builtIn = (profile: any, facts: any = {}) =>
  builtIn(profile, {
    ...facts,
    arch: '${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}',
    env: { PIP_INDEX_URL: 'file:///configs/index' },
    paths: { ...facts.paths, hubCache: '${folder}/site/hub' },
  }) as any;`;

function fillIn(folder: string): void {
  const file = join(folder, 'recipes/_site.ts');
  const filled = readFileSync(file, 'utf8')
    .replace(/^import \{ cluster(.*)/m, `import { cluster as builtIn$1${onThisMachine(folder)}`)
    .replaceAll(/https:\/\/FILL-IN[^']*/g, 'file:///configs/index')
    .replaceAll(/\/FILL-IN\/models\/[^']*/g, './model')
    .replaceAll(/\/FILL-IN\/images\/([^']*)/g, 'stand-in/$1:1')
    .replaceAll('/FILL-IN/', `${folder}/site/`);
  writeFileSync(file, filled);
}

export async function migrate(folder: string, recipes: string, masters: readonly string[]): Promise<Allocation[]> {
  const benchsmith = (...args: string[]) => execa('node', [join(repository, 'cli/bin.js'), ...args], { cwd: folder });
  await benchsmith('import', recipes, ...masters.flatMap((master) => ['--master', master]), '--out', 'recipes');
  fillIn(folder);
  await benchsmith('generate', '--keep-going');
  const plan = join(folder, 'generated', planFile);
  return [...parsePlan(readFileSync(plan, 'utf8'), plan)];
}

/** The folders that the site file now names, with stand-ins for what a site downloads. */
export async function stock(folder: string, allocations: readonly Allocation[]): Promise<void> {
  const configs = join(folder, 'site/configs');
  mkdirSync(configs, { recursive: true });
  const deployments = allocations.map(({ deployment }) => deployment);
  const versions = deployments.flatMap(({ frontend }) => dynamoRelease(frontend.dynamo) ?? []);
  const scripts = deployments.flatMap(({ setupScript }) => setupScript ?? []);
  writeFiles(join(folder, 'site'), {
    ...Object.fromEntries(scripts.map((name) => [`configs/${name}`, `echo Standing in for ${name}.`])),
    'InferenceX/benchmarks/srt_agentic.sh': `exec "$STAND_IN_PYTHON" -SB "${standInFolder}/agentx.py" agentx`,
  });
  symlinkSync('/usr/sbin/nats-server', join(configs, 'nats-server'));
  symlinkSync('/usr/bin/etcd', join(configs, 'etcd'));
  await Promise.all([
    writeModel(folder),
    writeIndex(join(configs, 'index'), [...new Set(versions)]),
    commitSource(join(configs, 'source'), '9.1'),
  ]);
  for (const id of new Set(allocations.filter((each) => !localWeights(each)).map(({ model }) => model.id))) {
    const snapshot = join(folder, 'site/hub/hub', `models--${id.replace('/', '--')}`, 'snapshots', '0'.repeat(40));
    cpSync(join(folder, 'model'), snapshot, { recursive: true });
  }
}

/** Real git, which finds the stand-in for Dynamo's source whatever commit is asked for. */
const git = `
for word; do
  [[ $word != https://* ]] || word=/configs/source
  [[ ! $word =~ ^[0-9a-f]{7,40}$ ]] || word=main
  args+=("$word")
done
exec /usr/bin/git "\${args[@]}"`;

const nvidiaSmi = 'echo "index, power.draw [W]"; for gpu in {0..7}; do echo "$gpu, 500.0 W"; done';

/** This machine lacks the memory nodes of a GPU server. */
const numactl = '[[ $1 == -m ]] || exit 2; exec "${@:3}"';

export const standIns: ExecOptions = {
  standIns: ['engine', 'client', 'harness'],
  commands: { ...mockers, git, numactl, 'nvidia-smi': nvidiaSmi },
};
