/** The axes of `.vary()` as columns and fields. An axis never takes the name of another column. */
import type { Result } from '../result.js';
import type { Column, ResultRecord } from './table.js';

const prefix = 'axis_';

/** The axes of a result's benchmark, as text. */
export const axesOf = ({ run }: Result): Map<string, string> =>
  new Map(Object.entries(run.axes ?? {}).map(([axis, value]) => [axis, String(value ?? 'none')]));

/** Adds a column for each axis of these results, after the first column. */
export function withAxes<T extends Result>(columns: readonly Column<T>[], results: readonly T[]): Column<T>[] {
  const taken = new Set(columns.map(({ title }) => title.toLowerCase()));
  const axes = [...new Set(results.flatMap(({ run }) => Object.keys(run.axes ?? {})))].map((axis): Column<T> => {
    const title = taken.has(axis.toLowerCase()) ? `${axis} (axis)` : axis;
    return { title, kind: 'label', cell: (result) => axesOf(result).get(axis) };
  });
  return columns.toSpliced(1, 0, ...axes);
}

export const axisFields = ({ run }: Result): ResultRecord =>
  Object.fromEntries(Object.entries(run.axes ?? {}).map(([axis, value]) => [prefix + axis, value]));

/** Gives each field of `axisFields` its axis's own name, unless some record has another field of that name. */
export function withPlainAxes(records: readonly ResultRecord[]): ResultRecord[] {
  const taken = new Set(records.flatMap(Object.keys));
  const plain = (field: string): string => {
    const axis = field.startsWith(prefix) && field.slice(prefix.length);
    return axis && !taken.has(axis) ? axis : field;
  };
  return records.map((record) =>
    Object.fromEntries(Object.entries(record).map(([field, value]) => [plain(field), value])),
  );
}
