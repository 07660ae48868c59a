/** Servers that die, hang or ignore signals, false results, scancel and the time limit. */
import { describe, expect, test } from 'vitest';
import { defineModel, tp2 } from '../../dsl/index.js';
import { labModel, oneNode, twoNodes } from '../support/lab.js';
import { faultLab } from './support/faults.js';
import { until } from './support/job.js';
import { onceServersSpeak, patched } from './support/pacing.js';
import { standInFolder } from './support/stand-ins.js';
import { writeTinyModel } from './support/tiny-model.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 10 });
const { prepare, submit, ended, run } = faultLab(slurm);
const stuckAtSecondPoint = { behaviour: [{ on: 'client', conc: 2, seconds: 600 }] };

describe.concurrent('a job whose processes misbehave', () => {
  test('stops itself before its time limit, keeping the point that it finished', async () => {
    const job = await submit(oneNode().conc([1, 2]), stuckAtSecondPoint);
    await job.reached({ kind: 'client' });
    // The status is live.
    await until(() => job.status.points[0].status === 'passed');
    expect(job.status).toMatchObject({ state: 'running', points: [{}, { status: 'pending' }] });
    await slurm.run('scontrol', ['update', `JobId=${job.id}`, 'TimeLimit=1']);
    expect(await ended(job)).toMatchObject({ state: 'timeout', outcomes: ['passed', 'missing'] });
    expect(job.files('logs/*/results_concurrency_1_*.json')).toHaveLength(1);
  });

  test('names the one node that cannot run its check', async () => {
    const python3 = `[[ $* == *job.node* && $SLURM_NODEID == 1 ]] && exit 127; exec ${standInFolder}/bin/python3 "$@"`;
    const { nodes, failure } = await run(twoNodes(), { commands: { python3 } });
    expect(failure).toMatchObject({ phase: 'nodes', fault: 'node', node: nodes[1] });
  });

  test('is not green when a client exits 0 without one of its points', async () => {
    const client = `echo '{"stage": "fixedSeq", "conc": 1, "status": "passed", "file": "late.json"}' >>"$LOG_DIR/outcomes.jsonl"
      echo '{"stage": "fixedSeq", "conc": 3, "status": "passed"}' >>"$LOG_DIR/outcomes.jsonl"`;
    const project = await prepare(oneNode().conc([1, 2]));
    project.plant('runtime/srt_fixed_sequence.sh', client);
    // As on NFS, the result shows only after the job has looked for it.
    const commands = patched(
      'job.verdict',
      'time.sleep = lambda pause: Path("logs/late.json").touch() or sleep(pause)',
    );
    const { outcomes, failure } = await run(project, { commands });
    expect(outcomes).toEqual(['passed', 'missing']);
    expect(failure!.cause).toBe(
      'fixedSeq at concurrency 2: missing; fixedSeq at concurrency 3 was reported but not requested',
    );
  });

  test('ends when a worker dies while another is loading, and names it', async () => {
    const dying = { on: 'decode', exitCode: 7, log: 'torch.OutOfMemoryError', child: true };
    const { job, nodes, failure } = await run(twoNodes(), { behaviour: [{ on: 'prefill', loadSeconds: 600 }, dying] });
    expect(failure).toMatchObject({
      role: 'decode',
      node: nodes[1],
      exitCode: 7,
      fault: 'benchmark',
      phase: 'workers',
    });
    expect(job.output).toContain(`(decode) on ${nodes[1]} exited with code 7`);
    expect(job.output).toContain('torch.OutOfMemoryError');
  });

  test('ends when a server exits mid-benchmark, even with code 0', async () => {
    const behaviour = [{ on: 'router', exitAfterRequests: 3, exitCode: 0 }];
    const { outcomes, failure } = await run(twoNodes(), { behaviour });
    expect(failure).toMatchObject({ role: 'frontend', exitCode: 0 });
    expect(outcomes[0]).toBe('passed');
    expect(outcomes[1]).not.toBe('passed');
  });

  test('ends when a rank logs a fatal error and lives on', async () => {
    const behaviour = [{ on: 'engine', log: 'Failed to initialize executor', loadSeconds: 600 }];
    const { failure } = await run(oneNode().engine('trtllm').frontend('none').agg(tp2), { behaviour });
    expect(failure!.cause).toContain('logged a fatal error: Failed to initialize executor');
  });

  test('ends when one MPI rank exits with code 0', async () => {
    const commands = { 'trtllm-llmapi-launch': '((SLURM_PROCID == 1)) || sleep 600' };
    const { failure } = await run(oneNode().engine('trtllm').frontend('none').agg(tp2), { commands });
    expect(failure).toMatchObject({ role: 'agg', phase: 'workers', cause: expect.stringContaining('exited') });
  });

  test('starts no client when health is 200 but no generation passes', async () => {
    const behaviour = [{ on: 'engine', failAfterRequests: 0 }];
    const { job, failure } = await run(oneNode().slurm({ readySeconds: 30 }), {
      behaviour,
      commands: onceServersSpeak,
    });
    expect(failure!.cause).toMatch(/^Timed out waiting for a first generation: status 503/);
    expect(job.records.map(({ kind }) => kind)).toEqual(['engine']);
  });

  test('sends no generation until every worker has registered', async () => {
    const router = `exec "$STAND_IN_PYTHON" -SB ${standInFolder}/engine.py sglang-router --port 8000 --prefill x`;
    const commands = { ...onceServersSpeak, 'sglang_router.launch_router': router };
    const { job, failure } = await run(twoNodes().slurm({ readySeconds: 30 }), { commands });
    expect(failure!.cause).toMatch(/^Timed out waiting for .*decode.* counts 0/);
    expect(job.events.filter(({ event }) => event === 'generation')).toEqual([]);
  });

  test('is released by scancel, with its logs kept', async () => {
    const job = await submit(twoNodes(), { behaviour: [{ on: 'client', seconds: 600 }] });
    await job.reached({ kind: 'client' });
    await slurm.run('scancel', [job.id]);
    expect(await ended(job)).toMatchObject({ state: 'cancelled', failure: { fault: 'none' } });
    expect(job.read('logs/*decode*.out')).toContain('The stand-in engine is loading.');
  });

  test('still ends, green, when a worker ignores SIGTERM', async () => {
    const { state } = await run(oneNode(), { behaviour: [{ ignoreTerm: true, child: true }] });
    expect(state).toBe('passed');
  });

  test('blames the node when a log speaks of its hardware', async () => {
    const behaviour = [{ exitCode: 1, log: 'CUDA error: uncorrectable ECC error encountered' }];
    const { job, nodes, failure } = await run(oneNode(), { behaviour });
    expect(failure).toMatchObject({ fault: 'node', node: nodes[0] });
    expect(job.output).toContain(`exclude: '${nodes[0]}'`);
  });
});

describe.concurrent('a job whose numbers would be false', () => {
  test('loads no model when power is required and cannot be read', async () => {
    const commands = { 'nvidia-smi': 'echo "Failed to initialize NVML"; exit 9' };
    const { job, failure } = await run(oneNode().power({ required: true }), { commands });
    expect(failure!.cause).toMatch(/^Power is required, and GPU 0 of node/);
    expect(job.output).toContain('Failed to initialize NVML');
    expect(job.records).toEqual([]);
  });

  test('fails on a result with no output tokens, and keeps the point before it', async () => {
    const { job, outcomes, failure } = await run(twoNodes(), {
      behaviour: [{ on: 'client', conc: 2, outputTokens: 0 }],
    });
    expect(outcomes).toEqual(['passed', 'failed']);
    expect(failure!.cause).toContain('zero output tokens');
    expect(job.files('logs/*/results_concurrency_1_*.json')).toHaveLength(1);
  });

  test('fails on an eval below its threshold, though throughput passed', async () => {
    const benchmark = oneNode().eval('gsm8k', { afterThroughput: true, threshold: 0.9 });
    const { outcomes, failure } = await run(benchmark, { behaviour: [{ on: 'harness', score: 0.5 }] });
    expect(outcomes).toEqual(['passed', 'failed']);
    expect(failure!.cause).toContain('below the threshold of 0.9');
  });

  test('fails when the server counts tokens unlike the client', async () => {
    const model = defineModel({ ...labModel, tokenizer: './.cache/tiny/tokenizer' });
    const project = await prepare(oneNode().model(model).fixedSeq(128, 16, { client: 'aiperf' }));
    await writeTinyModel(project.folder);
    const { failure } = await run(project, { behaviour: [{ promptTokenFactor: 5 }] });
    expect(failure!.cause).toMatch(/The server counts \d+ tokens in a prompt where the client counts/);
  });

  test('waits for a server that is still busy before it flushes and goes on', async () => {
    const { job, outcomes } = await run(oneNode().conc([1, 2]), { behaviour: [{ busySeconds: 2 }] });
    expect(outcomes).toEqual(['passed', 'passed']);
    expect(job.events.filter(({ event }) => event === 'flush')).toMatchObject([{ running: 0 }]);
  });

  test('fails when a cache cannot be flushed between points', async () => {
    const benchmark = oneNode()
      .conc([1, 2])
      .client({ env: { DRAIN_SECONDS: 1 } });
    // The short limit is not meant for the request that closes the first point.
    const commands = patched('witness.py', 'os.environ["DRAIN_SECONDS"] = "600"');
    const { outcomes, failure } = await run(benchmark, { behaviour: [{ flushStatus: 400 }], commands });
    expect(outcomes).toEqual(['passed', 'failed']);
    expect(failure!.cause).toContain('not drained and flushed');
  });
});
