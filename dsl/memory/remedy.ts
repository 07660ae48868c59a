/** Searches for the smallest changes after which a role's likely pool is enough. */
import { layoutName } from '../builder/layout.js';
import type { Server, Subject } from '../engines/engine.js';
import { gpusOf } from '../engines/lowering.js';
import { gib } from '../engines/memory.js';
import type { Parallelism } from '../schema/deployment.js';
import type { Model } from '../schema/model.js';
import { type Estimate, estimate, isEnough, longestRequest } from './estimate.js';
import { attentionTp } from './weights.js';

/** Above this, too little is left for activations. */
const highestPercent = 95;

function passes(subject: Subject, server: Server, fraction?: number): boolean {
  const found = estimate(subject, server, fraction);
  if (typeof found === 'string') return false;
  const request = ((longestRequest(subject, server) ?? 0) * (found.likely.tokenBytes ?? 0)) / gib;
  return isEnough(found.ceiling) && isEnough(found.likely) && found.likely.pool > request;
}

/** It leaves room for only one request, so a real load needs more. */
function leastFraction(subject: Subject, server: Server, { likely, budget }: Estimate): number | undefined {
  if (budget.fixedPool || !passes(subject, server, highestPercent / 100)) return undefined;
  let percent = Math.max(Math.floor(likely.fraction * 100), 1);
  while (percent < highestPercent && !passes(subject, server, percent / 100)) percent++;
  return percent / 100 > likely.fraction ? percent / 100 : undefined;
}

function suits(layout: Parallelism, { attentionHeads, experts, expertWidth, quantBlock }: Model): boolean {
  const slice = expertWidth && quantBlock ? expertWidth / (layout.tp / layout.ep) / quantBlock : 1;
  const heads = (attentionHeads ?? attentionTp(layout)) / attentionTp(layout);
  return [slice, heads, (experts ?? layout.ep) / layout.ep].every(Number.isInteger);
}

/** By their GPUs, and then by how little they differ from this one. */
function* largerLayouts(layout: Parallelism, model: Model): Iterable<Parallelism> {
  const hasExperts = Boolean(model.weights?.experts);
  for (const times of [1, 2, 4, 8, 16]) {
    const scaled = (size: number): number => (size > 1 ? size * times : 1);
    if (layout.dwdp > 1) {
      yield { ...layout, dwdp: scaled(layout.dwdp) };
      continue;
    }
    const tp = layout.tp * times;
    yield { ...layout, tp, ep: scaled(layout.ep), dp: scaled(layout.dp) };
    yield { ...layout, tp, ep: hasExperts ? tp : 1, dp: 1 };
    if (hasExperts) yield { ...layout, tp, ep: tp, dp: tp, dcp: 1 };
  }
}

function nextLayout(subject: Subject, server: Server): Parallelism | undefined {
  for (const layout of largerLayouts(server.layout, subject.model))
    if (suits(layout, subject.model) && passes(subject, { ...server, layout, worldSize: gpusOf(layout) }))
      return layout;
  return undefined;
}

function longestContext(subject: Subject, server: Server, { likely }: Estimate): number | undefined {
  if (likely.need === 0 || !likely.tokenBytes) return undefined;
  const tokens = Math.floor((likely.pool * gib) / likely.tokenBytes / 1024) * 1024;
  return tokens > (longestRequest(subject, server) ?? 0) && !isEnough(likely) ? tokens : undefined;
}

export function remedyFor(subject: Subject, server: Server, found: Estimate): string {
  const { fraction, fixedPool } = found.budget;
  const [least, layout, context] = [
    leastFraction(subject, server, found),
    nextLayout(subject, server),
    longestContext(subject, server, found),
  ];
  const choices = [
    context && `lower the context to ${context} or less`,
    least && `raise ${fraction.name} to at least ${least}`,
    fixedPool && fixedPool.gib <= found.likely.pool && `raise ${fixedPool.name}`,
    layout && `use the layout ${layoutName(layout)}`,
  ].filter(Boolean);
  return `${choices.join(', or ') || 'give a worker more GPUs'}.`.replace(/^./, (first) => first.toUpperCase());
}
