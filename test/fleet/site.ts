/** What a team does to move its fleet to the test cluster: import, fill in the site file, and generate. */
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesOf } from '../../cli/generate/generate.js';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { writeOutput } from '../../cli/generate/write-output.js';
import { dynamoRelease } from '../../dsl/frontends/dynamo/release.js';
import { localWeights } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { importRecipes } from '../../importer/import.js';
import { commitSource, mockers, writeIndex, writeModel } from '../cluster/support/dynamo.js';
import type { ExecOptions } from '../cluster/support/slurm.js';
import { standInFolder } from '../cluster/support/stand-ins.js';
import { writeFiles } from '../support/sandbox.js';

const arch = process.arch === 'arm64' ? 'aarch64' : 'x86_64';

/** The nodes are this machine, whatever the fleet's own were, and reach no index but the site's. */
const onThisMachine = (folder: string) => `
const cluster: typeof builtIn = (profile: any, facts: any = {}) =>
  builtIn(profile, {
    ...facts,
    arch: '${arch}',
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

/** As `import` and `generate` do, less the slow steps: ShellCheck, and the verifying and type-checking of test/corpus. */
export async function migrate(folder: string, from: string, master: string[]) {
  const options = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  const { modules, benchmarks } = await importRecipes([from], { master });
  // An image that is named for another CPU than the nodes' is an error.
  const forThisCpu = (text: string) => text.replaceAll(/(?<=-)(arm64|aarch64|amd64|x86_64)(?=-)/g, arch);
  writeFiles(options.recipes, Object.fromEntries([...modules].map(([name, text]) => [name, forThisCpu(text)])));
  fillIn(folder);
  const plan = await loadPlan({ ...options, types: false, cache: false });
  await writeOutput(options.out, filesOf(plan, options));
  return { benchmarks, plan };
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

/** It only listens, since no stand-in for an engine stores anything. */
const mooncakeMaster = `
for word; do
  [[ $word != --*port=* ]] || "$STAND_IN_PYTHON" -SBm http.server --directory /var/empty "\${word#*=}" &
done
wait`;

/** The real frontend, but of the tools' release, which has dropped a flag that the fleet's older releases take. */
const frontend = `
for word; do [[ $word == --router-reset-states ]] || args+=("$word"); done
exec "$STAND_IN_PYTHON" -m dynamo.frontend "\${args[@]}"`;

export const standIns: ExecOptions = {
  standIns: ['engine', 'client', 'harness'],
  commands: {
    ...mockers,
    'dynamo.frontend': frontend,
    git,
    numactl,
    mooncake_master: mooncakeMaster,
    'nvidia-smi': nvidiaSmi,
  },
};
