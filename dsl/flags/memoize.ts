interface Branch<Result> {
  readonly next: Map<string, Branch<Result>>;
  result?: Result;
}

/** Remembers the result for each list of text arguments. Nested maps spare a hot path the building of keys. */
export function memoize<Args extends readonly string[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const root: Branch<Result> = { next: new Map() };
  return (...args) => {
    let branch = root;
    for (const arg of args) branch = branch.next.get(arg) ?? branch.next.set(arg, { next: new Map() }).get(arg)!;
    if (!('result' in branch)) branch.result = compute(...args);
    return branch.result as Result;
  };
}
