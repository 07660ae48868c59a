/** Who is blamed and which error is shown, loads that hang, and services' temporary folders. */
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { type Benchmark, tp, tp4, tp8 } from '../../dsl/index.js';
import { oneNode, twoNodes } from '../support/lab.js';
import { writeFiles } from '../support/sandbox.js';
import { faultLab } from './support/faults.js';
import { type Job, until } from './support/job.js';
import { onceServersSpeak } from './support/pacing.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 6 });
const { prepare, submit, ended, run } = faultLab(slurm);
const runOnceStarted: typeof run = (given, options) =>
  run(given, { ...options, commands: { ...onceServersSpeak, ...options?.commands } });
// Two more, whose first jobs have the same id.
const twinSlurms = [useSlurm({ nodes: 1 }), useSlurm({ nodes: 1 })];
const twins = twinSlurms.map((twin) => faultLab(twin));

const worker = 'sglang.launch_server';
const engine = `exec "$STAND_IN_PYTHON" -SB ${standInFolder}/engine.py ${worker} "$@"`;
const filler = 'x\n'.repeat(60);
const stalling = { loadStallSeconds: 8 };

describe.concurrent('the report of a failure', () => {
  test('blames the node for trouble that is far from the end of the log', async () => {
    const { job, nodes, failure } = await run(oneNode(), {
      behaviour: [{ on: 'engine', exitCode: 1, log: `uncorrectable ECC error\n${filler}` }],
    });
    expect(failure).toMatchObject({ fault: 'node', node: nodes[0], cause: expect.stringContaining('ECC error') });
    expect(job.output).toContain('The first error in logs/agg_w0.out:');
  });

  test('gives the exception, without its secret, of an engine that killed itself', async () => {
    const commands = { [worker]: `echo "ValueError: $HF_TOKEN is refused"; echo '${filler}'; kill -KILL $$` };
    const { job, nodes, failure } = await run(oneNode(), { commands, env: { HF_TOKEN: 'hf_0123456789' } });
    expect(failure).toMatchObject({
      cause: `agg_w0 (agg) on ${nodes[0]} stopped after an error. First error: ValueError: *** is refused`,
      exitCode: 137,
      fault: 'benchmark',
    });
    expect(job.output).not.toContain('hf_0123456789');
  });

  test('names the setting to change when a worker runs out of memory, and records what it had logged', async () => {
    const error = 'torch.OutOfMemoryError: CUDA out of memory.';
    const commands = {
      [worker]: `(${engine}) & until grep -qs 'startup complete' logs/agg_w0.out /logs/agg_w0.out; do sleep 0.1; done; echo '${error}'; exit 1`,
    };
    const { job, failure } = await run(oneNode(), { commands, behaviour: [{ on: 'engine', healthStatus: 503 }] });
    expect(failure.cause).toMatch(/CUDA out of memory\. .*Lower mem-fraction-static/);
    expect(job.json('status.json').memory).toEqual({ agg: { weightsGib: 12.5, poolGib: 2, poolTokens: 16_384 } });
  });

  test('names the rank that failed, and not the one that lost it and exited', async () => {
    const ranks = `if [[ $* == *'--node-rank 1'* ]]; then echo 'RuntimeError: GPU has fallen off the bus'; sleep 600; fi
      until grep -qs fallen logs/agg_w0_n1.out; do sleep 0.1; done; sleep 1; echo 'RuntimeError: Connection closed by peer'; exit 1`;
    const { nodes, failure } = await run(oneNode().agg(tp(16)), { commands: { [worker]: ranks } });
    expect(failure).toMatchObject({ process: 'agg_w0_n1', node: nodes[1], fault: 'node', log: 'logs/agg_w0_n1.out' });
    expect(failure!.exitCode).toBeUndefined();
  });

  test('names the worker with an error at the readiness deadline, though another is loading too', async () => {
    const log = `OSError: [Errno 98] address already in use\n${filler}`;
    const behaviour = [{ loadSeconds: 600 }, { on: 'decode', log }];
    const { job, nodes, failure } = await runOnceStarted(twoNodes().slurm({ readySeconds: 10 }), { behaviour });
    expect(failure).toMatchObject({ process: 'decode_w0', role: 'decode', node: nodes[1], log: 'logs/decode_w0.out' });
    expect(failure!.cause).toMatch(/^Timed out waiting for .*address already in use$/);
    expect(job.output).toContain('The end of logs/decode_w0.out:');
  });

  async function blamedByClient(benchmark: Benchmark, process: string, log: string, exitCode: number) {
    const outcome = { stage: 'fixedSeq', conc: 1, status: 'failed', cause: 'it served nothing', process };
    const project = await prepare(benchmark);
    const client = `echo '${JSON.stringify(outcome)}' >>"$LOG_DIR/outcomes.jsonl"; exit ${exitCode}`;
    project.plant('runtime/srt_fixed_sequence.sh', client);
    return runOnceStarted(project, {
      commands: { [worker]: `[[ $* != *'--node-rank 1'* ]] || echo '${log}'; ${engine}` },
    });
  }

  test('names the rank with node trouble, of the worker that the client blames', async () => {
    const { job, nodes, failure } = await blamedByClient(oneNode().agg(tp(16)), 'agg_w0', 'uncorrectable ECC', 1);
    expect(failure).toEqual({
      cause: `agg_w0_n1 (agg) on ${nodes[1]} failed fixedSeq at concurrency 1: it served nothing. First error: uncorrectable ECC`,
      fault: 'node',
      phase: expect.any(String),
      process: 'agg_w0_n1',
      role: 'agg',
      node: nodes[1],
      log: 'logs/agg_w0_n1.out',
    });
    expect(job.output).toContain('The first error in logs/agg_w0_n1.out:');
  });

  test.for([
    ['frontend', 0, 'frontend'],
    ['decode_w0', 1, 'decode'],
    ['decode_w9', 1, 'client'],
  ] as const)('follows a client that blames %s and exits %i', async ([process, exitCode, role]) => {
    const { failure } = await blamedByClient(twoNodes().conc(1), process, '', exitCode);
    expect(failure).toMatchObject({ role, fault: 'benchmark', cause: expect.stringContaining('it served nothing') });
  });
});

/** Dynamo's frontend, which lists the workers that have left a file, and those workers' own health pages. */
const dynamoFrontend = `exec "$STAND_IN_PYTHON" -Sc '
import glob, http.server, json, sys
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        found = [{"endpoint": "generate", "component": name.split(".")[1]} for name in glob.glob("registered.*")]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"instances": found}).encode())
server = http.server.HTTPServer(("", int(sys.argv[1].split("=")[1])), Page)
print("Listening.", flush=True)
server.serve_forever()' "$1"`;
const dynamoWorker = `[[ $* == *'mode prefill'* ]] && role=prefill || role=decode
  [[ $role$CUDA_VISIBLE_DEVICES != decode4* ]] || { sleep 2; echo Loading.; exec sleep 600; }
  : >"registered.$role.$$"; set -- --port "$DYN_SYSTEM_PORT"; ${engine}`;
const dynamo = { dynamo: { install: false, requestPlane: 'nats' } } as const;

describe.concurrent('a job that hangs while loading', () => {
  test('ends though its logs grow, and names the worker that is not ready', async () => {
    const chatter = `while :; do echo "$(date '+[%F %T]') Waiting for a peer, $SECONDS s"
      echo "INFO: 10.0.0.1:$RANDOM - \\"GET /health HTTP/1.1\\" 503"; sleep 0.3; done`;
    const commands = { [worker]: `[[ $* != *'mode decode'* ]] || ${chatter}; ${engine}` };
    const { nodes, failure } = await runOnceStarted(twoNodes().slurm(stalling), { commands });
    expect(failure).toMatchObject({ process: 'decode_w0', node: nodes[1], log: 'logs/decode_w0.out' });
    expect(failure!.cause).toMatch(/^No log made progress for 8 seconds/);
  });

  test('is not one whose progress bar advances', async () => {
    const bar = `for i in {1..14}; do printf '\\rLoading: %d/14' $i; sleep 1; done; ${engine}`;
    const { state } = await runOnceStarted(oneNode().slurm(stalling), { commands: { [worker]: bar } });
    expect(state).toBe('passed');
  });

  test.for([
    ['prefill_w0', twoNodes()],
    ['frontend', oneNode().frontend('sglang-router')],
  ] as const)('blames %s when it is healthy and refuses the first generation', async ([name, benchmark]) => {
    const behaviour = [{ on: name, failAfterRequests: 0 }];
    const { failure } = await runOnceStarted(benchmark.slurm({ loadStallSeconds: 10 }), { behaviour });
    expect(failure).toMatchObject({ process: name, cause: expect.stringContaining('a first generation') });
  });

  test('shows the log with an error when the first generation hangs', async () => {
    const log = 'ERROR 03-04 10:20:30 [kv.py:9] Failed to connect to bootstrap server';
    const behaviour = [
      { on: 'router', log: 'ERROR the request is slow' },
      { on: 'decode', stuckAfterRequests: 0, log },
    ];
    const { failure } = await runOnceStarted(twoNodes().slurm(stalling), { behaviour });
    expect(failure).toMatchObject({ process: 'decode_w0', phase: 'frontend' });
    expect(failure!.cause).toMatch(/a first generation.*Failed to connect to bootstrap server$/);
  });

  test('names the worker that has not registered with Dynamo', async () => {
    const benchmark = twoNodes()
      .disagg({ prefill: tp8, decode: tp4.workers(2) })
      .frontend('dynamo', dynamo);
    const commands = { 'dynamo.frontend': dynamoFrontend, 'dynamo.sglang': dynamoWorker };
    const { failure } = await runOnceStarted(benchmark.slurm(stalling), { commands });
    expect(failure).toMatchObject({ process: 'decode_w1', role: 'decode', phase: 'frontend' });
  });
});

describe.concurrent('the folders of etcd, NATS and nginx', () => {
  const commands = { 'dynamo.frontend': dynamoFrontend, 'dynamo.sglang': 'sleep 600' };
  const waitsIn = (job: Job, phase: string) =>
    until(() => {
      const { state, phases, failure } = job.status;
      expect(state, failure?.cause).toBe('running');
      return phases.at(-1).name === phase;
    });
  const started = (job: Job) => expect.poll(() => job.status, { timeout: 120_000 }).toBeDefined();
  const prefixOf = (job: Job) => /"(\/tmp\/.*)-nats"/.exec(job.read('logs/nats.conf'))![1]!;
  const foldersOf = (job: Job) =>
    readdirSync('/tmp')
      .map((name) => `/tmp/${name}`)
      .filter((path) => path.startsWith(prefixOf(job)));

  test('differ between clusters with the same job id, and go when the job is cancelled or fails', async () => {
    const benchmark = oneNode().frontend('dynamo', dynamo);
    // Each worker needs its own etcd to answer, and then waits to be told to fail.
    const asking = `"$STAND_IN_PYTHON" -Sc 'import sys, urllib.request as web; web.urlretrieve(sys.argv[1], "etcd-answer")' \\
      "$ETCD_ENDPOINTS/health"; until [[ -e fail ]]; do sleep 0.1; done; exit 1`;
    const jobs = await Promise.all(
      twins.map((twin) => twin.submit(benchmark, { commands: { ...commands, 'dynamo.sglang': asking } })),
    );
    const [cancelled, failing] = jobs;
    expect(cancelled.id).toBe(failing.id);
    for (const job of jobs) {
      await started(job);
      await expect.poll(() => job.read('etcd-answer'), { timeout: 120_000 }).toContain('"health":"true"');
      expect(foldersOf(job)).toHaveLength(2);
      expect(existsSync(`${prefixOf(job)}-etcd/member`)).toBe(true);
    }
    await twinSlurms[0].run('scancel', [cancelled.id]);
    expect((await twins[0].ended(cancelled)).state).toBe('cancelled');
    expect(jobs.map((job) => foldersOf(job).length)).toEqual([0, 2]);
    writeFiles(failing.folder, { fail: '' });
    expect((await twins[1].ended(failing)).state).toBe('failed');
    expect(foldersOf(failing)).toEqual([]);
  });

  test('go even when their process ignores SIGTERM', async () => {
    const benchmark = twoNodes().frontend('dynamo', { ...dynamo, nginx: { replicas: 1 } });
    const stubborn = { ...commands, 'dynamo.sglang': dynamoWorker, nginx: `trap '' TERM; echo Started.; sleep 600` };
    const job = await submit(benchmark.slurm({ readySeconds: 120 }), { commands: stubborn });
    await started(job);
    await waitsIn(job, 'nginx');
    await until(() => job.files('logs/nginx.out').length > 0 && job.read('logs/nginx.out').includes('Started.'));
    expect(foldersOf(job)).toHaveLength(3);
    await slurm.run('scancel', [job.id]);
    await ended(job);
    expect(foldersOf(job)).toEqual([]);
  });
});
