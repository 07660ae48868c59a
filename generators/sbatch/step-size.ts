/** The library hands srun a step's variables and command as one argument, and Linux limits the length of each. */
import { sum } from '../../dsl/data.js';
import type { TextEnv } from '../../dsl/launch/launch.js';
import { partsOf, type Ref, type Text } from '../../dsl/launch/text.js';
import { Problem } from '../../dsl/problem.js';

const limitBytes = 128 * 1024;
/** For the task wrapper, its options and the variables that the job adds. */
const wrapperBytes = 2048;
/** Room for what only the job knows. */
const refBytes: Record<Ref['ref'], number> = {
  address: 15,
  host: 64,
  jobId: 10,
  temp: 40,
  logs: 256,
  runtime: 256,
  project: 256,
};

/** At worst, bash spells a quote or a byte outside printable ASCII with four characters, and a backslash with two. */
function quotedBytes(literal: string): number {
  if (!/[^ -&(-~]/.test(literal)) return literal.length;
  const escaped = Buffer.byteLength(literal.replace(/[ -&(-~]/g, ''));
  const backslashes = /[^ -~]/.test(literal) ? literal.split('\\').length - 1 : 0;
  return Buffer.byteLength(literal) + 3 * escaped + backslashes;
}

/** With its two quotes and a space. */
const bytesOf = (word: Text): number =>
  3 + sum(partsOf(word).map((part) => (typeof part === 'string' ? quotedBytes(part) : refBytes[part.ref])));

const kibibytes = (bytes: number): string => `${Math.ceil(bytes / 1024)} KiB`;

function startOf(word: Text): string {
  const literals = partsOf(word).filter((part) => typeof part === 'string');
  return JSON.stringify(literals.join('').slice(0, 30));
}

export function requireStepFits(name: string, envs: readonly TextEnv[], command: readonly Text[]): void {
  const variables = envs.flatMap((env) => Object.entries(env).map(([key, value]) => [`${key}=`, ...partsOf(value)]));
  const all = [...variables, ...command];
  const total = wrapperBytes + sum(all.map(bytesOf));
  if (total < limitBytes) return;
  const longest = all.reduce((a, b) => (bytesOf(b) > bytesOf(a) ? b : a));
  throw new Problem(
    'step-size',
    `The flags and variables of ${name} take about ${kibibytes(total)} once quoted, and Linux allows a step ` +
      `${kibibytes(limitBytes)}. The longest is ${kibibytes(bytesOf(longest))}, and starts ${startOf(longest)}. ` +
      'Put long values in a file, mount it and pass its path.',
  );
}
