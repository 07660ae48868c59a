/** The one YAML writer. Whatever it writes, PyYAML (YAML 1.1) and YAML 1.2 readers read back as the same data. */
import { Document, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';

const safeWord = /^[A-Za-z_/][\w./+@=,:#-]*(?<!:)$/;
const keyword = /^(y|n|yes|no|on|off|true|false|null)$/i;
/** PyYAML refuses these, or takes them for line breaks, and JSON's escaping leaves them in. */
const unprintable = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

function scalar(text: string, type: Scalar.Type): Scalar {
  return Object.assign(new Scalar(text), { type });
}

function nodeOf(value: unknown): Node {
  if (typeof value === 'string') {
    return scalar(value, safeWord.test(value) && !keyword.test(value) ? 'PLAIN' : 'QUOTE_DOUBLE');
  }
  // YAML 1.1 reads an exponent as a number only after a point.
  if (typeof value !== 'object' || value === null) return scalar(String(value).replace(/^(-?\d+)e/, '$1.0e'), 'PLAIN');
  if (Array.isArray(value)) {
    return Object.assign(new YAMLSeq(), {
      items: Array.from(value, (item) => nodeOf(item ?? null)),
      flow: value.every((item) => typeof item === 'number'),
    });
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.assign(new YAMLMap(), { items: entries.map(([key, item]) => new Pair(nodeOf(key), nodeOf(item))) });
}

/** Keys keep their order, and those holding `undefined` are left out. */
export function toYaml(value: unknown): string {
  // The failsafe schema writes each scalar just as it is styled here.
  const document = new Document(undefined, { schema: 'failsafe' });
  document.contents = nodeOf(value);
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false })
    .replace(unprintable, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
