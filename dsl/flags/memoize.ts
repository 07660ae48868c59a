/** Remembers the result for each list of text arguments. */
export function memoize<Args extends readonly string[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const results = new Map<string, Result>();
  return (...args) => {
    const key = args.join('\0');
    if (!results.has(key)) results.set(key, compute(...args));
    return results.get(key) as Result;
  };
}
