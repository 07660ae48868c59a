import { isObject } from '../data.js';
import { reportIfRefused } from '../engines/checking.js';
import type { Server, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { ranges } from '../engines/ranges.js';
import { error, type Finding, type Report, warning } from '../finding.js';
import { boundsEver, boundsIn, boundsText, isWithin } from '../flags/bounds.js';
import { type Bounds, isCatalogued } from '../flags/catalogue.js';
import { numberOf, objectOf } from '../flags/flag-set.js';
import { isBefore } from '../flags/image-version.js';
import { memoize } from '../flags/memoize.js';
import type { EngineName } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';

type Written = readonly [at: string, path: string, number: number];

/** Adds each number in a value, with its path. Only the head of a path is spelt with dashes. */
function addNumbers(found: Written[], at: string, path: string, value: Json): void {
  const number = numberOf(value);
  if (number !== undefined) found.push([at, path, number]);
  else if (Array.isArray(value)) for (const item of value as Json[]) addNumbers(found, at, path, item);
  else if (isObject(value) || (typeof value === 'string' && value.startsWith('{')))
    for (const [key, item] of Object.entries(objectOf(value))) addNumbers(found, at, `${path}.${key}`, item);
}

const headOf = memoize((path: string) => path.replace(/\..*/, ''));

/** The flags that have a limit, or hold a key that has one. */
const limitedIn = memoize((engine: EngineName) => {
  const declared = isCatalogued(engine) ? boundsEver(engine).keys() : [];
  return new Set([...Object.keys(ranges[engine]), ...declared].map((path) => headOf(path)));
});

function breach(
  subject: Subject,
  { role, flags }: Server,
  path: string,
  number: number,
): [Report | undefined, Bounds] | undefined {
  const { engine } = subject.deployment;
  const range = Object.hasOwn(ranges[engine], path) ? ranges[engine][path] : undefined;
  if (range) {
    if (isWithin(number, range) || range.applies?.(flags) === false) return undefined;
    if (range.mayServe?.(number, flags)) return [warning, range];
    const { from } = range;
    return [from ? reportIfRefused(subject, role, (release) => !isBefore(release, from)) : error, range];
  }
  if (!isCatalogued(engine)) return undefined;
  const broken = boundsEver(engine)
    .get(path)
    ?.findLast((bounds) => !isWithin(number, bounds));
  const refuses = (release: string): boolean => !isWithin(number, boundsIn(engine, release, path) ?? {});
  return broken && [reportIfRefused(subject, role, refuses), broken];
}

export function* outOfRange(subject: Subject): Iterable<Finding> {
  const engine = engines[subject.deployment.engine];
  const limited = limitedIn(engine.name);
  for (const server of subject.servers) {
    const written: Written[] = [];
    for (const [flag, value] of Object.entries(server.role.flags)) {
      const head = engine.canonicalFlag(flag);
      if (limited.has(headOf(head))) addNumbers(written, flag, head, value);
    }
    for (const name of Object.keys(server.env))
      if (Object.hasOwn(ranges[engine.name], name)) addNumbers(written, name, name, server.env[name]!);
    for (const [at, path, number] of written) {
      const [report, bounds] = breach(subject, server, path, number) ?? [];
      if (!report || !bounds) continue;
      const isPercentage = bounds.le === 1 && number > 2 && number <= 100;
      yield report(
        'out-of-range',
        at,
        `${server.role.name}'s ${path} is ${number}, and ${engine.title} needs it ${boundsText(bounds)}.`,
        isPercentage ? `For ${number}%, write ${number / 100}.` : 'Change the value.',
      );
    }
  }
}
