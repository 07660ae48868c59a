import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { execa } from 'execa';
import { hasTool, repository } from '../../support/requirements.js';
import { sandbox } from '../../support/sandbox.js';

export const runtime = join(repository, 'templates/runtime');
export const hasPython = hasTool('python3');

/** Python that lifts the limit on each request, for a test that shortens a wait and has no server that hangs. */
export const patience = 'import socket; socket.socket.settimeout = lambda *_: None';

/** The same as variables, for a Python that runs without -S. */
export const patientEnv = () => ({ PYTHONPATH: sandbox({ 'sitecustomize.py': patience }) });

export function python(args: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
  return execa('python3', ['-BS', ...args], {
    ...options,
    env: { PYTHONPATH: runtime, ...options.env },
    reject: false,
  });
}

/** Calls one of the library's functions on each input. `call` is a Python expression of `each`. */
export function mapInPython(imports: string, call: string, inputs: unknown[]) {
  const program = `import json, sys\n${imports}\nprint(json.dumps([${call} for each in json.load(sys.stdin)]))`;
  const options = { cwd: runtime, input: JSON.stringify(inputs), encoding: 'utf8' } as const;
  return JSON.parse(execFileSync('python3', ['-BS', '-c', program], options));
}
