import type { Explanation } from '../../dsl/explanation.js';
import { packagePath } from '../../dsl/package-path.js';
import { displayPath } from '../../dsl/problem.js';

const width = 80;

/** Indents a text under its heading, and breaks its lines between words, but never within backticks. */
function indented(text: string): string {
  const lines = text.split('\n').flatMap((paragraph) => {
    const margin = paragraph.startsWith('- ') ? '    ' : '  ';
    const [first = '', ...words] = paragraph.match(/(?:`[^`]*`|\S)+/g) ?? [];
    const filled = [`  ${first}`.trimEnd()];
    for (const word of words) {
      if (filled.at(-1)!.length + word.length < width) filled.push(`${filled.pop()} ${word}`);
      else filled.push(margin + word);
    }
    return filled;
  });
  return lines.join('\n');
}

/** An explanation as text for a terminal. */
export function describeCode(code: string, explanation: Explanation): string {
  const { severity, except, cause, example, recipe, remedy, see } = explanation;
  return [
    `${severity} [${code}]${except ? `\n${indented(except)}` : ''}`,
    `Cause\n${indented(cause)}`,
    `Example\n${indented(example)}`,
    recipe?.replace(/^/gm, '    '),
    `Remedy\n${indented(remedy)}`,
    see && `More is in the manual, at\n  ${displayPath(packagePath('docs'))}/${see}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
