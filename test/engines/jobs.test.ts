/** The committed scripts of recipes/cpu-engines.ts, with no stand-in: real Slurm, engines, routers, AIPerf and lm-eval. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sum } from '../../dsl/data.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { parseRunStatus } from '../../dsl/schema/run-status.js';
import { render } from '../../generators/index.js';
import benchmarks from '../../recipes/cpu-engines.js';
import { until } from '../cluster/support/job.js';
import { useEngineSite } from './support/site.js';

const { slurm, project, submit } = useEngineSite();
const recipe = 'recipes/cpu-engines.ts';
const green = new Map<string, string>();

/** Both engines rename their child processes, which wipes out the variables that jobs' processes are known by. */
async function leftovers() {
  const renamed = await slurm.exec('pgrep', ['--list-full', '--full', '^(sglang|VLLM)::']);
  return [...(await slurm.leftovers()), ...renamed.stdout.split('\n').filter(Boolean)];
}

/** Runs a script to a green end, and gives each point's proof. */
async function run(name: string) {
  const job = await (await submit(name)).wait();
  expect(job.state, job.output).toBe('COMPLETED');
  expect(await leftovers()).toEqual([]);
  green.set(name, job.folder);
  const { points } = parseRunStatus(job.read('status.json'), 'status.json');
  return { job, proofs: points.map(({ proof }) => proof!) };
}

/** A fixed-sequence point sends ten requests and two warm-ups for each user. */
const requestsAt = (conc: number) => 12 * conc;
const proven = (requests: Record<string, unknown>) => ({ verdict: 'proven', requests });

/** A committed script with one change, which its job takes for generated. */
function submitChanged(name: string, change: (script: string) => string) {
  const path = `${project.allocations.find((each) => each.name === name)!.cluster.name}/${name}.sbatch`;
  const script = readFileSync(join(project.folder, 'generated', path), 'utf8');
  expect(change(script)).not.toBe(script);
  project.plant(path, change(script));
  return submit(name);
}

test('the committed files are what the source generates', () => {
  const { files } = render(benchmarks.flatMap((benchmark) => resolve(benchmark, recipe)));
  for (const { path, text } of files.filter(({ path }) => path !== 'plan.json'))
    expect(readFileSync(join(project.folder, 'generated', path), 'utf8'), path).toBe(text);
});

test.for([
  ['sglang', /Cache flushed successfully/g],
  ['vllm', /Successfully reset prefix cache/g],
] as const)('%s: one worker runs a sweep and an eval, and is flushed between them', async ([engine, flushed]) => {
  const { job, proofs } = await run(`cpu-${engine}-sweep`);
  expect(proofs.slice(0, 3)).toEqual([requestsAt(1), requestsAt(4), 2].map((agg_w0) => proven({ agg_w0 })));
  expect(job.read('logs/agg_w0.out').match(flushed)).toHaveLength(proofs.length - 1);
  expect(job.json('status.json').memory.agg.poolTokens).toBe({ sglang: 16_384, vllm: 65_536 }[engine]);
  const result = job.json('logs/sa-bench*/results_concurrency_4_*.json');
  expect(result).toMatchObject({ model_id: 'tiny-dense', completed: 40 });
  expect(Math.max(...result.output_lens)).toBe(16);
  expect(job.json('logs/eval_results/results*.json')['n-samples'].gsm8k.effective).toBe(2);
});

test('vllm: the profile after that sweep holds five steps', () => {
  const folder = join(green.get('cpu-vllm-sweep')!, 'logs/profile');
  const { traces } = JSON.parse(readFileSync(join(folder, 'profile.json'), 'utf8'));
  expect(traces).toEqual([expect.stringMatching(/^agg\/.*\.json\.gz$/)]);
  const { traceEvents } = JSON.parse(gunzipSync(readFileSync(join(folder, traces[0]))).toString());
  expect(traceEvents.filter(({ name }) => name.startsWith('execute_context_'))).toHaveLength(5);
});

test.for(['sglang', 'vllm'])('%s: two workers share the load behind its router', async (engine) => {
  const { proofs } = await run(`cpu-${engine}-router`);
  // One user's requests may all go to one worker, which is no fault.
  expect(proofs.map(({ requests }) => sum(Object.values(requests)))).toEqual([requestsAt(1), requestsAt(8)]);
  expect(proofs[1]!.verdict).toBe('proven');
  expect(Object.values(proofs[1]!.requests).filter((count) => count > 0)).toHaveLength(2);
});

test.for(['sglang', 'vllm'])('%s: one TP2 worker spans two nodes', async (engine) => {
  const { job, proofs } = await run(`cpu-${engine}-tp2`);
  expect(proofs).toEqual([proven({ agg_w0: requestsAt(2) })]);
  expect(job.read('logs/agg_w0_n1.out')).toContain('on node2');
});

test('vllm: each node of a dep2 worker serves its own replica of a MoE model', async () => {
  const { proofs } = await run('cpu-vllm-dep2');
  expect(proofs).toEqual([proven({ agg_w0_n0: expect.any(Number), agg_w0_n1: expect.any(Number) })]);
  expect(sum(Object.values(proofs[0]!.requests))).toBe(requestsAt(8));
});

test.for(['cpu-sglang-mooncake', 'cpu-vllm-nixl', 'cpu-dynamo-vllm'])('%s moves KV between nodes', async (name) => {
  const { proofs } = await run(name);
  expect(proofs).toEqual([proven({ prefill_w0: requestsAt(2), decode_w0: requestsAt(2) })]);
});

test('cpu-vllm-mooncake moves KV from two prefill workers on one node', async () => {
  const { proofs } = await run('cpu-vllm-mooncake');
  const half = requestsAt(2) / 2;
  expect(proofs).toEqual([proven({ prefill_w0: half, prefill_w1: half, decode_w0: requestsAt(2) })]);
});

test('a Dynamo worker of SGLang is drained between points', async () => {
  const { proofs } = await run('cpu-dynamo-sglang');
  expect(proofs).toEqual([1, 2].map((conc) => proven({ agg_w0: requestsAt(conc) })));
});

test('vllm: a trace is replayed inside Apptainer', async () => {
  const { job, proofs } = await run('cpu-vllm-replay');
  const { num_requests_successful: replayed } = job.json('logs/agentic/conc_2/agentic_concurrency_2.json');
  expect(proofs[0]!.verdict).toBe('proven');
  expect(proofs[0]!.requests.agg_w0).toBeGreaterThan(replayed);
  // Only a container has the model there.
  expect(job.read('logs/agg_w0.out')).toContain("'model': '/model'");
});

test('collect and report read every one of those jobs', async () => {
  const names = project.allocations.filter(({ source }) => source === recipe).map(({ name }) => name);
  expect([...green.keys()].sort()).toEqual(names.sort());
  const collected = await project.benchsmith(['collect', ...green.values(), '--format', 'json']);
  expect(collected.exitCode, collected.stderr).toBe(0);
  const records = JSON.parse(collected.stdout);
  expect(records.find(({ benchmark }) => benchmark === 'cpu-vllm-nixl')).toMatchObject({
    status: 'passed',
    proof: 'proven',
    worker_requests: 'prefill_w0=24 decode_w0=24',
  });
  const reported = await project.benchsmith(['report', ...green.values(), '--out', 'report.html']);
  expect(reported.exitCode, reported.stderr).toBe(0);
  expect(readFileSync(join(project.folder, 'report.html'), 'utf8')).toContain('cpu-dynamo-vllm');
});

test('a router that speaks the wrong protocol moves no KV, and the job is not green', async () => {
  const job = await submitChanged('cpu-vllm-mooncake', (script) => script.replace('  --kv-connector mooncake\n', ''));
  expect((await job.wait()).state).toBe('FAILED');
  expect(job.status.failure).toMatchObject({
    process: 'decode_w0',
    cause: expect.stringMatching(/decode_w0 computed (\d+) of \1 prompt tokens itself/),
  });
  const collected = await project.benchsmith(['collect', job.folder]);
  expect(collected.exitCode).toBe(1);
  expect(collected.stdout).toContain('disproven');
});

test('a worker whose scheduler freezes in mid-point ends the job, and is named', async () => {
  const job = await submitChanged('cpu-sglang-router', (script) =>
    script.replace('STALL_SECONDS=1800', 'STALL_SECONDS=45').replace(/CONC_LIST=1 8/, 'CONC_LIST=8 1'),
  );
  const log = join(project.folder, `runs/${job.id}-cpu-sglang-router/logs/agg_w1.out`);
  await until(() => existsSync(log) && readFileSync(log, 'utf8').split('POST /v1/completions').length > 5);
  const second = `"$(pgrep -f '^python3 -m sglang.launch_server --port 6132')"`;
  await slurm.run('bash', ['-c', `pkill -STOP -P ${second} -f '^sglang::scheduler'`]);

  expect((await job.wait()).state).toBe('FAILED');
  expect(job.status.failure).toMatchObject({ process: 'agg_w1', cause: expect.stringContaining('stallSeconds') });
  expect(await leftovers()).toEqual([]);
});
