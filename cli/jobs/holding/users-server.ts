/** `run --url`: this machine runs the stages, against a server of which only the address is known. */
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { engines } from '../../../dsl/engines/index.js';
import type { WorkerProbe } from '../../../dsl/launch/launch.js';
import { packagePath } from '../../../dsl/package-path.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { isMeasured } from '../../../dsl/schema/stage.js';
import { isReplay } from '../../../dsl/sweeps.js';
import { projectOf, runsOf } from '../find-jobs.js';
import { onThisMachine, requireClients } from './on-this-machine.js';
import { addRequest, recordRun } from '../requests.js';
import type { Servers } from './servers.js';
import { takeTurn } from './url-turn.js';

const requestsFolder = '.url';
const answerSeconds = 5;
/** A flush is refused for a moment after the last request, and an absent page for good. */
const probeSeconds = 1;

/** Unlike `fetch`, this takes any port. */
function ask(page: string): Promise<IncomingMessage> {
  const options = { agent: false, signal: AbortSignal.timeout(answerSeconds * 1000) };
  return new Promise((resolve, reject) => get(page, options, resolve).on('error', reject));
}

/** The clients ask for the benchmark's model if it is among these, and otherwise for the first. */
async function servedModels(url: string): Promise<unknown[]> {
  const page = `${url}/v1/models`;
  const response = await ask(page).catch(({ code }: NodeJS.ErrnoException) => {
    const why = code === 'ABORT_ERR' ? `no reply in ${answerSeconds} seconds` : code;
    const remedy = 'Start the server, wait until it has loaded, and check the address.';
    throw new Problem('no-server', `Nothing answers at ${url} (${why}). ${remedy}`);
  });
  const listing = (await json(response).catch(() => undefined)) as { data?: { id?: unknown }[] } | undefined;
  const [ids, status] = [Array.from(listing?.data ?? [], (each) => each?.id), response.statusCode];
  if (status === 200 && typeof ids[0] === 'string') return ids;
  throw new Problem(
    'no-server',
    `${page} ${status === 200 ? 'lists no model' : `answers with status ${status}`}. ` +
      'Give the address of an OpenAI-compatible server that has loaded, and that asks for no key.',
  );
}

/** Asked as the client will ask. A queue that is not empty yet still shows that the page is there. */
async function offers(url: string, probe: WorkerProbe): Promise<boolean> {
  const args = ['--timeout', String(probeSeconds), '--endpoints', new URL(url).host];
  const probes = JSON.stringify([{ ...probe, optional: false }]);
  const program = packagePath('templates', 'runtime', 'probe.py');
  const { failed, stderr } = await execa('python3', ['-B', program, ...args, probes], { reject: false });
  return !failed || / counts \S+$/.test(stderr);
}

async function withPages(url: string, allocation: Allocation): Promise<Allocation> {
  const { name, deployment, stages } = allocation;
  const probes = engines[deployment.engine].workerProbes(deployment);
  const answers = await Promise.all(probes.map((probe) => offers(url, probe)));
  const offered = probes.filter((_, index) => answers[index]);
  if (stages.some(isMeasured) && !offered.some(({ body }) => body)) {
    const risk = `If it caches prefixes, ${name} will find earlier prompts there, and its results will look too fast.`;
    // A replay is meant to use the cache.
    const remedy = stages.some(isReplay)
      ? 'Restart the server before each point.'
      : "Turn the server's prefix cache off.";
    const flush = engines[deployment.engine].flushRemedy?.(deployment);
    console.error(
      `Warning: The cache of ${url} is not flushed between points. ${risk} ${remedy}${flush ? ` Or: ${flush}` : ''}`,
    );
  }
  return { ...allocation, server: { url, pages: offered.map(({ path }) => path) } };
}

export function usersServer(url: string, out: string): Servers {
  let turn: number | undefined;
  return {
    adapted(allocation, choice) {
      const namesClient = choice.specOf(allocation).layers.some(({ settings }) => Object(settings.fixedSeq).client);
      return [{ ...onThisMachine(allocation, projectOf(out), namesClient), server: { url, pages: [] } }];
    },

    async prepare(allocations) {
      allocations.forEach(requireClients);
      if (allocations.length === 0) return [];
      const served = await servedModels(url);
      for (const id of new Set(allocations.map(({ model }) => model.id))) {
        if (!served.includes(id))
          console.error(`Warning: ${url} serves ${JSON.stringify(served[0])}, and the results will say ${id}.`);
      }
      // Asking for the pages flushes the cache, which a busy server would also refuse.
      turn = await takeTurn(join(runsOf(out, allocations[0]!), requestsFolder), url);
      return Promise.all(allocations.map((allocation) => withPages(url, allocation)));
    },

    start(snapshot, overrides) {
      const {
        folder,
        file,
        runs,
        project,
        allocation: { name },
      } = snapshot;
      const request = addRequest(join(runs, requestsFolder), file);
      const jobId = `url.${basename(request)}`;
      const output = openSync(join(folder, 'run.out'), 'w');
      // Detached, so that Ctrl-C stops it in order and not all at once. It keeps the turn if this command is killed.
      const { pid } = spawn('bash', [join(folder, 'runtime/job/url.sh'), jobId, request], {
        cwd: project,
        detached: true,
        stdio: [turn, output, output],
      }).on('error', () => undefined);
      closeSync(output);
      if (pid === undefined)
        throw new Problem('missing-program', 'bash is not on the PATH. Install Bash 4.4 or later.');
      return recordRun(folder, request, { jobId, name, jobName: name, overrides, process: { host: hostname(), pid } });
    },
  };
}
