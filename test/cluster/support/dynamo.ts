import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from '../../support/sandbox.js';
import { standInFolder } from './stand-ins.js';
import { writeTinyModel } from './tiny-model.js';
import { toolsBin } from './tools.js';

const packages = join(standInFolder, 'dynamo_packages.py');

/** Dynamo's own GPU-free worker, with the flags that it shares with an engine's. A follower registers nothing. */
const mocker = `
while (($#)); do
  case $1 in
    --model | --model-path) args+=(--model-path "$2") ;;
    --disaggregation-mode) [[ $2 != prefill && $2 != decode ]] || args+=("$1" "$2") ;;
    --request-plane) args+=("$1" "$2") ;;
    --served-model-name) args+=(--model-name "$2") ;;
    --node-rank) (($2 == 0)) || exec sleep infinity ;;
  esac
  shift
done
"$STAND_IN_PYTHON" -BSc 'from dynamo import stand_in; print("Stand-in packages:", stand_in.VERSION)' 2>/dev/null
exec "$STAND_IN_PYTHON" -m dynamo.mocker "\${args[@]}" --speedup-ratio 100`;

export const mockers = { 'dynamo.sglang': mocker, 'dynamo.vllm': mocker, 'dynamo.trtllm': mocker };

/** Writes `model/`, with as much as Dynamo's frontend reads. */
export async function writeModel(folder: string): Promise<void> {
  await writeTinyModel(folder);
  const tokenizer = (name: string) => [`model/${name}`, readFileSync(join(folder, '.cache/tiny/tokenizer', name))];
  const config = {
    architectures: ['LlamaForCausalLM'],
    model_type: 'llama',
    eos_token_id: 0,
    max_position_embeddings: 2 ** 20,
  };
  writeFiles(folder, {
    ...Object.fromEntries(['tokenizer.json', 'tokenizer_config.json'].map(tokenizer)),
    'model/config.json': JSON.stringify(config),
  });
}

/** Writes a package index of the wheels that the folder has already, and stand-ins at these versions. */
export async function writeIndex(folder: string, versions: readonly string[] = []): Promise<void> {
  await execa(`${toolsBin}/python3`, ['-SB', packages, folder, ...versions]);
}

/** Commits stand-ins for Dynamo's source to a repository, and returns the commit. */
export async function commitSource(folder: string, version: string): Promise<string> {
  for (const [path, name] of Object.entries({ '.': 'ai_dynamo', 'lib/bindings/python': 'ai_dynamo_runtime' })) {
    writeFiles(join(folder, path), {
      package: `${name} ${version}`,
      'backend.py': readFileSync(packages, 'utf8'),
      'pyproject.toml': '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    });
  }
  const git = (...args: string[]) => execa('git', args, { cwd: folder });
  await git('init', '--initial-branch=main');
  await git('add', '.');
  await git('-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '--message', version);
  return (await git('rev-parse', 'HEAD')).stdout;
}
