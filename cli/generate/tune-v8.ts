import { setFlagsFromString } from 'node:v8';
import { manyFiles } from './recipe-files.js';

/** By Node.js release, since V8 renames its flags and complains of an unknown one. */
const optimiseLater: Readonly<Record<number, string>> = {
  20: '--interrupt-budget=1000000',
  22: '--invocation-count-for-turbofan=24000',
  24: '--invocation-count-for-turbofan=24000',
};

/** Suits V8 to a project of this many recipe files. No result depends on it. */
export function tuneV8(files: number): void {
  // The optimising compiler would take a quarter of the CPU time, in a run too short to repay it.
  const flag = optimiseLater[parseInt(process.versions.node)];
  if (flag) setFlagsFromString(flag);
  // A large project's heap would grow to several times its live data before being collected.
  if (files > manyFiles) setFlagsFromString('--heap-growing-percent=50');
}
