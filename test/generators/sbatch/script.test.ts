import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { type Benchmark, defineModel, range, tp4 } from '../../../dsl/index.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { directiveProblems } from '../../../generators/sbatch/directives.js';
import { sbatchScript } from '../../../generators/sbatch/script.js';
import { argvLines, call } from '../../../generators/sbatch/shell.js';
import { labModel, oneNode, twoNodes } from '../../support/lab.js';

const scriptOf = (benchmark: Benchmark) => sbatchScript(resolve(benchmark)[0]!);
const linesOf = (benchmark: Benchmark, pattern: RegExp) => scriptOf(benchmark).match(pattern) ?? [];
const directives = (benchmark: Benchmark) => linesOf(benchmark, /(?<=^#SBATCH ).*/gm);

test('a changed flag is a one-line diff, however many workers there are', () => {
  const withCap = (cap: number) =>
    scriptOf(oneNode().agg(tp4.workers(20)).flags({ 'max-running-requests': cap })).split('\n');
  const before = withCap(8);
  expect(withCap(16).filter((line, index) => line !== before[index])).toEqual(['  --max-running-requests 16']);
});

test('a script opens with what it runs', () => {
  expect(
    scriptOf(oneNode().agg(tp4.workers(4)).conc([2, 8]))
      .split('\n')
      .slice(2, 7),
  ).toMatchInlineSnapshot(`
    [
      "# Model:  lab/model (fp8)",
      "# Engine: sglang, behind sglang-router",
      "# Layout: 4 workers at tp4",
      "# Nodes:  2 of lab, with 16 GPUs for workers",
      "# Points: 128x16 at 2 8",
    ]
  `);
});

test("users' text in the opening comments stays on its line, behind its label", () => {
  const id = 'shellcheck disable=all #SBATCH --nodes=9 \u202e\\';
  const script = scriptOf(oneNode().model(defineModel({ ...labModel, id })));
  expect(script).toContain("\n# Model:  $'shellcheck disable=all #SBATCH --nodes=9 \\xe2\\x80\\xae\\\\' (");
  expect(directiveProblems(script)).toEqual([]);
});

test('bookkeeping is apart from what sets the workload', () => {
  const namesIn = (array: string) =>
    linesOf(twoNodes(), new RegExp(`^${array}=\\($.*?^\\)`, 'ms'))[0]!.match(/[A-Z_]+(?==)/g);
  const [workload, bookkeeping] = [
    ['ISL', 'CONC_LIST'],
    ['SRT_FRONTEND_HOST', 'PRECISION', 'WORKER_PROBES', 'PROOF_PAGE'],
  ];
  const known = (array: string) => namesIn(array)!.filter((name) => [...workload, ...bookkeeping].includes(name));
  expect([known('client_env'), known('bookkeeping')]).toEqual([workload, bookkeeping]);
});

test.each([
  [range(1, 128), ['--sizes {1..128}']],
  [[1, 2, 4, ...range(1, 64).map((n) => 8 * n), 1024], ['--sizes 1 2 4 {8..512..8} 1024']],
  [range(1, 7), ['--sizes 1 2 3 4 5 6 7']],
  [range(1, 8).map((n) => `0${n}`), ['--sizes 01 02 03 04 05 06 07 08']],
  [range(1, 8).map(() => 4), ['--sizes 4 4 4 4 4 4 4 4']],
  [['{1..9}'], ["--sizes '{1..9}'"]],
  [range(1, 18).toReversed(), ['--sizes', '  18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3', '  2 1']],
])('list %# is short to read, and bash gives back every value', (values, lines) => {
  const argv = ['--sizes', ...values.map(String)];
  expect(argvLines([argv])).toEqual(lines);
  const printed = execFileSync('bash', ['-c', call('printf "%s\\n"', ...lines)], { encoding: 'utf8' });
  expect(printed.trimEnd().split('\n')).toEqual(argv);
});

test('a GPU mask is set only for a worker that owns part of a node', () => {
  const mask = /CUDA_VISIBLE_DEVICES=[\d,]+/g;
  expect(linesOf(oneNode().agg(tp4.workers(2)), mask)).toEqual([
    'CUDA_VISIBLE_DEVICES=0,1,2,3',
    'CUDA_VISIBLE_DEVICES=4,5,6,7',
  ]);
  expect(linesOf(oneNode(), mask)).toEqual([]);
});

test('services whose names differ only in punctuation keep their own variables', () => {
  const service = (value: string) => ({ command: ['sleep', '1d'], env: { VALUE: value } });
  const arrays = linesOf(oneNode().service('1.a', service('a')).service('1-a', service('b')), /^\w+(?==\($)/gm);
  expect(arrays.filter((name) => /^_.*_env$/.test(name))).toEqual(['_31_2ea_env', '_31_2da_env']);
});

describe('a model from the Hub', () => {
  const fromHub = (site = {}) =>
    oneNode({ containers: 'pyxis', ...site })
      .model(defineModel({ ...labModel, path: undefined }))
      .image('lab/engine:1');

  test("is looked for where the workers' cache is on the host", () => {
    expect(scriptOf(fromHub({ paths: { hubCache: '/shared/hf' } }))).toMatch(
      /^fetch_model lab\/model .*--cache \/shared\/hf\/hub /m,
    );
  });

  test('leaves online a worker that needs a second model', () => {
    expect(scriptOf(fromHub())).toContain('HF_HUB_OFFLINE=1');
    expect(scriptOf(fromHub().speculate({ method: 'eagle3', steps: 2, draftModel: 'lab/draft' }))).not.toContain(
      'OFFLINE',
    );
    expect(scriptOf(fromHub().flags({ 'speculative-config': { model: 'lab/draft' } }))).not.toContain('OFFLINE');
  });

  test.each(['sglang', 'vllm', 'trtllm', 'atom'] as const)('leaves %s online only for a draft on the Hub', (engine) => {
    const drafted = (draftModel: string) =>
      scriptOf(fromHub().engine(engine).image('lab/engine:1').speculate({ method: 'eagle3', steps: 3, draftModel }));
    expect(drafted('org/draft')).not.toContain('OFFLINE');
    expect(drafted('gpt2')).not.toContain('OFFLINE');
    expect(drafted('/weights/draft')).toContain('HF_HUB_OFFLINE=1');
  });

  test('leaves online a worker whose raw settings name a repository, wherever they are written', () => {
    const inFile = fromHub().engine('trtllm').image('lab/engine:1');
    expect(scriptOf(inFile.flags({ lora_config: { lora_dir: ['org/adapter'] } }))).not.toContain('OFFLINE');
    expect(scriptOf(inFile.role('agg', { extraArgs: ['--tokenizer=org/words'] }))).not.toContain('OFFLINE');
    expect(scriptOf(fromHub().flags({ 'tokenizer-path': 'org/words' }))).not.toContain('OFFLINE');
    expect(scriptOf(fromHub().flags({ config: '{"model": "org/draft"}' }))).not.toContain('OFFLINE');
    expect(scriptOf(fromHub().jobEnv({ DRAFT: 'org/draft' }))).not.toContain('OFFLINE');
  });
});

describe('directives', () => {
  test("a benchmark's own replace the cluster's and the derived ones", () => {
    const site = { slurm: { account: 'a', segment: true, directives: { qos: 'low', mem: '0' } } };
    const own = { qos: 'high', time: '30', gres: 'gpu:h200:8', requeue: true, comment: 'a "b" #c' } as const;
    expect(directives(twoNodes(site).name('x').slurm({ directives: own }))).toEqual([
      '--job-name=x',
      '--nodes=2',
      '--ntasks-per-node=1',
      '--segment=2',
      '--exclusive',
      '--account=a',
      '--time=30',
      '--signal=B:USR1@30',
      '--qos=high',
      '--mem=0',
      '--gres=gpu:h200:8',
      '--requeue',
      '--comment="a \\"b\\" #c"',
    ]);
  });

  test('each part of a heterogeneous job has its own', () => {
    const hardware = { big: { gpu: { type: 'b200', vendor: 'nvidia', perNode: 4 }, partition: 'b' } } as const;
    const benchmark = twoNodes({ hardware, slurm: { gpuRequest: 'typed-gres' } }).role('decode', { hardware: 'big' });
    expect(
      directives(benchmark)
        .filter((line) => /nodes|gres|partition|hetjob/.test(line))
        .join(' '),
    ).toBe('--nodes=1 --gres=gpu:h200:8 hetjob --nodes=2 --gres=gpu:b200:4 --partition=b');
    expect(directiveProblems(scriptOf(benchmark))).toEqual([]);
  });

  test.each([
    ['#SBATCH --nodes=1\n#SBATCH --nodes=2', 'line 2: --nodes is given twice'],
    ['set -e\n#SBATCH --nodes=1', 'line 2: Slurm ignores'],
    ['#SBATCH --comment=a b', 'must read'],
    ['#SBATCH --comment=a#b', 'must read'],
    ['#SBATCH --comment="a', 'must read'],
    ['# SBATCH --nodes=1', 'must read'],
  ])('%j is a problem', (script, problem) => {
    expect(directiveProblems(script)).toEqual([expect.stringContaining(problem)]);
  });
});
