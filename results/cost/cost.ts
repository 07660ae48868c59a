/** What some jobs cost, summed in each way that `cost` and the report show. Every list adds up to the total. */
import { groupBy, sum } from '../../dsl/data.js';
import type { Collection } from '../collect.js';
import { type Account, ledgerOf, type Use, uses } from './ledger.js';
import type { Outcome } from './tenure.js';
import { remedies, type Waste, wasteOf } from './waste.js';

/** The time of one job in one phase that went into one thing. */
export interface Item {
  readonly jobId: string;
  readonly allocation: string;
  readonly benchmark: string;
  readonly outcome: Outcome;
  readonly phase: string;
  readonly use: Use;
  readonly waste?: Waste;
  readonly gpus: number;
  readonly seconds: number;
  readonly gpuHours: number;
}

export interface Amount {
  readonly jobs: number;
  readonly seconds: number;
  readonly gpuHours: number;
  /** From 0 to 1, of all GPU-hours, or of all seconds where no job held a GPU. */
  readonly share: number;
}

export interface Part extends Amount {
  readonly name: string;
}

export interface Cost {
  readonly total: Amount;
  readonly sound: Amount;
  readonly byUse: readonly Part[];
  readonly byPhase: readonly Part[];
  /** `soundShare` is of the benchmark's own cost. */
  readonly byBenchmark: readonly (Part & { readonly soundShare: number })[];
  readonly byOutcome: readonly Part[];
  /** Largest first. These alone are only some of the total. */
  readonly wastes: readonly (Part & { readonly remedy: string })[];
  /** What is not known. */
  readonly notes: readonly string[];
  readonly items: readonly Item[];
}

type Owned = Item & { readonly account: Account };

/** A job that took no time still counts as a job. */
function itemsOf(account: Account): Owned[] {
  const { run, outcome, gpus, entries } = account;
  const job = { jobId: run.jobId, allocation: run.allocation, benchmark: run.benchmark, outcome };
  return (entries.length > 0 ? entries : [{ phase: 'unknown', use: 'unknown', seconds: 0 } as const]).map((entry) => {
    const { phase, use, seconds } = entry;
    return {
      ...job,
      phase,
      use,
      waste: wasteOf(account, entry),
      gpus,
      seconds,
      gpuHours: (gpus * seconds) / 3600,
      account,
    };
  });
}

function notesOn(accounts: readonly Account[]): string[] {
  const doubted = groupBy(
    accounts.filter(({ doubt }) => doubt),
    ({ doubt }) => doubt,
  );
  return [...doubted].map(([doubt, own]) => {
    const ids = own.map(({ run }) => run.jobId);
    const more = ids.length > 10 ? ` and ${ids.length - 10} more` : '';
    return `${ids.length > 1 ? 'Each of jobs' : 'Job'} ${ids.slice(0, 10).join(', ')}${more} ${doubt}.`;
  });
}

export function costOf(collection: Collection): Cost {
  const accounts = ledgerOf(collection);
  const all = accounts.flatMap(itemsOf);
  const measure = all.some(({ gpuHours }) => gpuHours > 0) ? 'gpuHours' : 'seconds';
  const weightOf = (items: readonly Owned[]): number => sum(items.map((item) => item[measure]));
  const whole = weightOf(all);
  const amountOf = (items: readonly Owned[]): Amount => ({
    jobs: new Set(items.map(({ account }) => account)).size,
    seconds: sum(items.map(({ seconds }) => seconds)),
    gpuHours: sum(items.map(({ gpuHours }) => gpuHours)),
    share: weightOf(items) / whole || 0,
  });
  const by = <More extends object>(
    items: readonly Owned[],
    key: keyof Item,
    more?: (own: Owned[]) => More,
  ): (Part & More)[] =>
    [...groupBy(items, (item) => String(item[key]))]
      .map(([name, own]) => ({ name, ...amountOf(own), ...(more?.(own) as More) }))
      .sort((a, b) => b.share - a.share);
  const soundIn = (items: readonly Owned[]): Owned[] => items.filter(({ use }) => use === 'sound points');
  const timed = all.filter(({ seconds }) => seconds > 0);
  return {
    total: amountOf(all),
    sound: amountOf(soundIn(all)),
    byUse: by(timed, 'use').sort((a, b) => uses.indexOf(a.name as Use) - uses.indexOf(b.name as Use)),
    byPhase: by(timed, 'phase'),
    byBenchmark: by(all, 'benchmark', (own) => ({ soundShare: weightOf(soundIn(own)) / weightOf(own) || 0 })),
    byOutcome: by(all, 'outcome'),
    wastes: by(
      all.filter((item) => item.waste && item[measure] > 0),
      'waste',
      ([item]) => ({ remedy: remedies[item!.waste!] }),
    ),
    notes: notesOn(accounts),
    items: all.map(({ account, ...item }) => item),
  };
}
