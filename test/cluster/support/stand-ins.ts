import { join } from 'node:path';
import { repository } from '../../support/requirements.js';
import { toolsBin } from './tools.js';

export const standInFolder = join(repository, 'test/cluster/stand-ins');

/** The commands, Python modules and scripts that each stand-in replaces, with the file that does it. */
const replaced = {
  engine: {
    'sglang.launch_server': 'engine.py',
    vllm: 'engine.py',
    'trtllm-serve': 'engine.py',
    'atom.entrypoints.openai_server': 'engine.py',
    atomesh: 'engine.py',
    'llama-server': 'engine.py',
    'trtllm-llmapi-launch': 'mpi_launcher.py',
  },
  router: { 'sglang_router.launch_router': 'engine.py', 'vllm-router': 'engine.py' },
  client: { 'benchmark_serving.py': 'client.py', 'infx.bench_serving.benchmark_serving': 'client.py' },
  harness: { lm_eval: 'harness.py' },
};

export type StandIn = keyof typeof replaced;

/** How stand-ins behave. Later entries win. */
export interface Behaviour {
  /** A stand-in (`engine`), a program, a node (`node2`), a step (`decode_w1`) or an SGLang role (`decode`). Default: all. */
  readonly on?: string;
  /** An engine exits with this once loaded, or after `exitAfterRequests`; a client or harness at its end. */
  readonly exitCode?: number;

  /** Engine: how long it takes to listen, and the line that it prints first. */
  readonly loadSeconds?: number;
  readonly log?: string;
  /** Engine: the kernels that it needs to start, and how long it compiles each one that its cache lacks. */
  readonly kernels?: readonly string[];
  readonly compileSeconds?: number;
  /** Engine: the generations, counted from 1, that each need one more variant of the last of those, and how long it takes. */
  readonly compilesAt?: readonly number[];
  readonly variantSeconds?: number;
  /** Engine: serve this many generations, then exit on the next, or answer 503 from then on. */
  readonly exitAfterRequests?: number;
  readonly failAfterRequests?: number;
  /** Engine: serve this many generations, then answer nothing at all, or only its other pages. It prints `log` again. */
  readonly hangAfterRequests?: number;
  readonly stuckAfterRequests?: number;
  /** Engine: end every nth stream after two tokens, with an error event under status 200, as SGLang does. */
  readonly abortEvery?: number;
  /** Engine: stream only this many tokens of each answer, but count them all. */
  readonly streamedTokens?: number;
  readonly healthStatus?: number;
  readonly flushStatus?: number;
  readonly ttftMs?: number;
  readonly tpotMs?: number;
  /** Engine: the text of every answer, which may be empty. Harness: that of one of two. */
  readonly reply?: string;
  /** Engine: report a running request for this long after each generation. */
  readonly busySeconds?: number;
  /** Engine: its profiler starts and stops, but writes nothing. */
  readonly noTrace?: boolean;
  readonly ignoreTerm?: boolean;
  /** Engine: start a child process that never ends. */
  readonly child?: boolean;
  /** Engine or client: report this many times the prompt's tokens. An engine counts bytes. */
  readonly promptTokenFactor?: number;

  /** Client: behave as told only at this concurrency. */
  readonly conc?: number;
  readonly failedRequests?: number;
  readonly outputTokens?: number;
  /** Client: each user adds this to the time per token, and half of the requests fail above this concurrency. */
  readonly tpotMsPerUser?: number;
  readonly rejectAbove?: number;
  /** Client: never end above this concurrency. */
  readonly hangAbove?: number;
  /** Client or harness: how long it runs, and whether it writes nothing. */
  readonly seconds?: number;
  readonly noResult?: boolean;
  /** Harness. Default: 1. */
  readonly score?: number;
}

export interface StandInOptions {
  /** Default: none, so the real programs run. */
  readonly standIns?: readonly StandIn[];
  readonly behaviour?: readonly Behaviour[];
  /** Bash that replaces a command, a Python module or a script, by name. `$STAND_IN_PYTHON` is the real Python. */
  readonly commands?: Readonly<Record<string, string>>;
}

/** Something that a stand-in did. Only `start` has `kind`, `argv` and `env`. */
export interface StandInRecord {
  readonly event: 'start' | 'listening' | 'generation' | 'flush' | 'compile' | 'exit';
  readonly job: string;
  readonly program: string;
  readonly node: string;
  /** Unix seconds. */
  readonly time: number;
  readonly kind: StandIn | 'rank';
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/** The scripts to put first on the PATH, by name. */
export function standInScripts({ standIns = [], commands = {} }: StandInOptions): [name: string, script: string][] {
  const recording = standIns
    .flatMap((standIn) => Object.entries(replaced[standIn]))
    .map(([name, file]) => [name, `exec "${toolsBin}/python3" -SB "${standInFolder}/${file}" ${name} "$@"`]);
  const bodies: Record<string, string> = { ...Object.fromEntries(recording), ...commands };
  return Object.entries(bodies).map(([name, body]) => [name, `#!/bin/bash\n${body}\n`]);
}
