import type { Gpu } from '../schema/cluster.js';

/** What engines report as a GPU's total, in GiB. It is not the advertised size: a "288 GB" B300 has 268. */
const usableGib = new Map(
  Object.entries({
    a100: 79.25,
    h100: 79.18,
    h200: 139.8,
    b200: 178.35,
    b300: 267.69,
    gb200: 184.3,
    gb300: 276.5,
    mi300x: 191.98,
    mi325x: 255.98,
    mi355x: 287.98,
  }),
);

export const memoryGibOf = (gpu: Gpu): number | undefined => gpu.memoryGib ?? usableGib.get(gpu.type);
