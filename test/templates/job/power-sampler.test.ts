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
