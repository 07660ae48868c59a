/** Reads a page of the guide as the steps that its reader takes. */

export interface SavedFile {
  readonly path: string;
  readonly text: string;
}

export interface TypedCommand {
  readonly command: string;
  /** Matches all that the command may print. */
  readonly output: RegExp;
  readonly fails: boolean;
}

/** Columns are as wide as their cells, so spacing is not compared. */
export const squeezed = (text: string): string =>
  text
    .split('\n')
    .map((line) => line.trim().replace(/\s+/g, ' '))
    .filter(Boolean)
    .map((line) => `${line}\n`)
    .join('');

function patternOf(shown: string, marks: readonly string[]): RegExp {
  const word = (text: string): string =>
    marks.includes('varies') && /^\W?\d/.test(text)
      ? '\\W?\\d\\S*'
      : text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('\\.\\.\\.', '.*');
  const compared = marks.includes('noisy') ? shown.replace(/^.*\d[^]*/m, '...') : shown;
  const lines = squeezed(compared).split('\n').slice(0, -1);
  const parts = lines.map((line) => (line === '...' ? '(?:.*\n)*' : `${line.split(' ').map(word).join(' ')}\n`));
  return new RegExp(`^${parts.join('')}$`);
}

/**
 * A block whose first line is a comment with a path is a file to save. A `console` block holds commands, each with
 * its output, in which `...` stands for anything. These words may follow `console`:
 * - `fails`: the block's last command exits with 1;
 * - `varies`: a number stands for any number;
 * - `noisy`: nothing is compared from the first line with a digit, since even the words follow from measurements.
 */
export function stepsOf(page: string): (SavedFile | TypedCommand)[] {
  const blocks = [...page.matchAll(/^```(.*)\n([^]*?)^```$/gm)];
  return blocks.flatMap(([, info, text]): (SavedFile | TypedCommand)[] => {
    const [language, ...marks] = info!.split(' ');
    const path = /^(?:\/\/|#) (\S+\.\w+)\n/.exec(text!)?.[1];
    if (language !== 'console') return path ? [{ path, text: text! }] : [];
    const typed = [...text!.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)];
    return typed.map(([, command, shown], index) => ({
      command: command!,
      output: patternOf(shown!, marks),
      fails: marks.includes('fails') && index === typed.length - 1,
    }));
  });
}
