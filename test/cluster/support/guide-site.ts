/** The login node that the guide's reader sits at. Slurm, AIPerf and llama.cpp are real, and SGLang is the stand-in. */
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../support/requirements.js';
import { writeFiles } from '../../support/sandbox.js';
import type { Slurm } from './slurm.js';
import { standInFolder } from './stand-ins.js';
import { writeTinyModel } from './tiny-model.js';
import { toolsBin } from './tools.js';

export const guideProject = '/shared/perf';

const commands = {
  // The stand-in for Pyxis does not add its options to srun's help, as the real plugin does.
  srun: `[[ $1 != --help ]] || exec echo --container-image=PATH
    exec ${standInFolder}/bin/srun "$@"`,
  // `run --url` passes none of the stand-ins' variables to its client.
  python3: `[[ -n $STAND_IN_PYTHON ]] || exec ${toolsBin}/python3 "$@"
    exec ${standInFolder}/bin/python3 "$@"`,
  'sglang.launch_server': `if [[ $* == *'--mem-fraction-static 0.97'* ]]; then
      echo 'Capture cuda graph begin. This can take up to several minutes.'
      echo 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.'
      exit 1
    fi
    exec "$STAND_IN_PYTHON" -SB ${standInFolder}/engine.py sglang.launch_server "$@"`,
};

const author = { NAME: 'Test', EMAIL: 'test@example.com' };
const env = {
  HF_HOME: `${guideProject}/.cache/huggingface`,
  HF_HUB_OFFLINE: '1',
  npm_config_update_notifier: 'false',
  ...Object.fromEntries(
    Object.entries(author).flatMap(([key, value]) =>
      [`GIT_AUTHOR_${key}`, `GIT_COMMITTER_${key}`].map((name) => [name, value]),
    ),
  ),
};

/** The cluster reaches no Hub, so the tiny model's tokenizer stands in the cache for this model's. */
function cacheTinyTokenizer(project: string, id: string): void {
  const cached = join(project, `.cache/huggingface/hub/models--${id.replace('/', '--')}`);
  const revision = '0'.repeat(40);
  const snapshot = join(cached, 'snapshots', revision);
  writeFiles(cached, { 'refs/main': revision });
  writeFiles(snapshot, { 'config.json': '{}', 'pytorch_model.bin': 'stand-in' });
  cpSync(join(project, '.cache/tiny/tokenizer'), snapshot, { recursive: true });
}

/** Returns a function that types a command there. The folder holds what installing benchsmith leaves. */
export async function guideSite(slurm: Slurm) {
  const folder = slurm.path(guideProject);
  writeFiles(folder, {
    'package.json': '{ "name": "perf", "devDependencies": { "benchsmith": "file:benchsmith-0.1.0.tgz" } }\n',
  });
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(repository, join(folder, 'node_modules/benchsmith'));
  symlinkSync(join(repository, 'cli/bin.js'), join(folder, 'node_modules/.bin/benchsmith'));
  await writeTinyModel(folder);
  for (const id of ['Qwen/Qwen3-8B', 'HuggingFaceTB/SmolLM2-135M-Instruct']) cacheTinyTokenizer(folder, id);
  const behaviour = [{ ttftMs: 50, tpotMs: 5 }];
  return (command: string) =>
    slurm.exec('bash', ['-c', `exec 2>&1; ${command}`], { cwd: guideProject, commands, behaviour, env });
}
