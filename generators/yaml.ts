/** The one YAML writer. Whatever it writes, PyYAML (YAML 1.1) and YAML 1.2 readers read back as the same data. */

const safeWord = /^[A-Za-z_/][\w./+@=,:#-]*(?<!:)$/;
const keyword = /^(y|n|yes|no|on|off|true|false|null)$/i;
/** PyYAML refuses these, or takes them for line breaks, and JSON's escaping leaves them in. */
const unprintable = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Readers take a longer key only after a question mark. */
const maxKeyLength = 1024;

function scalarOf(value: unknown): string {
  if (typeof value === 'string') return safeWord.test(value) && !keyword.test(value) ? value : JSON.stringify(value);
  // YAML 1.1 reads an exponent as a number only after a point.
  return String(value).replace(/^(-?\d+)e/, '$1.0e');
}

/** A scalar, a list of numbers or an empty collection, which all stay on their key's line. */
function inlineOf(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return scalarOf(value);
  if (!Array.isArray(value)) return Object.values(value).every((item) => item === undefined) ? '{}' : undefined;
  return value.every((item) => typeof item === 'number') ? `[${value.map(scalarOf).join(', ')}]` : undefined;
}

/** `newline` carries the indentation. */
function textOf(value: unknown, newline: string): string {
  const [inline, deeper] = [inlineOf(value), `${newline}  `];
  if (inline !== undefined) return inline;
  if (Array.isArray(value)) return value.map((item) => `- ${textOf(item, deeper)}`).join(newline);
  const entries = Object.entries(value as object).filter(([, item]) => item !== undefined);
  const lines = entries.map(([name, item]) => {
    const key = scalarOf(name);
    if (key.length > maxKeyLength) return `? ${key}${newline}: ${textOf(item, deeper)}`;
    const inline = inlineOf(item);
    return inline === undefined ? `${key}:${deeper}${textOf(item, deeper)}` : `${key}: ${inline}`;
  });
  return lines.join(newline);
}

/** Keys keep their order, and those holding `undefined` are left out. */
export function toYaml(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${textOf(value, '\n').replace(unprintable, escape)}\n`;
}
