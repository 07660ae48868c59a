import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identityOf } from '../../../dsl/identity.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { sbatchScript } from '../../../generators/sbatch/script.js';
import { oneNode } from '../../support/lab.js';
import { sandbox } from '../../support/sandbox.js';
import { hasPython, mapInPython } from './python.js';

const setUp = `
import os, platform
from job import gpu_memory
def check(folder, gpus, mask, grace, limit, machine):
    os.environ.update(PATH=folder, CUDA_VISIBLE_DEVICES=mask, ROCR_VISIBLE_DEVICES=mask)
    platform.machine = lambda: machine
    gpu_memory.GRACE_SECONDS, gpu_memory.TOOL_SECONDS = grace, limit
    return gpu_memory.check_idle(gpus)`;

/** The check of these GPUs, where `script` stands in for the tool. */
function check(
  tool: string,
  script: string,
  gpus: string,
  { mask = '', grace = 0, limit = 60, machine = 'x86_64' } = {},
) {
  const folder = sandbox({ [tool]: `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n` });
  chmodSync(join(folder, tool), 0o755);
  return mapInPython(setUp, 'check(*each)', [[folder, gpus, mask, grace, limit, machine]])[0];
}

const nvidia = `case $1 in
  --query-gpu=*) printf '0, GPU-a, 4\\n1, GPU-b, 80000\\n2, GPU-c, [N/A]\\n3, GPU-d, 9000\\n' ;;
  *) echo 'GPU-b, 77, /opt/a, b/python3' ;;
esac`;

test.runIf(hasPython)("names what holds the job's own GPUs, and no other's", () => {
  expect(check('nvidia-smi', nvidia, 'nvidia:0,1,2,3')).toBe(
    'GPU 1 has 80000 MiB held by /opt/a, b/python3 (pid 77); GPU 3 has 9000 MiB held by a process that the driver does not name',
  );
  expect(check('nvidia-smi', nvidia, 'nvidia:0,2')).toBeNull();
  expect(check('nvidia-smi', nvidia, 'nvidia:0,1', { mask: '0,2' })).toBeNull();
});

test.runIf(hasPython)("numbers AMD's GPUs as workers do", () => {
  const processes = [
    { gpu: 0, process_list: [{ process_info: { name: 'python3', pid: 9 } }] },
    { gpu: 1, process_list: [{ process_info: 'No running processes detected' }] },
  ];
  const amd = `echo '[notice] first'; case $1 in
    metric) printf 'gpu,total_vram,used_vram,free_vram\\r\\n0,196592,150000,46592\\r\\n1,196592,283,196309\\r\\n' ;;
    list) printf 'gpu,hip_id\\n0,1\\n1,0\\n' ;;
    process) echo '${JSON.stringify(processes, null, 4)}' ;;
  esac`;
  expect(check('amd-smi', amd, 'amd:0')).toBeNull();
  expect(check('amd-smi', amd, 'amd:1')).toBe('GPU 1 has 150000 MiB held by python3 (pid 9)');
});

test.runIf(hasPython)('waits for a process that is exiting, and fails nothing for a missing or hung tool', () => {
  const exiting = `[ -e "$0.asked" ] && exit; touch "$0.asked"; ${nvidia}`;
  expect(check('nvidia-smi', exiting, 'nvidia:1', { grace: 60 })).toBeNull();
  expect(check('amd-smi', '', 'nvidia:1')).toBeNull();
  expect(check('nvidia-smi', 'exec sleep 600', 'nvidia:1', { limit: 0.1 })).toBeNull();
});

test.runIf(hasPython)('blames no node for output that it cannot read, or for GPUs that it cannot number', () => {
  expect(check('nvidia-smi', `echo '0, GPU-a, '; echo ', GPU-b, 9000'`, 'nvidia:0')).toBeNull();
  expect(check('amd-smi', `printf 'gpu,used_vram_mb\\n0,283\\n'`, 'amd:0')).toBeNull();
  expect(check('nvidia-smi', nvidia, 'nvidia:0,1', { mask: 'GPU-a,GPU-c' })).toBeNull();
});

test.runIf(hasPython)("beside a Grace CPU, a monitor's small context and the file cache are no fault", () => {
  const holding = (mib: string) => `case $1 in
    --query-gpu=*) echo '0, GPU-a, 60000' ;;
    *used_memory*) echo 'GPU-a, 7, ${mib}' ;;
    *) echo 'GPU-a, 7, python3' ;;
  esac`;
  const found = ['550', '50000', '[N/A]'].map((mib) =>
    check('nvidia-smi', holding(mib), 'nvidia:0', { machine: 'aarch64' }),
  );
  expect(found).toEqual([null, ...[50000, 60000].map((mib) => `GPU 0 has ${mib} MiB held by python3 (pid 7)`)]);
});

test('a site that keeps a process on its GPUs can turn the check off, and its results stay the same measurement', () => {
  const [usual, lenient] = [{}, { requireIdleGpus: false }].map((site) => resolve(oneNode(site))[0]);
  expect([usual, lenient].map((each) => sbatchScript(each).includes('--idle'))).toEqual([true, false]);
  expect(identityOf(lenient, lenient.stages[0]).id).toBe(identityOf(usual, usual.stages[0]).id);
});
