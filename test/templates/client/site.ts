import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Benchmark, cluster, defineCluster, defineModel, tp8 } from 'benchsmith';
import { execa, execaSync } from 'execa';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished } from 'vitest';
import { clientSteps } from '../../../dsl/clients/index.js';
import type { WorkerProbe } from '../../../dsl/launch/launch.js';
import { partsOf, type Text } from '../../../dsl/launch/text.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { type Behaviour, standInFolder, type StandInRecord } from '../../cluster/support/stand-ins.js';
import { sandbox } from '../../support/sandbox.js';
import { runtime } from '../job/python.js';

export const model = defineModel({ id: 'lab/model', prefix: 'lab', precision: 'fp8', thresholds: { gsm8k: 0.9 } });
const gpu = { type: 'h200', vendor: 'nvidia', perNode: 8 } as const;

/** A cluster without containers, so that the scripts can run straight from their steps. */
export function lab(paths: { inferencex?: string; datasets?: Record<string, string> } = { inferencex: './ix' }) {
  const facts = { name: 'lab', gpu, dramMib: 1_471_356, containers: 'none', paths } as const;
  return cluster(defineCluster(facts)).model(model).engine('sglang');
}
export const served = (paths?: Parameters<typeof lab>[0]) => lab(paths).agg(tp8);

/** A Python file that runs one of the recording stand-ins. */
export function standIn(file: string) {
  const folder = JSON.stringify(standInFolder);
  return `import runpy, sys\nsys.path.insert(0, ${folder})\nsys.argv.insert(1, "stand-in")\nrunpy.run_path(${folder} + "/${file}")\n`;
}

type Answers = Record<string, (body: Record<string, string>) => unknown>;

/** The scripts know no engine, so these need not be any engine's. */
const probes: WorkerProbe[] = [
  { label: 'queue drained', path: '/drained' },
  { label: 'cache flushed', path: '/flush_cache', body: {}, expect: { contains: 'Cache flushed' } },
];

export const sha256 = expect.stringMatching(/^[0-9a-f]{64}$/);

/** The server below has no counters. */
export const unproven = {
  verdict: 'not proven',
  why: expect.stringMatching(/^The counters of agg_w0 could not be read: status 404 from \S+\/metrics\.$/),
  requests: {},
};

/** Stands in for a ready server. An answer of `undefined` is a 404, and a number is a status. */
async function standInServer(overrides: Answers) {
  const answers: Answers = {
    '/v1/models': () => ({ data: [{ id: 'served name' }] }),
    '/v1/completions': () => ({}),
    '/drained': () => ({}),
    '/flush_cache': () => 'Cache flushed',
    ...overrides,
  };
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    requests.push(request.url!);
    const answer = answers[request.url!]?.(JSON.parse((await text(request)) || '{}'));
    response
      .writeHead(answer === undefined ? 404 : typeof answer === 'number' ? answer : 200)
      .end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { port: String((server.address() as AddressInfo).port), requests };
}

let interpreter: string | undefined;

/** A bare environment. Python starts several times for each point, and shims and site packages slow every start. */
function barePython() {
  interpreter ??= realpathSync(execaSync('python3', ['-c', 'import sys; print(sys.executable)']).stdout);
  const settings = `home = ${dirname(interpreter)}\ninclude-system-site-packages = false\n`;
  const bin = join(sandbox({ 'pyvenv.cfg': settings, 'bin/.keep': '' }), 'bin');
  symlinkSync(interpreter, join(bin, 'python3'));
  return bin;
}

interface Options {
  readonly files?: Record<string, string>;
  readonly answers?: Answers;
  readonly behaviour?: Behaviour[];
  /** `$ROOT` stands for the project's folder, and `$PORT` for the server's. */
  readonly env?: Record<string, string>;
}

/** Runs the steps of a benchmark's last allocation in turn, with only their own variables and the launcher's. */
export async function runSteps(benchmark: Benchmark, { files, answers = {}, behaviour = [], env = {} }: Options = {}) {
  const root = sandbox({ 'records.jsonl': '', 'tmp/.keep': '', ...files });
  const logs = join(root, 'logs');
  const { port, requests } = await standInServer(answers);
  const places: Record<string, string> = { project: root, logs, runtime };
  const word = (value: Text) =>
    partsOf(value)
      .map((part) => (typeof part === 'string' ? part : places[part.ref]))
      .join('');
  const launcher = {
    PATH: `${barePython()}:${process.env.PATH}`,
    TMPDIR: join(root, 'tmp'),
    SRT_FRONTEND_HOST: '127.0.0.1',
    SRT_FRONTEND_PORT: port,
    SRT_AGG_ENDPOINTS: `127.0.0.1:${port}`,
    STAND_IN_RECORDS: join(root, 'records.jsonl'),
    STAND_IN_SETTINGS: JSON.stringify(behaviour),
  };
  let [exitCode, output] = [0, ''];
  for (const step of clientSteps(resolve(benchmark).at(-1)!)) {
    if (exitCode !== 0) break;
    const variables = Object.entries({ ...launcher, ...step.env, WORKER_PROBES: JSON.stringify(probes), ...env });
    const [command, ...args] = step.command.map(word);
    const result = await execa(command!, args, {
      env: Object.fromEntries(
        variables.map(([name, value]) => [name, word(value).replaceAll('$ROOT', root).replaceAll('$PORT', port)]),
      ),
      extendEnv: false,
      stdin: 'ignore',
      all: true,
      reject: false,
    });
    [exitCode, output] = [result.exitCode!, output + result.all];
  }
  const lines = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);
  const list = (pattern: string, cwd = logs) => globSync(pattern, { cwd, dot: true }).sort();
  return {
    root,
    exitCode,
    output,
    requests,
    list,
    json: (path: string) => JSON.parse(readFileSync(join(logs, path), 'utf8')),
    outcomes: lines(join(logs, 'outcomes.jsonl')).map((line) => JSON.parse(line)),
    started: lines(launcher.STAND_IN_RECORDS).map((line): StandInRecord => JSON.parse(line)),
  };
}
