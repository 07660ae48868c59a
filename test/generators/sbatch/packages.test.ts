import { expect, test } from 'vitest';
import { lacksOf } from '../../../dsl/checks/site.js';
import { type Benchmark, dep4, tp8 } from '../../../dsl/index.js';
import { sbatchScript } from '../../../generators/sbatch/script.js';
import { allocationOf, launched, serving } from '../../support/deployments.js';

const packageIndex = 'https://index.example/simple';
const under = (dynamo: object, site = {}) => serving('sglang', [tp8, tp8], site).frontend('dynamo', { dynamo });
const scriptOf = (benchmark: Benchmark) =>
  sbatchScript(allocationOf(benchmark))
    .replaceAll(/ \\\n +/g, ' ')
    .replaceAll("'", '');
const installsOf = (benchmark: Benchmark) => scriptOf(benchmark).match(/^install_packages .*/gm) ?? [];

test.each([
  [under({ version: '1.3.1' }), /--node 0 "\S+ -- --package \S*runtime==1.3.1\S* --package \S*ai-dynamo==1.3.1$/],
  [under({ wheel: '1.3.0.dev1' }, { packageIndex }), /--index https:\/\/index.example\/simple .*dev1 --no-deps$/],
  [under({ commit: 'abc1234' }), /--root --git https:\S+\/dynamo.git abc1234 .* --build lib\/bindings\/python /],
  [under({ commit: 'v1', repository: '/git/fork' }), /--git \/git\/fork v1 /],
  [under({}).srt({ dynamo: { top_of_tree: true } }), /dynamo.git HEAD /],
  [under({}, { paths: { builds: '/builds' } }).setupScript('/a.sh'), /--cache \/builds .* --root --after \/a.sh /],
])('one install serves the workers and the frontend: case %#', (benchmark, expected) => {
  expect(installsOf(benchmark)).toEqual([expect.stringMatching(expected)]);
  expect(installsOf(benchmark)[0]).toContain('--groups prefill,decode,frontend ');
});

test('each image has an install of its own, on a node that runs it', () => {
  expect(installsOf(under({}).role('decode', { image: 'other:1' }))).toEqual([
    expect.stringContaining('--groups prefill,frontend --node 0'),
    expect.stringContaining('--groups decode --node 1'),
  ]);
});

test("the image's own Dynamo is only recorded", () => {
  expect(installsOf(under({ install: false }))).toEqual([]);
  expect(launched(under({ install: false })).processes.decode_w0!.setup).toEqual([
    expect.stringContaining('present.py <logs>/installed-dynamo-decode.json ai-dynamo-runtime ai-dynamo'),
  ]);
});

const nightly = { version: '1.3.0.dev20260721' };

test.each([
  [under(nightly), ['packageIndex']],
  [under(nightly, { packageIndex }), []],
  [under(nightly, { packageIndex: 'https://FILL-IN.invalid/' }), ['packageIndex']],
  [under(nightly).secrets('PIP_EXTRA_INDEX_URL'), []],
  [under({ version: '1.7.0.dev20261026' }), []],
  [under({ ...nightly, install: false }), []],
  [under({}).setupScript('deps.sh'), ['paths.configs']],
  [under({}, { paths: { configs: '/configs' } }).setupScript('deps.sh'), []],
])('a job that its site is not ready for gets a script that says so: case %#', (benchmark, fields) => {
  const named = fields.map((field) => expect.stringContaining(field));
  expect(lacksOf(allocationOf(benchmark)).map(({ message }) => message)).toEqual(named);
  expect(scriptOf(benchmark).match(/^fail .*/gm) ?? []).toEqual(named);
});

test('an index with a login is refused, since the script would show it', () => {
  expect(() => under({}, { packageIndex: 'https://me:secret@index.example/' })).toThrow('PIP_EXTRA_INDEX_URL');
});

test("the settings of srtctl's power sampler leave the script's own as it is", () => {
  const telemetry = { startup_timeout_seconds: 120, dcgm_exporter: { container_image: 'dcgm-exporter', port: 9401 } };
  expect(scriptOf(under({}).power().srt({ telemetry }))).toBe(scriptOf(under({}).power()));
  expect(() => scriptOf(under({}).srt({ telemetry: { enabled: true } }))).toThrow('telemetry.enabled');
});

test('under per_gpu, each GPU of a vLLM worker has a process that registers', () => {
  const benchmark = serving('vllm', [dep4, tp8]).engine('vllm', { dp_launch_mode: 'per_gpu' }).frontend('dynamo');
  const { processes, ready } = launched(benchmark);
  const ranks = Object.values(processes).filter(({ role }) => role === 'prefill');
  const seen = ranks.map(({ command }) => /--data-parallel-rank (\d) .*--device-ids (\S+)/.exec(command)!.slice(1));
  expect(seen).toEqual(['0', '1', '2', '3'].map((rank) => [rank, rank]));
  expect(new Set(ranks.map(({ env }) => env.VLLM_NIXL_SIDE_CHANNEL_PORT)).size).toBe(1);
  expect(ready.join()).toMatch(/4 prefill registered.*1 decode registered/);
});
