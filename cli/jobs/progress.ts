import { answersOf, type Job } from './job.js';
import type { Sighting } from './observer.js';
import { pointName } from './state.js';

/** `1:02:03`. */
export function clock(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const pad = (value: number): string => String(value % 60).padStart(2, '0');
  return `${Math.floor(whole / 3600)}:${pad(Math.floor(whole / 60))}:${pad(whole)}`;
}

/** Prints each piece of news once. A terminal also gets a running total on its last line. */
export class Progress {
  readonly #began = Date.now();
  readonly #states = new Map<Job, string>();
  readonly #points = new Set<string>();

  show(sightings: readonly Sighting[], summary: string): void {
    this.clear();
    const elapsed = clock((Date.now() - this.#began) / 1000);
    for (const { job, state, detail, points } of sightings) {
      const prefix = `${job.id} ${job.name}:`;
      const news = points
        .filter(({ status }) => status === 'passed' || status === 'failed')
        .map((point) => `${prefix} ${pointName(point)} ${point.status}${point.cause ? `: ${point.cause}` : ''}`)
        .filter((line) => !this.#points.has(line));
      news.forEach((line) => this.#points.add(line));
      const now = `${prefix} ${state}${detail && `, ${detail}`}`;
      if (this.#states.get(job) !== now)
        news.push(now, ...(state === 'passed' ? answersOf(job).map((answer) => `${prefix} ${answer}`) : []));
      this.#states.set(job, now);
      for (const line of news) console.error(`[${elapsed}] ${line}`);
    }
    if (process.stderr.isTTY) process.stderr.write(`[${elapsed}] ${summary}`.slice(0, process.stderr.columns - 1));
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
