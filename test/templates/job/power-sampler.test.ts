import { expect, test } from 'vitest';
import { hasPython, mapInPython } from './python.js';

test.runIf(hasPython)('reads watts by GPU from both vendors, and leaves out a GPU that gives none', () => {
  const outputs = [
    ['nvidia-smi', 'index, power.draw [W]\n0, 71.25 W\n1, [N/A]\n2, 700.00 W\n'],
    ['nvidia-smi', 'NVIDIA-SMI has failed because it could not communicate with the NVIDIA driver.\n'],
    [
      'amd-smi',
      'A notice, first\ngpu,socket_power,gfx_voltage,power_management\r\n0,255,N/A,ENABLED\r\n1,N/A,N/A,N/A\r\n\n',
    ],
  ];
  const found = mapInPython('from job.power_sampler import readings', 'readings(*each)', outputs);
  expect(found).toEqual([{ 0: 71.25, 2: 700 }, {}, { 0: 255 }]);
});

test.runIf(hasPython)("numbers AMD's GPUs as workers' masks do", () => {
  const listings = [
    'A notice, first\ngpu,gpu_bdf,hsa_id,hip_id,hip_uuid\r\n0,0000:05:00.0,3,1,GPU-a\r\n1,0000:15:00.0,2,0,GPU-b\r\n',
    'gpu,gpu_bdf,hsa_id,hip_id,hip_uuid\n0,0000:05:00.0,3,1,GPU-a\n1,0000:15:00.0,N/A,N/A,N/A\n',
    'Parameter -e is invalid.\n',
  ];
  const found = mapInPython('from job.power_sampler import hip_ids', 'hip_ids(each)', listings);
  expect(found).toEqual([{ 0: 1, 1: 0 }, { 0: 1 }, {}]);
});
