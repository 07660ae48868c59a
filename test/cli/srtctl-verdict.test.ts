import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { srtctlVerdict } from '../../cli/setup/srtctl-verdict.js';
import { sandbox } from '../support/sandbox.js';

const first = '[ "$1" = --help ] || exit 2';
const second = 'echo srtctl 2.51.1';

test.each([
  [first, 'legacy', true, ''],
  [first, 'schema2', false, "is 1.x. Set srtLayout to 'legacy'"],
  [second, 'schema2', true, ''],
  [second, 'legacy', false, "is 2.51.1. Set srtLayout to 'schema2'"],
  ['echo srtctl 0.0.0+unknown', 'schema2', true, ''],
  ['exit 127', 'schema2', false, 'Install srt-slurm to run'],
] as const)('a stand-in srtctl that runs `%s` suits the layout %s: %s', (script, srtLayout, found, remedy) => {
  const folder = sandbox();
  writeFileSync(join(folder, 'srtctl'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(srtctlVerdict({ srtLayout })).toMatchObject({ found, remedy: expect.stringContaining(remedy) });
});
