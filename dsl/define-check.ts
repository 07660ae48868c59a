import { inspect } from 'node:util';
import { z } from 'zod';
import { type CallSite, callSite, placeIn } from './builder/call-site.js';
import { frozen } from './data.js';
import type { Severity } from './diagnostic.js';
import type { PlanFinding } from './plan.js';
import type { Place } from './problem.js';
import type { Allocation } from './schema/allocation.js';
import { parse } from './schema/parse.js';
import { name } from './schema/values.js';

/** What a check says of one allocation. */
export interface CheckFinding {
  /**
   * The cause, then the remedy. Leave the allocation's name out, since findings with the same message and line are
   * shown once.
   */
  readonly message: string;
  /** The call, flag or variable whose line to show, such as `slurm` or `page-size`. Default: the chain's last call. */
  readonly at?: string;
}

/** What a check's `plan` function says. */
export interface PlanCheckFinding extends CheckFinding {
  /** The name of the allocation at fault. Default: all of them, and the finding points at the check. */
  readonly allocation?: string;
}

/** One finding, several, or none. A generator function may yield them. */
export type CheckResult<Finding> = Finding | Iterable<Finding> | undefined | void;

/** A check needs an `allocation` or a `plan` function, and may have both. */
export interface CheckOptions {
  /** What diagnostics show in brackets, and what `.waive()` names. */
  readonly code: string;
  /**
   * An `error` stops `generate` and `submit`, and cannot be waived. Only `check` shows a `note`. Default: `warning`.
   */
  readonly severity?: Severity;
  /** Judges one job at a time. An `Allocation` has the fields that `benchsmith explain` shows, and is read-only. */
  readonly allocation?: (allocation: Allocation) => CheckResult<CheckFinding>;
  /** Judges all of the project's allocations together. */
  readonly plan?: (allocations: readonly Allocation[]) => CheckResult<PlanCheckFinding>;
}

/** A project's own rule. */
export class ProjectCheck {
  readonly site: CallSite = callSite();
  constructor(readonly options: CheckOptions) {}
}

const rule = z.custom<() => undefined>((value) => typeof value === 'function', 'must be a function').optional();
const optionsSchema = z
  .strictObject({ code: name, severity: z.enum(['error', 'warning', 'note']).optional(), allocation: rule, plan: rule })
  .refine(({ allocation, plan }) => allocation ?? plan, 'needs an allocation or a plan function');
const text = z.string().min(1);
const findingSchema = z.strictObject({ message: text, at: text.optional(), allocation: text.optional() });

/**
 * Defines a rule of your own. Export it from any recipe module, and it applies to every benchmark of the project.
 * `generate`, `check` and `submit` run it beside the built-in checks.
 *
 * Its function returns nothing, one finding or a list of findings, or it yields them. It cannot be `async`. If it
 * throws or returns anything else, every allocation that it was to judge gets the error `check-failed`.
 *
 * If its module does not load, that is an error, but the check cannot run. `generate --keep-going` and `submit` then go
 * on without it.
 *
 * @example
 * ```ts
 * export const account = defineCheck({
 *   code: 'team.account',
 *   allocation: ({ slurm }) => (slurm.account ? undefined : { message: 'Name the account to bill.', at: 'slurm' }),
 * });
 * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(64);
 * ```
 * `benchsmith check` then shows:
 * ```text
 * ... warning [team.account] Name the account to bill.
 *   in dsv4-fp4-mi355x-sglang-tp8-8k1k
 * ```
 */
export function defineCheck(options: CheckOptions): ProjectCheck {
  return new ProjectCheck(parse(optionsSchema, options, 'defineCheck'));
}

const shown = (value: unknown): string => inspect(value, { depth: 0, breakLength: Infinity, maxStringLength: 80 });

/** Runs one of a check's functions. If that fails, nothing is known of what it was to judge, so all of that is blamed. */
function run(check: ProjectCheck, judged: ReadonlySet<string>, call: () => unknown, unnamedAt?: Place): PlanFinding[] {
  const { code, severity = 'warning' } = check.options;
  const failure = (cause: string, place?: Place): PlanFinding[] =>
    [...judged].map((allocation) => ({
      code: 'check-failed',
      severity: 'error',
      message: `The check ${code} ${cause}`,
      place: place ?? check.site(),
      allocation,
    }));
  let items: unknown[];
  try {
    const result = call();
    if (result instanceof Promise) {
      result.catch(() => undefined);
      return failure('returned a promise. Await what it needs at the top of the module instead.');
    }
    items = result instanceof Object && Symbol.iterator in result ? [...(result as Iterable<unknown>)] : [result];
  } catch (error) {
    const [cause, place] = error instanceof Error ? [String(error), placeIn(error.stack)] : [shown(error)];
    return failure(`threw ${cause}. Mend the check.`, place);
  }
  return items.flatMap((item) => {
    if (item === undefined) return [];
    const { data } = findingSchema.safeParse(item);
    if (!data) return failure(`returned ${shown(item)}. Return { message, at? }, a list of those, or nothing.`);
    const { allocation: named, message, at } = data;
    if (named !== undefined && !judged.has(named))
      return failure(`names ${JSON.stringify(named)}, which is no allocation that it was given. Use one's name.`);
    const place = named ? undefined : unnamedAt;
    return (named ? [named] : [...judged]).map((allocation) => ({ code, severity, message, at, place, allocation }));
  });
}

export function projectFindings(checks: readonly ProjectCheck[], allocations: readonly Allocation[]): PlanFinding[] {
  if (checks.length === 0) return [];
  // No check can change what is generated, or what another sees.
  const all = frozen(allocations);
  return checks.flatMap((check) => [
    ...all.flatMap((each) => run(check, new Set([each.name]), () => check.options.allocation?.(each))),
    ...run(check, new Set(all.map((each) => each.name)), () => check.options.plan?.(all), check.site()),
  ]);
}
