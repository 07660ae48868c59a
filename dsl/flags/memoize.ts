interface Branch<Result> {
  readonly next: Map<string, Branch<Result>>;
  isKnown: boolean;
  result: Result | undefined;
}

const unknown = <Result>(): Branch<Result> => ({ next: new Map(), isKnown: false, result: undefined });

/** Remembers the result for each list of text arguments. Nested maps spare a hot path the building of keys. */
export function memoize<Args extends readonly string[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const root = unknown<Result>();
  return (...args) => {
    let branch = root;
    for (let index = 0; index < args.length; index++) {
      const arg = args[index]!;
      branch = branch.next.get(arg) ?? branch.next.set(arg, unknown()).get(arg)!;
    }
    if (!branch.isKnown) Object.assign(branch, { result: compute(...args), isKnown: true });
    return branch.result as Result;
  };
}

/** Remembers only the last result, for what is asked many times of one allocation before the next one's turn. */
export function memoizeLast<Args extends readonly object[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { readonly args: Args; readonly result: Result } | undefined;
  return (...args) => {
    if (!last?.args.every((arg, index) => arg === args[index])) last = { args, result: compute(...args) };
    return last.result;
  };
}
