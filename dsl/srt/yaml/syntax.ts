import { type Document, LineCounter, parseDocument, visit, type YAMLError } from 'yaml';
import { Problem } from '../../problem.js';

export interface Syntax {
  readonly document: Document.Parsed;
  lineAt(offset: number): number;
}

const maxRepairs = 50;
const flowToken = /"(?:[^"\\]|\\[^])*"|(?<![^\s,[{:])'(?:[^']|'')*'|\s#.*|[[\]{}]/g;

/** The start of the last quoted scalar or outermost flow collection that opens before an offset. */
function lastOpening(document: Document.Parsed, text: string, offset: number): number | undefined {
  let found: number | undefined;
  visit(document, {
    Node(_, node) {
      const start = node.range?.[0] ?? Infinity;
      const isFlow = 'items' in node ? node.flow : 'type' in node && node.type?.startsWith('QUOTE');
      if (!isFlow || start >= offset || !/["'[{]/.test(text.charAt(start))) return undefined;
      found = start;
      return visit.SKIP;
    },
  });
  return found;
}

/**
 * PyYAML lets the later lines of a quoted string or a [list] start in any column, and YAML 1.2 does not. Indenting
 * them changes neither their meaning nor any line number.
 */
function indentContinuation(text: string, start: number): string {
  const margin = ' '.repeat(start - text.lastIndexOf('\n', start));
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(flowToken)) {
    depth += Number(/^[[{]/.test(token)) - Number(/^[\]}]/.test(token));
    if (depth > 0) continue;
    const end = start + index + token.length;
    const indented = text.slice(start, end).replace(/\n */g, (gap) => gap.padEnd(margin.length + 1));
    return text.slice(0, start) + indented + text.slice(end);
  }
  return text;
}

function describe(error: YAMLError): string {
  if (error.code === 'MULTIPLE_DOCS') return 'The file holds several YAML documents. Put each in its own file.';
  if (error.code === 'RESOURCE_EXHAUSTION') return 'The file is nested too deeply to be read. Flatten it.';
  return `Not valid YAML: ${error.message.replace(/\.$/, '')}. Check this line and the one before it.`;
}

/** Parses one YAML document, leaving every scalar as text. Throws a `Problem` with the line of a syntax error. */
export function parseSyntax(text: string, file: string, repairs = 0): Syntax {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // PyYAML also takes a comment that follows a closing quote or bracket with no space.
  const error = document.errors.find(({ message }) => !message.startsWith('Comments must be separated'));
  if (!error) return { document, lineAt };

  const mayRepair = repairs < maxRepairs && (error.code === 'BAD_INDENT' || error.code === 'MISSING_CHAR');
  const opening = mayRepair ? lastOpening(document, text, error.pos[0]) : undefined;
  const repaired = opening === undefined ? text : indentContinuation(text, opening);
  try {
    if (repaired !== text) return parseSyntax(repaired, file, repairs + 1);
  } catch (later) {
    // A quote that was never closed swallows what follows, so the first error is the better guide.
    if (!(later instanceof Problem)) throw later;
  }
  throw new Problem('invalid-yaml', describe(error), { file, line: lineAt(error.pos[0]) });
}
