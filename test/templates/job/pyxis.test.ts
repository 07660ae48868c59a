import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { runtime } from './python.js';

test.each([
  ['nginx:1.27.4', 'nginx:1.27.4'],
  ['lmsysorg/sglang:v0.5.14', 'lmsysorg/sglang:v0.5.14'],
  ['docker.io/vllm/vllm-openai:v1', 'vllm/vllm-openai:v1'],
  ['nvcr.io/nvidia/ai-dynamo/trtllm:1.0', 'nvcr.io#nvidia/ai-dynamo/trtllm:1.0'],
  ['docker://nvcr.io#nvidia/x:1.0', 'nvcr.io#nvidia/x:1.0'],
  ['localhost:5000/x', 'localhost:5000#x'],
  ['ghcr.io/o/x:v1@sha256:ab12', 'ghcr.io#o/x:sha256:ab12'],
  ['o/x@sha256:ab12', 'registry-1.docker.io#o/x:sha256:ab12'],
  ['nginx:1@sha256:ab12', 'registry-1.docker.io#library/nginx:sha256:ab12'],
])('Enroot is given %s as %s', (reference, uri) => {
  const script = 'source job/containers/pyxis.sh && enroot_uri "$0"';
  expect(execFileSync('bash', ['-c', script, reference], { cwd: runtime, encoding: 'utf8' })).toBe(`docker://${uri}\n`);
});
