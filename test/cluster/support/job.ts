import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { hasEnded } from '../../../cli/jobs/slurm.js';
import type { Slurm } from './slurm.js';
import type { StandInRecord } from './stand-ins.js';

export async function until(condition: () => unknown, intervalMs = 50): Promise<void> {
  while (!(await condition())) await sleep(intervalMs);
}

let polling = 0;

/** Like `until`, for a condition that runs a Slurm command. All such waits share five a second, to spare the jobs' CPU. */
async function untilSlurm(condition: () => Promise<boolean>): Promise<void> {
  polling++;
  try {
    while (!(await condition())) await sleep(200 * polling);
  } finally {
    polling--;
  }
}

/** A job on the test cluster. What it has written can be read while it runs. */
export class Job {
  /** Slurm's verdict, once `wait` has returned. */
  state = 'PENDING';
  exitCode = NaN;
  #outputFile = '';

  constructor(
    private readonly slurm: Slurm,
    readonly id: string,
    private readonly runs: string,
  ) {}

  async wait(): Promise<this> {
    await untilSlurm(async () => {
      const shown = await this.slurm.run('scontrol', ['show', 'job', this.id]);
      this.state = /JobState=(\w+)/.exec(shown)![1]!;
      this.exitCode = Number(/ExitCode=(\d+)/.exec(shown)![1]);
      this.#outputFile = /StdOut=(.*)/.exec(shown)![1]!.replaceAll('%x', /JobName=(.*)/.exec(shown)![1]!);
      return hasEnded(this.state);
    });
    return this;
  }

  /** Waits until a stand-in has done something, such as `{ kind: 'client' }`. */
  async reached(wanted: Partial<Pick<StandInRecord, 'event' | 'kind' | 'node' | 'program'>>): Promise<void> {
    const fields = Object.entries(wanted) as [keyof StandInRecord, string][];
    const seen = () => this.events.some((record) => fields.every(([key, value]) => record[key] === value));
    await this.until(JSON.stringify(wanted), seen);
  }

  /** Throws if the job ends first. */
  async until(what: string, seen: () => unknown): Promise<void> {
    await untilSlurm(async () => {
      const state = await this.slurm.run('squeue', ['--noheader', '--states=all', '--format=%T', '--jobs', this.id]);
      if (seen() || !hasEnded(state.split('\n')[0]!)) return Boolean(seen());
      throw new Error(`Job ${this.id} ended before ${what}:\n${(await this.wait()).output}`);
    });
  }

  /** The run folder. */
  get folder(): string {
    const name = existsSync(this.runs) && readdirSync(this.runs).find((each) => each.startsWith(`${this.id}-`));
    if (!name) throw new Error(`Job ${this.id} made no folder in ${this.runs}.`);
    return join(this.runs, name);
  }

  /** The batch script's own output, once `wait` has returned. */
  get output(): string {
    if (existsSync(this.#outputFile)) return readFileSync(this.#outputFile, 'utf8');
    return this.read('job.log');
  }

  get status() {
    return this.json('status.json');
  }

  /** Paths in the run folder that match a glob. */
  files(pattern = '**'): string[] {
    return globSync(pattern, { cwd: this.folder }).sort();
  }

  /** The text of the files in the run folder that match a glob. */
  read(pattern: string): string {
    const found = this.files(pattern);
    if (found.length === 0) throw new Error(`No ${pattern} among:\n${this.files().join('\n')}`);
    return found.map((file) => readFileSync(join(this.folder, file), 'utf8')).join('');
  }

  json(pattern: string) {
    return JSON.parse(this.read(pattern));
  }

  /** All that the stand-ins did, in order. */
  get events(): StandInRecord[] {
    const lines = readFileSync(this.slurm.path('/stand-ins/records.jsonl'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line) as StandInRecord).filter(({ job }) => job === this.id);
  }

  /** Each stand-in that started, with its node, argv and env. */
  get records(): StandInRecord[] {
    return this.events.filter(({ event }) => event === 'start');
  }
}
