/** The list of one command's jobs, by which a running job finds those that it may release, cancel or steer. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { awaitedFrom } from './after.js';
import type { Job } from '../job.js';
import type { Snapshot } from '../snapshot.js';

export class Siblings {
  readonly #name = `${randomUUID().slice(0, 8)}.jsonl`;

  /** The job's line is begun before `launch` looks at its canary, so that a canary which ends meanwhile waits for it. */
  async enlist({ folder, runs }: Snapshot, launch: () => Promise<Job>): Promise<Job> {
    const list = join(runs, '.siblings', this.#name);
    mkdirSync(dirname(list), { recursive: true });
    appendFileSync(list, ' ');
    symlinkSync(relative(folder, list), join(folder, 'siblings.jsonl'));
    let line = '';
    try {
      const job = await launch();
      line = JSON.stringify(awaitedFrom(runs, { job, as: 'canary' }));
      return job;
    } finally {
      appendFileSync(list, `${line}\n`);
    }
  }
}
