import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { GeneratedFile } from '../../generators/file.js';
import type { Cache } from './cache.js';
import { isJobScript, shellcheck } from './shellcheck.js';
import type { ShellCheck } from './shellcheck-binary.js';

/** Small, since the full check waits for the batches that have begun. */
const batchSize = 8;

export interface HeadStart {
  readonly add: (files: readonly GeneratedFile[]) => void;
  /** Waits for the batches that have begun, and begins no more. */
  readonly end: () => Promise<void>;
  readonly passed: ReadonlySet<GeneratedFile>;
}

/** ShellChecks scripts on the spare cores while others are being rendered. It leaves every failure to the full check. */
export function headStart(tool: ShellCheck, cache: Cache): HeadStart {
  const limit = pLimit(Math.max(availableParallelism() - 1, 1));
  const passed = new Set<GeneratedFile>();
  const waiting: GeneratedFile[] = [];
  const turns: Promise<unknown>[] = [];
  const turn = async (): Promise<void> => {
    if (waiting.length < batchSize) return;
    const scripts = waiting.splice(0, batchSize);
    if ((await shellcheck(tool, scripts, cache, 1)).length === 0) for (const script of scripts) passed.add(script);
  };
  return {
    add(files) {
      waiting.push(...files.filter(isJobScript));
      turns.push(limit(turn).catch(() => undefined));
    },
    async end() {
      waiting.length = 0;
      await Promise.all(turns);
    },
    passed,
  };
}
