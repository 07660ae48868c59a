import type { Gpu } from '../schema/cluster.js';

/** The major number of CUDA's compute capability, by how a part's name starts. */
const majors: readonly [RegExp, number][] = [
  [/^(a(10|30|40|100|800)g?|l(4|20|40s?))(?!\d)/, 8],
  [/^g?h(20|100|200|800)(?!\d)/, 9],
  [/^g?b[123]00(?!\d)/, 10],
  [/^(gb10(?!\d)|rtx-?(pro-?6000|6000-?pro|50[89]0))/, 12],
];

/** What kernels are built for: `rocm`, or a major compute capability. */
export type Generation = 'rocm' | number;

export const [ampere, hopper, blackwell, desktopBlackwell] = [8, 9, 10, 12];

/** Undefined for a part that is not known here, which no rule then judges. */
export function generationOf(gpu: Gpu | undefined): Generation | undefined {
  if (gpu?.vendor === 'amd') return 'rocm';
  return gpu && majors.find(([name]) => name.test(gpu.type))?.[1];
}

const names: Readonly<Record<Generation, string>> = {
  rocm: 'AMD',
  8: 'Ampere or Ada',
  9: 'Hopper',
  10: 'data-centre Blackwell',
  12: 'desktop Blackwell',
};

export const generationName = (generation: Generation): string => names[generation]!;
