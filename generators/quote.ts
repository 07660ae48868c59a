import { partsOf, type Ref, type Text } from '../dsl/launch/text.js';

const bare = /^[\w@%+=:./-]+$/;
/** ShellCheck takes these for a keyword that lost its semicolon, or an array index that lost its brackets. */
const syntax = /^(do|done|then|else|elif|fi|esac)$|^\d*=/;
/** Characters that a reviewer could not see, or that ShellCheck takes for a mistyped quote. */
const hidden = /[\p{C}\p{Zl}\p{Zp}\u2018\u2019\u201c\u201d\u2033\u2036]/u;
const namedEscapes: Readonly<Record<string, string>> = { '\n': '\\n', '\t': '\\t', '\\': '\\\\', "'": "\\'" };

function escapeCharacter(character: string): string {
  const named = namedEscapes[character];
  if (named !== undefined || !hidden.test(character)) return named ?? character;
  // Bytes rather than \u, which bash reads according to the locale.
  return [...Buffer.from(character)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
}

const escapedLiteral = (value: string): string => `$'${[...value].map(escapeCharacter).join('')}'`;

function quoteLiteral(value: string): string {
  if (bare.test(value) && !syntax.test(value)) return value;
  // In plain quotes, ShellCheck would warn that $, ` and ~ do not expand.
  if (!/['$`]|^~|\\$/.test(value) && !hidden.test(value)) return `'${value}'`;
  return escapedLiteral(value);
}

/** The variables that the runtime library sets. */
function expansionOf(ref: Ref): string {
  if ('node' in ref) return `\${${{ address: 'NODE_IP', host: 'NODE_NAME' }[ref.ref]}[${ref.node}]}`;
  return `\${${{ jobId: 'SLURM_JOB_ID', temp: 'JOB_TEMP', logs: 'JOB_LOGS', runtime: 'JOB_RUNTIME', project: 'JOB_PROJECT' }[ref.ref]}}`;
}

/** One bash word on one line, which expands to exactly this text and is clean under ShellCheck. */
export function quote(value: Text): string {
  const parts = partsOf(value);
  if (parts.every((part) => typeof part === 'string')) return quoteLiteral(parts.join(''));
  if (parts.some((part) => typeof part === 'string' && (hidden.test(part) || part.startsWith('~')))) {
    return parts.map((part) => (typeof part === 'string' ? escapedLiteral(part) : `"${expansionOf(part)}"`)).join('');
  }
  const inner = parts.map((part) => (typeof part === 'string' ? part.replace(/["$`\\]/g, '\\$&') : expansionOf(part)));
  return `"${inner.join('')}"`;
}

/** Takes apart a line of such words, and leaves each one quoted. */
export const wordsIn = (line: string): string[] =>
  line.match(/(?:"(?:[^"\\]|\\.)*"|\$'(?:[^'\\]|\\.)*'|'[^']*'|[^\s"'])+/g) ?? [];
