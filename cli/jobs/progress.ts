import { searchOf, type Stage } from '../../dsl/schema/stage.js';
import { isOutcomeOf } from '../../results/result.js';
import { answersOf, type Job, stagesOf } from './job.js';
import type { Sighting } from './observer.js';
import { probeNews } from './probe-news.js';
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
  readonly #stages = new Map<Job, readonly Stage[]>();

  show(sightings: readonly Sighting[], summary: string): void {
    this.clear();
    const elapsed = clock((Date.now() - this.#began) / 1000);
    for (const { job, state, detail, points } of sightings) {
      const prefix = `${job.id} ${job.name}:`;
      const news = this.#verdicts(job, points)
        .map((verdict) => `${prefix} ${verdict}`)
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

  /** That a probe passed says only that it was measured, so its line is the search's verdict on it. */
  #verdicts(job: Job, points: Sighting['points']): string[] {
    // Until a job has points, its folder may be that of an earlier one with the same id.
    if (points.length === 0) return [];
    if (!this.#stages.get(job)?.length) this.#stages.set(job, stagesOf(job));
    const searches = this.#stages.get(job)!.filter(searchOf);
    const own = points.filter(
      (point) =>
        point.status === 'failed' ||
        (point.status === 'passed' && !searches.some((stage) => isOutcomeOf(point, stage, point.conc))),
    );
    return [
      ...searches.flatMap((stage) => probeNews(job.folder, stage)),
      ...own.map((point) => `${pointName(point)} ${point.status}${point.cause ? `: ${point.cause}` : ''}`),
    ];
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
