import { cases, on, sglang, trtllm, vllm } from './support.js';

const amd = (type, engine, image) => on(engine, image, { gpu: { type, vendor: 'amd' } });
const b300 = (image) => on('sglang', image, { gpu: { type: 'b300' } });
const digest = `@sha256:${'ab200'.repeat(12)}abcd`;

cases(
  [
    "another engine's image",
    'error image-engine',
    trtllm.image('nvcr.io#nvidia/ai-dynamo/vllm-runtime:1.3.1'),
    trtllm.image('example.org/team/vllm-runtime:1.3.1'),
  ],
  [
    'the same under an alias',
    'error image-engine',
    on('vllm', 'stable', { imageAliases: { stable: 'docker.io/lmsysorg/sglang:v0.5.16' } }),
    amd('mi355x', 'vllm', 'rocm/atom-dev:vllm-20260801'),
  ],
  [
    'a CUDA build whose tag does not say so',
    'error image-platform',
    amd('mi300x', 'sglang', 'lmsysorg/sglang:v0.5.16'),
    amd('mi325x', 'sglang', 'lmsysorg/sglang:v0.5.16-rocm720-mi30x'),
  ],
  [
    'a ROCm build whose tag does not say so',
    'error image-platform',
    vllm.image('rocm/vllm-dev:nightly_20260801'),
    vllm,
  ],
  [
    "another generation of AMD's",
    'error image-platform',
    amd('mi355x', 'sglang', 'lmsysorg/sglang:v0.5.16-rocm720-mi30x'),
    amd('mi355x', 'sglang', 'lmsysorg/sglang:v0.5.16-rocm720-mi35x'),
  ],
  [
    'a tag that may only say where the build was tried',
    'warning image-platform',
    amd('mi355x', 'vllm', 'rocm/vllm-dev:open-mi300-08052025'),
    amd('mi325x', 'vllm', 'rocm/vllm-dev:open-mi300-08052025'),
  ],
  [
    'a build for Hopper on Blackwell',
    'warning image-platform',
    b300(`lmsysorg/sglang:m-hopper${digest}`),
    b300('lmsysorg/sglang:v0.5.16-b200'),
  ],
  [
    'a build for Blackwell on Hopper',
    'warning image-platform',
    sglang.image('lmsysorg/sglang:v0.5.16-blackwell'),
    sglang.image(`lmsysorg/sglang:nightly-dev-b200c3fa${digest}`),
  ],
  [
    'a build for Grace on x86',
    'warning image-platform',
    b300('lmsysorg/sglang:v0.5.16-gb300'),
    b300('team/sglang:v0.5.16-gb300'),
  ],
  [
    'a space in a reference',
    'error image-reference',
    sglang.image('pull team/server:1.0'),
    sglang.image('/my images/server.sqsh'),
  ],
);

const raw = 'error raw-override';
cases(
  [
    'a raw image',
    raw,
    vllm.srt({ roles: { agg: { container: 'vllm/vllm-openai:v0.26.0' } } }),
    vllm.srt({ model: { container: 'vllm/vllm-openai:v0.25.1' } }),
  ],
  ['a raw model', raw, vllm.srt({ model: { path: 'hf:org/other' } }), vllm.srt({ model: { path: '/models/copy' } })],
  [
    'a raw precision',
    raw,
    vllm.srt({ model: { precision: 'fp4' } }),
    vllm.srt({ identity: { model: { repo: 'org/model' } } }),
  ],
  ['raw workers', raw, sglang.srt({ roles: { agg: { workers: 2 } } }), sglang.srt({ roles: { agg: { workers: 1 } } })],
  [
    'a raw layout',
    raw,
    sglang.srt({ roles: { agg: { args: { 'ep-size': 8 } } } }),
    sglang.srt({ roles: { agg: { args: { 'page-size': 8 } } } }),
  ],
  ['a raw engine', raw, sglang.srt({ engine: 'vllm' }), sglang.srt({ engine: { type: 'sglang' } })],
);

const client = (command, env = {}) => vllm.flags({ 'served-model-name': 'short' }).custom({ command }).client({ env });
const hub = { MODEL: 'org/model' };
cases(
  [
    'a name in the command',
    'error served-name',
    client('vllm bench serve --model org/model'),
    client('vllm bench serve --model org/model --served-model-name short'),
  ],
  [
    'a name in a variable',
    'error served-name',
    client('aiperf profile --model=${MODEL}', hub),
    client('aiperf profile --model short --tokenizer "$MODEL"', hub),
  ],
  [
    "the variable that InferenceX's replay falls back on",
    'error served-name',
    client('bash agentic_srt.sh', hub),
    client('bash agentic_srt.sh', { ...hub, SERVED_MODEL_NAME: 'short' }),
  ],
  ['a script that may use it for anything', 'warning served-name', client('./run.sh', hub), client('./run.sh')],
);

const capped = sglang.flags({ 'max-running-requests': 4 });
const replay = { command: './replay.sh', scenario: 'agentic-coding' };
cases(
  ['a replay behind a low cap', 'warning low-admission', capped.agentic().conc(32), capped.agentic().conc(6)],
  ['the same, imported', 'warning low-admission', capped.custom(replay).conc(32), capped.custom(replay).conc(4)],
  [
    'a replay beyond its graphs',
    'warning small-graphs',
    vllm.flags({ 'max-cudagraph-capture-size': 8 }).agentic().conc(24),
    vllm.flags({ 'max-cudagraph-capture-size': 32, 'max-num-seqs': 256 }).agentic().conc(24),
  ],
);
