// Compares the flags that a recipe has with those that lowering gives, whatever their spelling, and key by key in objects.
import { canonicalJson, groupBy } from '../../dsl/data.js';
import type { Engine } from '../../dsl/engines/engine.js';
import type { Flags, Json } from '../../dsl/schema/values.js';
import { isObject, leavesOf, type Path, valueAt } from '../../dsl/srt/json.js';
import { literal } from '../emit/literal.js';
import type { Setting } from './setting.js';

function flagAt(engine: Engine, flags: Flags, [flag = '', ...inside]: Path): Json | undefined {
  const spelling = Object.keys(flags).find((one) => engine.canonicalFlag(one) === engine.canonicalFlag(flag));
  return spelling === undefined ? undefined : valueAt(flags[spelling], inside);
}

export function hasLeaf(engine: Engine, flags: Flags, path: Path, value: Json): boolean {
  return canonicalJson(flagAt(engine, flags, path)) === canonicalJson(value);
}

/** The leaves of `flags` that `others` lacks, or gives another value. */
export function leavesBeyond(engine: Engine, flags: Flags, others: Flags): [Path, Json][] {
  return leavesOf(flags).filter(([path, value]) => !hasLeaf(engine, others, path, value));
}

/** The outermost part of a path that `wanted` lacks, unless `wanted` puts something else in its place. */
function removal(engine: Engine, wanted: Flags, path: Path): Path | undefined {
  const parts = path.map((_, index) => path.slice(0, index + 1));
  const end = parts.find((part) => !isObject(flagAt(engine, wanted, part)));
  return end && flagAt(engine, wanted, end) === undefined ? end : undefined;
}

/** The `.flags()` settings that turn what lowering gives into what the recipe has. */
export function flagChanges(engine: Engine, given: Flags, wanted: Flags, subject?: string): Setting[] {
  const lacking = leavesOf(given).map(([path]) => removal(engine, wanted, path));
  const removed = [...groupBy(lacking, String).values()].flatMap(([path]) =>
    path ? [[path, undefined] as const] : [],
  );
  const changes = [...leavesBeyond(engine, wanted, given), ...removed];
  return changes.map(([path, value]) => ({ method: 'flags', subject, path, code: literal(value) }));
}
