import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { doubling, range } from '../../dsl/index.js';
import { Identifiers } from '../../importer/emit/identifiers.js';
import { ImagesModule } from '../../importer/emit/images.js';
import { literal } from '../../importer/emit/literal.js';
import { importFiles, legacy, schema2, yaml } from './support.js';

const decodeFlags = (flags) => ({ backend: { sglang_config: { decode: flags } } });

describe('emitted source', () => {
  it('forks siblings from one base, each with only its differences', async () => {
    const graphs = { 'cuda-graph-bs': range(1, 128) };
    const { imported, source, diagnostics } = await importFiles({
      'a.yaml': legacy({ name: 'r1-low-latency', ...decodeFlags(graphs) }),
      'b.yaml': legacy({
        name: 'r1-throughput',
        resources: { prefill_nodes: 2, prefill_workers: 2 },
        benchmark: { concurrencies: '64x128x256x512x1024' },
        ...decodeFlags({ ...graphs, 'max-running-requests': 1024 }),
      }),
    });
    expect(diagnostics).toEqual([]);
    expect([...imported.modules.keys()]).toEqual(['dsr1-fp8-h200-sglang.ts', '_site.ts']);
    expect(source).toMatchInlineSnapshot(`
      "import { dep8, doubling, models, range, tp8 } from 'benchsmith';
      import { h200 } from './_site.js';

      const base = h200
        .bare()
        .model({ ...models['dsr1-fp8'], alias: 'dsr1' })
        .engine('sglang')
        .image('lmsysorg/sglang:v0.5.12')
        .flags({ 'served-model-name': 'deepseek-ai/DeepSeek-R1-0528', 'kv-cache-dtype': 'fp8_e4m3' })
        .flags('decode', { 'cuda-graph-bs': range(1, 128) })
        .env({ NCCL_DEBUG: 'WARN' })
        .frontend('dynamo', { nginx: { replicas: 10 }, dynamo: { nats: true } })
        .slurm({ readySeconds: 1800 })
        .fixedSeq(8192, 1024);

      export const tp8_dep8x2_8k1k = base
        .name('r1-low-latency-h200-1p2d-tp8-dep8-8k1k')
        .disagg({ prefill: tp8, decode: dep8.workers(2) })
        .conc([4, 8]);

      export const tp8x2_dep8x2_8k1k = base
        .name('r1-throughput-h200-2p2d-tp8-dep8-8k1k')
        .disagg({ prefill: tp8.workers(2), decode: dep8.workers(2) })
        .flags('decode', { 'max-running-requests': 1024 })
        .conc(doubling(64, 1024));
      "
    `);
  });

  it('gives a group of siblings a base of its own where that pays', async () => {
    const tuning = Object.fromEntries(range(1, 12).map((index) => [`knob-${index}`, index]));
    const long = (name) => legacy({ name, ...decodeFlags(tuning) });
    const short = (name) => legacy({ name, benchmark: { isl: 1024 } });
    const { source, diagnostics } = await importFiles({
      'a.yaml': long('a'),
      'b.yaml': long('b'),
      'c.yaml': short('c'),
      'd.yaml': short('d'),
    });
    expect(diagnostics).toEqual([]);
    expect(source).toContain('const base_tp8_dep8x2_8k1k = base');
    expect(source.match(/knob-12/g)).toHaveLength(1);
  });

  it("keeps a base's object from leaking into the sibling that has another", async () => {
    const sticky = { frontend: { nginx_session_affinity: true }, benchmark: { num_prompts_mult: 20 } };
    const files = Object.fromEntries(
      range(1, 5).map((index) => [`${index}.yaml`, legacy({ name: `r${index}`, ...(index > 1 && sticky) })]),
    );
    const { allocations, diagnostics } = await importFiles(files);
    expect(diagnostics).toEqual([]);
    expect(allocations.find(({ name }) => name.startsWith('r1-')).stages).toMatchObject([{ promptsPerConc: 10 }]);
  });

  it('keeps comments, as comments only', async () => {
    const text = `# Tuned in May.\n# @ts-expect-error\n\n${yaml(legacy())}`.replace(
      /( +)NCCL_DEBUG/,
      '$1# Quiet. */ throw 1;\u2028throw 2;\n$&',
    );
    const { source, diagnostics } = await importFiles({ 'a.yaml': text });
    expect(diagnostics).toEqual([]);
    expect(source).toContain('// Tuned in May.\n// ts-expect-error\nexport const tp8_dep8x2_8k1k');
    expect(source).toMatch(/\/\/ Quiet\. \*\/ throw 1;\n +\/\/ throw 2;\n +NCCL_DEBUG/);
  });

  it('keeps hostile text as text', async () => {
    const value = '`${process.exit(1)}` \'"\\ \n é 模型';
    const args = { 'chat-template': value, constructor: 1 };
    const { allocations, diagnostics } = await importFiles({ 'a.yaml': schema2({ roles: { agg: { args } } }) });
    expect(diagnostics).toEqual([]);
    expect(allocations[0].deployment.roles[0].flags).toMatchObject(args);
  });

  it('renames recipes that share a name or cannot be files, and says so', async () => {
    const { allocations, diagnostics } = await importFiles({
      'fast/a.yaml': legacy({ name: 'same' }),
      'slow/a.yaml': legacy({ name: 'Same' }),
      'odd.yaml': legacy({ name: '../résumé %j' }),
      'word.yaml': legacy({ name: 'default' }),
    });
    expect(allocations.map(({ name }) => name).sort()).toEqual(
      ['Same-*-slow', 'default-*', 'resume-j-*', 'same-*-fast'].map((name) =>
        name.replace('*', 'h200-1p2d-tp8-dep8-8k1k'),
      ),
    );
    expect(diagnostics.map(({ code }) => code)).toEqual(['renamed', 'renamed', 'renamed']);
  });
});

describe('names', () => {
  it('add to a job only what it does not tell, and tell exports apart by their load', async () => {
    const { allocations, source } = await importFiles({
      'a.yaml': schema2({ name: 'H200_ISL1K_OSL1K_2xtp8' }),
      'b.yaml': schema2({ name: 'gh200-mtp8-tp80-1k1k', benchmark: { concurrencies: [8, 64] } }),
    });
    expect(allocations.map(({ name }) => name).sort()).toEqual([
      'H200_ISL1K_OSL1K_2xtp8',
      'gh200-mtp8-tp80-1k1k-h200-tp8',
    ]);
    expect(source.match(/(?<=export const )\w+/g)).toEqual(['tp8_1k1k_c4', 'tp8_1k1k_c8to64']);
  });

  it('are given once to an image, within a module and across modules', async () => {
    const { imported, source, diagnostics } = await importFiles({
      'a.yaml': schema2({ name: 'a', benchmark: { container_image: 'vllm/vllm-openai:v0.25.1' } }),
      'b.yaml': schema2({ name: 'b', resources: { gpu_type: 'b200' } }),
      'c.yaml': legacy({ identity: { container: { image: 'lmsysorg/sglang:v0.5.12' } } }),
    });
    expect(diagnostics).toEqual([]);
    expect(source.match(/vllm-openai:|sglang:/g).sort()).toEqual(['sglang:', 'vllm-openai:']);
    expect(imported.modules.get('_images.ts')).toMatch(/\nexport const vllm_openai\w* = 'vllm.*';\n$/);
  });
});

it('adds to an earlier _images.ts, and keeps its names', () => {
  const earlier = 'export const sglang = "a/sglang:1"; // Tuned.';
  const images = new ImagesModule(earlier);
  expect([images.nameOf('a/sglang:1'), images.nameOf('a/sglang:2')]).toEqual(['sglang', 'sglang_2']);
  expect(images.text).toBe(`${earlier}\nexport const sglang_2 = 'a/sglang:2';\n`);
});

describe('literal', () => {
  it('writes runs as ranges', () => {
    expect(literal([1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 100])).toBe('[...doubling(1, 16), ...range(24, 56, 8), 100]');
    expect(literal([1, 2, 3])).toBe('[1, 2, 3]');
  });

  it('evaluates to the value that it was given', () => {
    const run = fc.tuple(fc.integer({ min: -2, max: 9 }), fc.integer({ min: -1, max: 4 }), fc.nat(8));
    const runs = fc
      .array(run)
      .map((all) =>
        all.flatMap(([from, step, length]) =>
          Array.from({ length }, (_, i) => (step === 4 ? from * 2 ** i : from + step * i)),
        ),
      );
    const evaluates = (value) => {
      const found = new Function('range', 'doubling', `return ${literal(value)}`)(range, doubling);
      expect(JSON.stringify(found)).toBe(JSON.stringify(value));
    };
    fc.assert(fc.property(fc.oneof(runs, fc.jsonValue()), evaluates), { seed: 1, numRuns: 500 });
  });
});

it('hands out identifiers that are valid and distinct', () => {
  const identifiers = new Identifiers();
  const names = [['8k1k', 'low'], ['8k1k', 'low'], ['class'], ['tp8'], ['1p1d'], []].map((words) =>
    identifiers.claim(words, 'run'),
  );
  expect(names).toEqual(['low8k1k', 'low8k1k_2', 'class_2', 'tp8_2', 'run1p1d', 'run']);
});
