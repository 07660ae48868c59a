/** The login node that the guide's reader sits at. Slurm and AIPerf are real, and SGLang is the stand-in. */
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

/** Returns a function that types a command there. The folder holds what installing benchsmith leaves. */
export async function guideSite(slurm: Slurm) {
  const folder = slurm.path(guideProject);
  const revision = '0'.repeat(40);
  const cached = '.cache/huggingface/hub/models--Qwen--Qwen3-8B';
  const snapshot = `${cached}/snapshots/${revision}`;
  writeFiles(folder, {
    'package.json': '{ "name": "perf", "devDependencies": { "benchsmith": "file:benchsmith-0.1.0.tgz" } }\n',
    [`${cached}/refs/main`]: revision,
    [`${snapshot}/config.json`]: '{}',
    [`${snapshot}/pytorch_model.bin`]: 'stand-in',
  });
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(repository, join(folder, 'node_modules/benchsmith'));
  symlinkSync(join(repository, 'cli/bin.js'), join(folder, 'node_modules/.bin/benchsmith'));
  await writeTinyModel(folder);
  cpSync(join(folder, '.cache/tiny/tokenizer'), join(folder, snapshot), { recursive: true });
  const behaviour = [{ ttftMs: 50, tpotMs: 5 }];
  return (command: string) =>
    slurm.exec('bash', ['-c', `exec 2>&1; ${command}`], { cwd: guideProject, commands, behaviour, env });
}
