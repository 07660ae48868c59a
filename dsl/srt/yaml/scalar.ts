// Plain scalars as PyYAML types them. The yaml package's 1.1 schema differs: it takes y and n for booleans, and
// 08:00:00 and 1e5 for numbers.
type Scalar = string | number | boolean | null;

const nothing = /^(~|null|Null|NULL|)$/;
const yes = /^(yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const no = /^(no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const integer = /^[-+]?(0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)*)$/;
const float = /^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*)$/;
const infinity = /^[-+]?\.(inf|Inf|INF)$/;
const notANumber = /^\.(nan|NaN|NAN)$/;

const magnitude = (text: string): string => text.replace(/^[-+]|_/g, '');

/** An integer too large for a JavaScript number is kept as its decimal digits. */
function readInteger(text: string): number | string {
  const parts = magnitude(text)
    .replace(/^0(?=\d)/, '0o')
    .split(':');
  const value = parts.reduce((total, part) => total * 60n + BigInt(part), 0n) * (text.startsWith('-') ? -1n : 1n);
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

function readFloat(text: string): number {
  const parts = magnitude(text).split(':').reverse();
  const value = parts.reduce((total, part, place) => total + Number(part) * 60 ** place, 0);
  return text.startsWith('-') ? -value : value;
}

/** The value of an unquoted scalar. A date stays the text that was written. */
export function plainScalar(text: string): Scalar {
  if (nothing.test(text)) return null;
  if (yes.test(text) || no.test(text)) return yes.test(text);
  if (integer.test(text) && !/^0[bx]$/.test(magnitude(text))) return readInteger(text);
  if (float.test(text)) return readFloat(text);
  if (infinity.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return notANumber.test(text) ? NaN : text;
}

/** The value of a scalar tagged `!!str`, `!!int` and so on, or undefined if the tag is unknown or does not fit. */
export function taggedScalar(tag: string, text: string): Scalar | undefined {
  const value = plainScalar(text);
  const number = typeof value === 'number' ? value : Number(text || NaN);
  const byType = new Map<string, Scalar | undefined>([
    ['str', text],
    ['null', null],
    ['bool', typeof value === 'boolean' ? value : undefined],
    ['int', integer.test(text) ? value : undefined],
    ['float', Number.isNaN(number) ? undefined : number],
  ]);
  return byType.get(tag.replace('tag:yaml.org,2002:', ''));
}
