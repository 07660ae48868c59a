// Finds the bases that siblings share, so that each benchmark states only how it differs.
import { groupBy, sum } from '../../dsl/data.js';
import { type Setting, slotOf } from '../translate/setting.js';

export interface Member {
  readonly settings: readonly Setting[];
}

/** A base and what is forked from it or, with no children, one benchmark. */
export interface Branch<M extends Member> {
  readonly settings: readonly Setting[];
  readonly members: readonly M[];
  readonly children: readonly Branch<M>[];
}

/** A reader follows a benchmark up through its bases, so a further one must save real space, and few may stack. */
const leastLinesSaved = 6;
const mostBases = 3;
/** A value that this share of siblings have goes in their base, and the others override it. */
const usualShare = 0.75;

/** A member, with the settings that its bases so far do not give it. */
interface Pending<M> {
  readonly member: M;
  readonly rest: readonly Setting[];
}

const identityOf = (setting: Setting): string => slotOf(setting) + setting.code;
const isShareable = ({ method, isOrdered }: Setting): boolean => !/^(name|conc|eval)$/.test(method) && !isOrdered;
const linesOf = ({ path, code }: Setting): number => (path.length > 0 ? 0.6 : 1) + code.length / 100;

/** An object would merge with its override instead of giving way, and each benchmark should show its own layout. */
function mayBeOverridden({ method, code }: Setting): boolean {
  if (method === 'model' || method === 'speculate' || method === 'custom') return true;
  return method !== 'about' && method !== 'agg' && !code.includes('{');
}

function sharedSettings<M>(pending: readonly Pending<M>[]): Setting[] {
  const slots = groupBy(pending.flatMap(({ rest }) => rest).filter(isShareable), slotOf);
  return [...slots.values()].flatMap((settings) => {
    // A base sets only what all of its benchmarks set, so none has to remove anything.
    if (settings.length < pending.length) return [];
    const [usual = []] = [...groupBy(settings, ({ code }) => code).values()].sort((a, b) => b.length - a.length);
    if (!usual[0] || usual.length < pending.length * (mayBeOverridden(usual[0]) ? usualShare : 1)) return [];
    return usual.find(({ comment }) => comment) ?? usual[0];
  });
}

/** The siblings for whom a base of their own would save the most lines, if it saves enough. */
function bestGroup<M>(pending: readonly Pending<M>[]): Pending<M>[] {
  // Sets of siblings are bit masks.
  const holders = new Map<string, { mask: bigint; size: number; lines: number }>();
  for (const [index, { rest }] of pending.entries()) {
    for (const setting of rest.filter(isShareable)) {
      const { mask = 0n, size = 0 } = holders.get(identityOf(setting)) ?? {};
      holders.set(identityOf(setting), { mask: mask | (1n << BigInt(index)), size: size + 1, lines: linesOf(setting) });
    }
  }
  const shared = [...holders.values()].filter(({ size }) => size > 1);
  const groups = [...groupBy(shared, ({ mask }) => mask).values()].map((same) => ({
    ...same[0],
    lines: sum(same.map(({ lines }) => lines)),
  }));
  let best = { mask: 0n, saved: leastLinesSaved };
  for (const { mask, size } of groups) {
    const saved = (size - 1) * sum(groups.map((other) => ((other.mask & mask) === mask ? other.lines : 0)));
    if (saved > best.saved) best = { mask, saved };
  }
  return pending.filter((_, index) => (best.mask >> BigInt(index)) & 1n);
}

function branchOf<M extends Member>(given: readonly Pending<M>[], depth: number): Branch<M> {
  const settings = sharedSettings(given);
  const inBase = new Set(settings.map(identityOf));
  let pending = given.map(({ member, rest }) => ({ member, rest: rest.filter((one) => !inBase.has(identityOf(one))) }));

  const bases: Branch<M>[] = [];
  while (depth < mostBases) {
    const group = new Set(bestGroup(pending));
    if (group.size === 0) break;
    bases.push(branchOf([...group], depth + 1));
    pending = pending.filter((one) => !group.has(one));
  }
  const benchmarks = pending.map(({ member, rest }) => ({ settings: rest, members: [member], children: [] }));
  return { settings, members: given.map(({ member }) => member), children: [...benchmarks, ...bases] };
}

export function familyTree<M extends Member>(members: readonly M[]): Branch<M> {
  const [only] = members;
  if (only && members.length === 1) return { settings: only.settings, members, children: [] };
  const pending = members.map((member) => ({ member, rest: member.settings }));
  return branchOf(pending, 1);
}
