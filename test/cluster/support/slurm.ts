/**
 * The test cluster: a login node with the controller, and compute nodes whose GPUs are only names. Each node has its own
 * host name, address, ports, /local and /dev/shm. The cluster has its own root folder, so a test can make /it-share
 * without touching the machine. It is removed when the test process ends, even after `kill -9`.
 *
 * Beside this file, project.ts puts generated files on a cluster that has what they expect, job.ts reads a job's state
 * and run folder, and stand-ins.ts chooses the programs to replace and their faults.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { repository } from '../../support/requirements.js';
import { Job } from './job.js';
import { bashRelease, defaultOptions, slurmFiles, slurmRelease, type SlurmOptions } from './slurm-config.js';
import { standInFolder, type StandInOptions, standInScripts } from './stand-ins.js';
import { pathWithTools, toolsBin } from './tools.js';

export interface ExecOptions extends StandInOptions {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Default: the login node. */
  readonly node?: string;
  /** Start a process group, so that a test can signal all of it as a terminal does. */
  readonly detached?: boolean;
}

const programs = [dirname(toolsBin), dirname(dirname(process.execPath))];
const newerSlurm = slurmRelease === '24.11' ? join(dirname(toolsBin), 'slurm') : '';
const olderBash = bashRelease === '4.4' ? join(dirname(toolsBin), 'bash4/bin/bash') : '';

/** A throwaway real Slurm cluster, wholly inside namespaces of its own, so any number can run side by side. */
export class Slurm {
  #root = '';
  #pid = '';
  #commandFolders = 0;
  #stop = async (): Promise<void> => {};

  async start(given: SlurmOptions = {}): Promise<this> {
    const options = { ...defaultOptions, ...given };
    const { nodes, accounting } = options;
    const files = slurmFiles(options);
    this.#root = realpathSync(mkdtempSync(join(tmpdir(), 'benchsmith-slurm-')));
    for (const [name, content] of Object.entries(files)) this.write(`/slurm/${name}`, content);
    this.write('/stand-ins/records.jsonl', '');
    const shared = outermost([tmpdir(), homedir(), dirname(repository), join(repository, 'node_modules'), ...programs]);
    const script = join(repository, 'test/cluster/support/site/start.sh');
    // Detached, so that Ctrl-C cannot interrupt its cleaning up. It ends when its input closes.
    const site = spawn('bash', [script, this.#root, `${nodes}`, `${accounting}`, newerSlurm, olderBash, ...shared], {
      detached: true,
      env: { PATH: pathWithTools },
    });
    const [ended, errors] = [once(site, 'exit'), text(site.stderr)];
    this.#stop = async () => {
      site.stdin.end();
      await ended;
    };
    const [pid] = await Promise.race([once(site.stdout, 'data'), ended.then(() => [])]);
    if (!pid) throw new Error(`The test cluster did not start. It needs root or user namespaces.\n${await errors}`);
    this.#pid = String(pid).trim();
    return this;
  }

  stop(): Promise<void> {
    return this.#stop();
  }

  /** `run('slurmctld')` starts it again. */
  async stopController(): Promise<void> {
    await this.run('bash', ['-c', 'pid=$(</slurm/slurmctld.pid); kill $pid; tail --pid=$pid -s 0.1 -f /dev/null']);
  }

  /** Where one of the cluster's own paths is on this machine. `/local/x` of node2 is `/nodes/node2/x`. */
  path(inside: string): string {
    return join(this.#root, inside);
  }

  /** Like `path`, for what the login node has mounted: `/proc`, and `/scratch`, a small shared disk that a test can fill. */
  live(inside: string): string {
    return `/proc/${this.#pid}/root${inside}`;
  }

  /** Writes a file that only the cluster sees, such as `/it-share/x`. It also sees the checkout and temporary folders. */
  write(inside: string, content: string | Uint8Array, mode = 0o644): void {
    mkdirSync(dirname(this.path(inside)), { recursive: true });
    writeFileSync(this.path(inside), content, { mode });
  }

  /** Runs a command on one of the cluster's hosts. A non-zero exit is returned, not thrown. */
  exec(command: string, args: readonly string[] = [], options: ExecOptions = {}) {
    const { cwd = '/', env, node, detached, behaviour = [] } = options;
    const commands = this.#install(options);
    const asUser = process.getuid?.() === 0 ? [] : ['--user', '--preserve-credentials'];
    const login = ['--target', this.#pid, ...asUser, '--pid', '--net', '--mount', '--uts', '--ipc'];
    const host = node ? ['nsenter', '--target', this.#hostOf(node), '--net', '--uts', '--mount'] : [];
    return execa('nsenter', [...login, ...host, 'env', '--chdir', cwd, command, ...args], {
      reject: false,
      detached,
      extendEnv: false,
      env: {
        HOME: homedir(),
        LANG: 'C.UTF-8',
        SHLVL: '1', // Or Bash takes the socket on its input for a remote login, and reads ~/.bashrc.
        TMPDIR: '/var/tmp',
        SLURM_CONF: '/slurm/slurm.conf',
        PATH: [commands, `${standInFolder}/bin`, toolsBin, dirname(process.execPath), '/usr/sbin:/usr/bin'].join(':'),
        STAND_IN_COMMANDS: commands,
        STAND_IN_PROGRAMS: [...programs, standInFolder].join(':'),
        STAND_IN_PYTHON: `${toolsBin}/python3`,
        STAND_IN_SETTINGS: JSON.stringify(behaviour),
        ...env,
      },
    });
  }

  /** Like `exec`, but throws on failure and returns the output. */
  async run(command: string, args: readonly string[] = [], options: ExecOptions = {}): Promise<string> {
    const result = await this.exec(command, args, options);
    if (result.failed) throw new Error(`${command} ${args.join(' ')} failed:\n${result.stderr}\n${result.stdout}`);
    return result.stdout;
  }

  /** Submits with plain sbatch. `runs` is where the job will make its folder. */
  async sbatch(args: readonly string[], runs: string, options: ExecOptions = {}): Promise<Job> {
    return new Job(this, await this.run('sbatch', ['--parsable', ...args], options), runs);
  }

  /** The command lines of everything that jobs have left running, on any node. */
  async leftovers(job = '.*'): Promise<string[]> {
    const script = `grep -lsz '^SLURM_JOB_ID=${job}$' /proc/[0-9]*/environ | while read -r file; do
      tr '\\0' ' ' <"\${file%environ}cmdline" && echo; done; true`;
    return (await this.run('bash', ['-c', script])).split('\n').filter(Boolean);
  }

  /** The containers' roots that are unpacked now, such as `node2/enroot/pyxis_7.1`. */
  containerRoots(job?: string): string[] {
    const options = { cwd: this.path('/nodes'), onlyDirectories: true, expandDirectories: false };
    return globSync(`*/enroot/pyxis_${job ? `${job}.` : ''}*`, options).map((root) => root.slice(0, -1));
  }

  #hostOf(node: string): string {
    return readFileSync(this.path(`/slurm/${node}.host`), 'utf8').trim();
  }

  #install(options: StandInOptions): string {
    const folder = `/stand-ins/commands-${this.#commandFolders++}`;
    for (const [name, script] of standInScripts(options)) this.write(`${folder}/${name}`, script, 0o755);
    return folder;
  }
}

function outermost(paths: readonly string[]): string[] {
  const real = [...new Set(paths.map((path) => realpathSync(path)))].filter((path) => !/^\/(usr(\/|$)|$)/.test(path));
  return real.filter((path) => !real.some((other) => path.startsWith(`${other}/`)));
}
