import { gpusOf, oneGpu } from '../../dsl/engines/lowering.js';
import * as api from '../../dsl/index.js';
import { limits } from '../../dsl/limits.js';
import type { Parallelism } from '../../dsl/schema/deployment.js';

/** The shortest way to write a layout: `dep8`, `tp(16).pp(2).workers(3)`. */
export function layoutCode({ dwdp, ...layout }: Parallelism, workers: number): string {
  const { tp, ep, dp } = layout;
  const isWide = tp > 1 && ep === tp;
  const [family, size] = dwdp > 1 ? ['dwdp', dwdp] : [isWide ? (dp === tp ? 'dep' : 'tep') : 'tp', tp];
  const calls = [
    !isWide && ep > 1 && `ep(${ep})`,
    family !== 'dep' && dp > 1 && `dpAttention(${dp === tp ? '' : dp})`,
    ...(['pp', 'dcp', 'pcp'] as const).map((name) => layout[name] > 1 && `${name}(${layout[name]})`),
    workers > 1 && `workers(${workers})`,
  ];
  return [`${family}${size}` in api ? `${family}${size}` : `${family}(${size})`, ...calls].filter(Boolean).join('.');
}

/** What the flags amount to, if the builder can say it, and then plain tensor parallelism, which it always can. */
export function layoutChoices(read: Parallelism, gpus: number): Parallelism[] {
  const isSayable =
    Object.values(read).every((size) => Number.isInteger(size) && size <= limits.gpus) &&
    gpusOf(read) <= limits.gpus &&
    (read.dwdp === 1 || read.tp === 1);
  return [...(isSayable ? [read] : []), { ...oneGpu, tp: gpus }];
}
