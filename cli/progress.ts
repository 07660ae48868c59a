/** Work that ends sooner shows nothing. */
const quietMs = 1000;
/** Each wait is twice the last, so that a slow machine's log does not fill with these lines. */
const firstWaitMs = 5000;

/** Shows how far long work has come: one rewritten line on a terminal, and an occasional plain line elsewhere. */
export function progress(
  label: string,
  total: number,
  output: NodeJS.WriteStream = process.stderr,
): { advance(by: number): void; end(): void } {
  let done = 0;
  let due = Date.now() + quietMs;
  let isShown = false;
  let logged = 0;
  return {
    advance(by) {
      done += by;
      if (Date.now() < due || done >= total) return;
      isShown = true;
      output.write(output.isTTY ? `\r${label}: ${done} of ${total}` : `${label}: ${done} of ${total}\n`);
      if (!output.isTTY) due = Date.now() + firstWaitMs * 2 ** logged++;
    },
    end() {
      if (isShown && output.isTTY) output.write('\r\x1b[K');
    },
  };
}
