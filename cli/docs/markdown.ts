import { markdownTable } from 'markdown-table';

export const code = (text: string): string => `\`${text}\``;

export const block = (language: string, text: string): string => `\`\`\`${language}\n${text}\n\`\`\``;

/** Plain text as Markdown, in which only what stands between backticks is marked up. */
export const prose = (text: string): string =>
  text.replace(/`[^`]*`|[*_<[\\]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ');

/** Cells are not padded, so that a longer one changes only its own line. */
export const table = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  markdownTable(
    [head, ...rows].map((cells) => cells.map((cell) => cell.replaceAll('|', '\\|'))),
    { alignDelimiters: false },
  );
